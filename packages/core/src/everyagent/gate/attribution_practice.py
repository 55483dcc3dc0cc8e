"""Finding out whether a team credits its agents in commits, so that `init` does not override that."""

import re
from collections.abc import Iterator
from contextlib import suppress

from everyagent import project
from everyagent.config.gate import Attribution
from everyagent.formats import structured
from everyagent.gate import attribution
from everyagent.hosts import catalog
from everyagent.hosts.schema.places import Setting
from everyagent.support import git
from everyagent.support.errors import UserError
from everyagent.support.record import Record

_RECENT_COMMITS = 500
_COMMITS_PER_TRAILER = 250  # If trailers are rarer than one in so many commits, they were accidents.
_GUIDES = ("AGENTS.md", "CONTRIBUTING.md", ".github/CONTRIBUTING.md", "docs/CONTRIBUTING.md")
# Claude Code still obeys this key, but we write its successor.
_OLDER_SETTINGS = (Setting(path=".claude/settings.json", key=("includeCoAuthoredBy",), value=False),)

_TRAILER = r"\b(?:co-authored|assisted|generated)-by\b"
_ATTRIBUTION = (
    r"\b(?:ai|agent|assistant|bot|model|machine|llm|claude(?: code)?) (?:attribution|signature)s?\b"
    r"|\bgenerated with\b"
)
_MACHINE = r"\b(?:ai|llm|agents?|assistants?|assisted|generated|model|claude|codex|copilot|cursor|gemini)\b"
_NEGATION = r"\b(?:no|not|never|without|avoid|omit|remove|strip|forbid\w*|prohibit\w*)\b|n['\u2019]t\b"
_DOUBLE_NEGATION = r"(?:not|never|n['\u2019]t) (?:remove|strip|omit|drop|delete|forget)\b"
# A sentence ends at a full stop or a blank line, and before a list item or a heading.
_CLAUSE_END = r"[.;!]\s|,? but |, (?=not |never )|\n\s*\n|\n(?=\s*(?:[-*#]|\d+\.))"


class Choice(Record, frozen=True):
    setting: str | dict[str, list[str]]  # The value of `attribution` in the config's `[gate]`.
    reason: str

    def __str__(self) -> str:
        if self.setting == "off":
            effect = "Agents may credit themselves in commits"
        elif isinstance(self.setting, dict):
            effect = f"The gate refuses agents' trailers other than {', '.join(self.setting['allow'])}"
        else:
            effect = "The gate refuses agents' trailers"
        return f"{effect}, as {self.reason}. To change that, edit `attribution` in {project.CONFIG}."


def choose(root: str) -> Choice:
    """What the team wrote down outranks its hosts' settings, and those outrank its history."""
    return _from_instructions(root) or _from_settings(root) or _from_history(root)


def _from_instructions(root: str) -> Choice | None:
    names = [*_GUIDES, *(name for host in catalog.every() for name in host.instruction_files)]
    for name in dict.fromkeys(names):
        rules = list(_rules_in(project.read(root, name).decode(errors="replace"), name))
        refused = {subject for subject, is_wanted in rules if not is_wanted}
        wanted = sorted({subject for subject, _ in rules} - refused)
        if wanted and refused:
            return Choice({"allow": [trailer.capitalize() for trailer in wanted]}, f"{name} says")
        if wanted:
            return Choice("off", f"{name} asks for it")
        if refused:
            return Choice("block", f"{name} forbids them")
    return None


def _rules_in(text: str, name: str) -> Iterator[tuple[str, bool]]:
    """Yields each trailer that the text speaks of, and whether it asks for it or forbids it."""
    for clause in re.split(_CLAUSE_END, text.lower()):
        # A guide for people may be about crediting people.
        if name.endswith("CONTRIBUTING.md") and not re.search(_MACHINE, clause):
            continue
        plain = " ".join(clause.replace("*", "").split())
        is_wanted = not re.search(_NEGATION, re.sub(_DOUBLE_NEGATION, "", plain))
        yield from ((trailer, is_wanted) for trailer in re.findall(_TRAILER, plain))
        if not is_wanted and re.search(_ATTRIBUTION, plain) and re.search(r"commit|attribution", plain):
            yield "attribution", False


def _from_settings(root: str) -> Choice | None:
    switches = [setting for host in catalog.every() for setting in host.settings.get("attribution", ())]
    choice = None
    for switch in (*switches, *_OLDER_SETTINGS):
        value = None
        with suppress(UserError):  # `init` names a file that it cannot read.
            table = structured.read(project.read(root, switch.path), switch.path)
            value = structured.lookup(table, switch.key)
        if value is None:
            continue
        if not _is_off(value, switch.value):
            return Choice("off", f"{switch.path} asks for it")
        choice = Choice("block", f"{switch.path} switches them off")
    return choice


def _is_off(value: object, off: object) -> bool:
    if isinstance(value, dict) and isinstance(off, dict):
        return all(value[key] == off[key] for key in value.keys() & off.keys())
    return value is False or value == off


def _from_history(root: str) -> Choice:
    options = f"--max-count={_RECENT_COMMITS}", "-z", "--no-show-signature", "--format=%B"
    log = git.run(root, "log", *options, ok=(0, 128)) if project.checkout(root) else b""
    messages = log.decode(errors="replace").split("\0")[:-1]
    credited = sum(bool(attribution.findings(message, Attribution(), "")) for message in messages)
    if credited and credited * _COMMITS_PER_TRAILER >= len(messages):
        return Choice("off", f"{credited} of the last {len(messages)} commits do")
    return Choice("block", "the history has hardly any" if credited else "the history has none")
