"""The config's `[docs]` table, and our own MCP server."""

import re
from typing import Annotated, Literal

from msgspec import Meta

from everyagent.config.servers import Server
from everyagent.support.record import Record

SERVER_NAME = "everyagent"
SERVER = Server("everyagent", ("mcp", "serve"))

Type = Literal["decision", "spec", "guide", "note"]
SECTIONS = {"decision": ("Context", "Decision"), "spec": ("Requirements",)}


class Docs(Record, frozen=True):
    """Project documents."""

    folders: Annotated[tuple[str, ...], Meta(description="More folders of documents, read in place.")] = ()
    sections: Annotated[
        dict[Type, tuple[str, ...]], Meta(description="By type: the headings of an accepted document.")
    ] = {}

    def __post_init__(self) -> None:
        for folder in self.folders:
            if re.search(r"^[/~]|^\w:|\\|(^|/)\.(\.|git)(/|$)|[\0-\x1f]", folder) or not folder.strip("./"):
                raise ValueError(f"{folder!r} is no folder inside the project; write it like `docs/adr`")

    def headings(self) -> dict[str, tuple[str, ...]]:
        return SECTIONS | {str(kind): names for kind, names in self.sections.items()}
