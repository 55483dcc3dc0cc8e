"""Where a pack or an extended setup stands against its source."""

from typing import Literal

from everyagent.support.record import Record


class Standing(Record, frozen=True, omit_defaults=False):
    name: str
    kind: Literal["pack", "extends"]
    source: str
    ref: str
    pinned: str  # a commit or, for a folder or an archive, the hash of its content
    state: Literal["current", "behind", "not checked"]
    latest: str = ""
    newer_tag: str = ""  # Moving to it takes `--ref`.
    reason: str = ""  # Why it was not checked.

    @property
    def is_commit(self) -> bool:
        return len(self.pinned) >= 40  # Our hashes of content are shorter.
