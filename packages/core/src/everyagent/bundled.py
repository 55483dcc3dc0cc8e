"""The files of the repository's `shared/` folder, which `hatch_build.py` puts inside the package."""

import os

_PACKAGE = os.path.dirname(__file__)
_INSTALLED = os.path.join(_PACKAGE, "shared")
# An editable install has no copy, so it reads the folder in the source checkout.
FOLDER = _INSTALLED if os.path.isdir(_INSTALLED) else os.path.join(_PACKAGE, *[os.pardir] * 4, "shared")


def read(name: str) -> str:
    """Returns the text of `shared/NAME`."""
    with open(os.path.join(FOLDER, name), encoding="utf-8") as file:
        return file.read()
