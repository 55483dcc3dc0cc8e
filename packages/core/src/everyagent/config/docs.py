"""The config's `[docs]` table, and our own MCP server."""

import re
from typing import Annotated, Literal

from msgspec import Meta

from everyagent.config.servers import Server
from everyagent.support.record import Record

SERVER_NAME = "everyagent"
SERVER = Server("everyagent", ("mcp", "serve"))

Type = Literal["decision", "spec", "guide", "note"]
# The headings that an accepted document must have, unless the config says otherwise.
SECTIONS = {"decision": ("Context", "Decision"), "spec": ("Requirements",)}
# An absolute path, a drive letter, a backslash, `..`, `.git` or a control character.
_UNSAFE_FOLDER = r"^[/~]|^\w:|\\|(^|/)\.(\.|git)(/|$)|[\0-\x1f]"


class Docs(Record, frozen=True):
    """Project documents."""

    start: Annotated[
        Literal["now", "first-document"],
        Meta(description="When agents get the documents' server, hint and turn-end check."),
    ] = "now"
    folders: Annotated[tuple[str, ...], Meta(description="More folders of documents, read in place.")] = ()
    sections: Annotated[
        dict[Type, tuple[str, ...]], Meta(description="By type: the headings of an accepted document.")
    ] = {}

    def __post_init__(self) -> None:
        for folder in self.folders:
            if re.search(_UNSAFE_FOLDER, folder) or not folder.strip("./"):
                raise ValueError(f"{folder!r} is not a folder inside the project; write it like `docs/adr`")

    @property
    def waits_for_first(self) -> bool:
        """Whether agents hear of documents only once there is one. A team that names a folder has some."""
        return self.start == "first-document" and not self.folders

    def headings(self) -> dict[str, tuple[str, ...]]:
        """Returns the required headings for each type of document."""
        return SECTIONS | {str(kind): names for kind, names in self.sections.items()}
