"""What `init` and `sync` tell the user about a piece of setup. Each kind of note has a stable code."""

from collections.abc import Iterable
from itertools import groupby
from typing import Literal

from msgspec.structs import replace

from everyagent.support.record import Record

Code = Literal[
    # A source does not reach a host.
    "unsupported",
    "not-enforced",
    "other-audience",
    "switched-off",
    "skipped",
    "hidden",
    "own-version",
    "link-outside",
    "unreadable",
    "needs-plugin",
    "no-symlinks",
    # A source reaches a host, with a change.
    "changed",
    "only-in-folder",
    "twice",
    "read-anyway",
    # A host's own file is not shared with the other hosts.
    "not-adopted",
    "no-main-instructions",
    "wrong-case",
    "host-instructions",
    "conflict",
    "unselected-version",
    "not-portable",
    "nested",
    "excluded",
    "unshared",
    "not-understood",
    # The rest.
    "invalid-skill",
    "skill-format",
    "ignored-output",
    "carried",
    "restored",
    "inherited",
    "kept",
    "info",
    "manual-step",
]

# With one of these, the host does get the piece.
CHANGES: frozenset[Code] = frozenset({"changed", "only-in-folder", "twice", "read-anyway"})

_CHOOSE = "To give all hosts one version, run `everyagent init --prefer HOST`. The others are saved."
REMEDIES: dict[Code, str] = {
    "unsupported": "Do without it in this host; `everyagent hosts HOST` shows what the host can take.",
    "not-enforced": "Do not rely on the rule in this host.",
    "other-audience": "To share it, take its `hosts` out, or move the rule to [permissions] in the config.",
    "switched-off": "Take the feature out of `without` in the config, and run `everyagent sync`.",
    "skipped": "Take it out of the host's `skip` in the config, and run `everyagent sync`.",
    "hidden": "Move the text of the file that hides it into AGENTS.md, and then delete that file.",
    "own-version": _CHOOSE,
    "link-outside": "Replace the link with what it leads to.",
    "unreadable": "Fix the file, and run `everyagent init`.",
    "needs-plugin": "Run `everyagent plugin install --host HOST`.",
    "no-symlinks": "Turn symlinks on in this clone, or take `links` out of the config.",
    "changed": "Nothing needs doing, unless this host must have that too.",
    "only-in-folder": "To have it always, make it a rule with `paths`.",
    "twice": "It only costs tokens. To end it, keep the text in just one of these files.",
    "read-anyway": "Other hosts need the file there. Select fewer hosts, or accept it.",
    "not-adopted": "Run `everyagent init`, which shares it with every host.",
    "no-main-instructions": "Run `everyagent init`, which makes an AGENTS.md from it.",
    "wrong-case": "Rename it to AGENTS.md with git mv, and run `everyagent init`.",
    "host-instructions": "To share a host's own instructions, run `everyagent init --share FILE`.",
    "conflict": _CHOOSE,
    "unselected-version": "Nothing needs doing until you select that host.",
    "not-portable": "To share it, write a version for all hosts among the sources in .everyagent/.",
    "nested": "To share it, move it to the root's sources. A rule can keep its scope with `paths`.",
    "excluded": "To share it, take its folder out of `exclude` in the config, and run `everyagent init`.",
    "unshared": "To share it, take it out of `unshared` in the config, and run `everyagent sync`.",
    "not-understood": "If other hosts need it, set it up in them by hand.",
    "invalid-skill": "Fix the skill's SKILL.md.",
    "skill-format": "Fix the skill's SKILL.md.",
    "ignored-output": "Run `everyagent sync` in each clone, or take these out of .gitignore.",
}


class Note(Record, frozen=True, order=True):
    code: Code
    host: str  # empty if the note is about the sources, or about all hosts
    feature: str
    text: str
    names: tuple[str, ...] = ()  # the skills, servers and so on that it is about

    @property
    def is_step(self) -> bool:
        """Whether it is something that the user has to do."""
        return self.code == "manual-step"

    @property
    def is_change(self) -> bool:
        """Whether it says what this run did, and not how things are."""
        return self.code in ("carried", "restored", "inherited")

    @property
    def remedy(self) -> str:
        return REMEDIES.get(self.code, "")


def merged(notes: Iterable[Note]) -> list[Note]:
    """Joins the notes that differ only in their names."""
    groups = groupby(sorted(set(notes)), lambda note: replace(note, names=()))
    return [replace(bare, names=tuple(name for note in same for name in note.names)) for bare, same in groups]
