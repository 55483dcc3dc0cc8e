"""The config's `requires`: the oldest release of everyagent that a setup works with."""

import re

from everyagent.support.errors import UserError

_RELEASE = re.compile(r"\d{1,9}(\.\d{1,9})*")


def check(required: object, origin: str) -> None:
    """This runs before the other keys are read, because a newer release may know more of them."""
    if not required:
        return
    if not isinstance(required, str) or not _RELEASE.fullmatch(required):
        raise UserError(f'{origin}: write `requires` as a release number in quotes, such as "0.1".')
    from importlib.metadata import version

    installed = version("everyagent")
    if _numbers(installed) < _numbers(required):
        raise UserError(
            f"{origin} needs everyagent {required} or newer, and this is {installed}. Upgrade it."
        )


def _numbers(release: str) -> list[int]:
    found = _RELEASE.match(release)
    return [int(number) for number in re.sub(r"(\.0+)+$", "", found[0] if found else "0").split(".")]
