"""The `[packs.<name>]` tables in a person's own config."""

from typing import Annotated

from msgspec import Meta

from everyagent.support.record import Record


class ListedPack(Record, frozen=True):
    """One of your own packs, which `pack add` lists and `pack install` restores. A project has none here."""

    source: Annotated[str, Meta(min_length=1, description="A git URL, a folder or an archive.")]
    ref: Annotated[str, Meta(description="The branch or tag that `pack update` follows.")] = ""
    path: Annotated[str, Meta(description="The folder within the source.")] = ""
    skills: Annotated[tuple[str, ...], Meta(description="Only these skills.")] = ()
    commit: Annotated[str, Meta(description="The commit that is installed.")] = ""
