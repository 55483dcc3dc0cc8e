"""Translating when a rule applies: always, to some paths, on demand, or only when the user attaches it."""

import re
from typing import Literal

from msgspec.structs import replace

from everyagent.formats.frontmatter import Document
from everyagent.formats.structured import Table
from everyagent.hosts.schema.places import Place, RulePlace
from everyagent.sync.features.prompts.source import Prompt, normalised, on_request
from everyagent.sync.features.translation import HostForm, SourceForm, Untranslatable

KEYS = ("description", "paths", "on-demand", "manual")
# Sentences that we write where the host has no front matter to say the same.
_SCOPE_LINE = "This rule applies only to files that match "
_READ_ON_DEMAND = "If that is what you are doing, first read "
_SHOWN_BY_HOOK = "Its text is shown to you when you change such a file. If it is not, read "
_INDEX_HEAD = "Unless you already have the text of these rules, read each file when it applies.\n\n"


def to_host(rule: Prompt, place: RulePlace) -> HostForm:
    form = _with_mode(rule, place)
    if place.max_length and len(form.body) > place.max_length:
        return replace(form, losses=(f"the host reads only its first {place.max_length:,} characters",))
    return form


def _with_mode(rule: Prompt, place: RulePlace) -> HostForm:
    fields, body = rule.document.fields, rule.document.body
    if fields.get("manual"):
        if place.manual is None:
            raise Untranslatable("the host has no rules that only the user attaches; a command would do that")
        return HostForm(place.manual, body)
    globs = fields.get("paths")
    if globs and place.globs_key:
        if place.bare_glob != "anywhere":
            globs = [_from_root(glob) for glob in globs]
        host_globs = globs if place.globs_as == "list" else ",".join(globs)
        return HostForm({place.globs_key: host_globs} | place.scoped, body)
    if globs:
        return HostForm(place.always, f"{_SCOPE_LINE}{_quoted(globs)}.\n\n{body}")
    if not fields.get("on-demand"):
        return HostForm(place.always, body)
    if place.on_demand is None:
        return HostForm(place.always, f"{_topic(rule)}. {_READ_ON_DEMAND}`{rule.path}`.")
    return HostForm(place.on_demand, body)


def _from_root(glob: str) -> str:
    """Our `*.py` matches in any folder, and `/*.py` only in the root."""
    return glob.removeprefix("/") if "/" in glob or glob.startswith("!") else f"**/{glob}"


def _anchored(glob: str) -> str:
    """The reverse of `_from_root`. A `*` by itself is commonly meant for every file."""
    return glob if "/" in glob or glob.startswith("!") or glob == "*" else f"/{glob}"


def comparable_glob(glob: str) -> str:
    """Teams write `*.py` for hosts that differ on where it matches, so that is no conflict."""
    return glob.removeprefix("/").removeprefix("**/")


def for_original[P: Place](place: P) -> P:
    """Where a missing scope is unclear we write no rule without one. But the team's own file stays so."""
    if isinstance(place, RulePlace) and place.unclear_default:
        return replace(place, on_demand={}, manual={})
    return place


def as_pointer(rule: Prompt) -> Prompt:
    """Replaces the rule's text by its path, for a host that gets the text from our hook.

    The path is there for teammates who do not have everyagent, and so have no hook.
    """
    return replace(rule, document=Document(rule.document.fields, f"{_SHOWN_BY_HOOK}`{rule.path}`."))


def from_host(document: Document, place: RulePlace, path: str) -> SourceForm:
    if _READ_ON_DEMAND in document.body or _SHOWN_BY_HOOK in document.body:
        raise Untranslatable("it only points to the rule")
    native = normalised("rules", _without_mode_keys(document.fields, place), path)
    fields = {key: native.pop(key) for key in KEYS if key in native}
    if mode := _mode_in(document.fields, place):
        fields = {key: value for key, value in fields.items() if key == "description"}
        fields |= {"always": {}, "manual": {"manual": True}, "on request": on_request(fields)}[mode]
    if place.bare_glob == "root" and "paths" in fields:
        fields["paths"] = [_anchored(glob) for glob in fields["paths"]]
    body = document.body
    if body.startswith(_SCOPE_LINE):
        scope_line, _, body = body.partition("\n\n")
        fields["paths"] = scope_line.split("`")[1::2]  # Every second piece is between backticks.
    return SourceForm(Document(fields, body), native)


def _mode_in(written: Table, place: RulePlace) -> Literal["always", "manual", "on request", ""]:
    """When the host's own keys say that a rule applies. Empty if its globs or our own keys decide."""
    if place.manual and place.manual != place.on_demand and place.manual.items() <= written.items():
        return "manual"
    if not place.always:
        return "on request" if place.on_demand and place.on_demand.items() <= written.items() else ""
    with_defaults = place.always | written if place.always_by_default else written
    if place.always.items() <= with_defaults.items():
        return "always"
    has_globs = any(written.get(key) for key in (place.globs_key, "paths", "globs", "applyTo"))
    return "on request" if not has_globs and (place.on_demand is not None or place.unclear_default) else ""


def _without_mode_keys(fields: Table, place: RulePlace) -> Table:
    """Leaves out the host's keys for when the rule applies, and renames its globs to `paths`."""
    modes = [
        item
        for mode in (place.always, place.scoped, place.on_demand, place.manual)
        for item in (mode or {}).items()
    ]
    rest = {}
    for key, value in fields.items():
        if (key, value) not in modes:
            rest["paths" if key == place.globs_key else key] = value
    return rest


def gathered(rules: list[Prompt], place: RulePlace) -> str:
    """Returns all rules, or an index of them, as one text. This is for a host with no folder of rules."""
    if place.gathers == "index":
        return _INDEX_HEAD + "".join(f"- {_when_it_applies(rule)}: `{rule.path}`\n" for rule in rules)
    return "\n".join(f"## Rule: {rule.name}\n\n{to_host(rule, place).body}\n" for rule in rules)


def is_index(text: str) -> bool:
    return text.startswith(_INDEX_HEAD)


def sections(text: str) -> dict[str, str]:
    """Splits gathered rules again, by name. Any text before the first has an empty name."""
    parts = re.split(r"(?m)^## Rule: (.*)$", text)
    return {name: body.strip() for name, body in zip(["", *parts[1::2]], parts[::2], strict=True)}


def losses_when_gathered(place: RulePlace) -> tuple[str, ...]:
    if place.gathers == "index":
        return ("the host has no rules, so it is only told to read the file",)
    return ()


def _when_it_applies(rule: Prompt) -> str:
    fields = rule.document.fields
    if "paths" in fields:
        when = f"For files that match {_quoted(fields['paths'])}"
    elif fields.get("on-demand"):
        when = _topic(rule)
    else:
        when = "Always"
    return f"{when} (only in {', '.join(rule.hosts)})" if rule.hosts else when


def _topic(rule: Prompt) -> str:
    description = rule.document.fields.get("description") or f"Work on {rule.name}"
    return _on_one_line(str(description)).rstrip(".")


def _quoted(globs: list[str]) -> str:
    return ", ".join(f"`{_on_one_line(glob)}`" for glob in globs)


def _on_one_line(text: str) -> str:
    return " ".join(text.split())
