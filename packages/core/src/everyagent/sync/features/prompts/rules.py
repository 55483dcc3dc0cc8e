"""When a rule applies: always, to some paths, or on demand."""

from msgspec.structs import replace

from everyagent.formats.frontmatter import Document
from everyagent.hosts.schema.places import RulePlace
from everyagent.sync.features.prompts.source import Prompt, normalised
from everyagent.sync.features.translation import Reading, Rendering, Untranslatable

KEYS = ("description", "paths", "on-demand")
_SCOPE_LINE = "This rule applies only to files that match "
_POINTER = "If that is what you are doing, first read "
_BY_HOOK = "Its text is shown to you when you change such a file. If it is not, read "


def to_host(rule: Prompt, place: RulePlace) -> Rendering:
    fields, body = rule.document.fields, rule.document.body
    globs = fields.get("paths")
    if globs and place.globs_key:
        return Rendering(
            {place.globs_key: globs if place.globs_as == "list" else ",".join(globs)} | place.scoped, body
        )
    if globs:
        return Rendering(place.always, f"{_SCOPE_LINE}{_listed(globs)}.\n\n{body}")
    if not fields.get("on-demand"):
        return Rendering(place.always, body)
    if place.on_demand is None:
        return Rendering(place.always, f"{_topic(rule)}. {_POINTER}`{rule.path}`.")
    return Rendering(place.on_demand, body)


def as_pointer(rule: Prompt) -> Prompt:
    """For a host that gets the text from our hook, which a teammate may not have."""
    return replace(rule, document=Document(rule.document.fields, f"{_BY_HOOK}`{rule.path}`."))


def from_host(document: Document, place: RulePlace, path: str) -> Reading:
    if _POINTER in document.body or _BY_HOOK in document.body:
        raise Untranslatable("it only points to the rule")
    modes = [*place.always.items(), *place.scoped.items(), *(place.on_demand or {}).items()]
    given = (place.always if place.always_by_default else {}) | document.fields
    is_always = place.always.items() <= given.items()
    rest = {
        "paths" if k == place.globs_key else k: v for k, v in document.fields.items() if (k, v) not in modes
    }
    native = normalised("rules", rest, path)
    fields = {key: native.pop(key) for key in KEYS if key in native}
    if is_always and place.always:
        fields.pop("paths", None)
    elif not is_always and place.on_demand is not None and "paths" not in fields:
        fields["on-demand"] = True
    if not document.body.startswith(_SCOPE_LINE):
        return Reading(Document(fields, document.body), native)
    scope, _, body = document.body.partition("\n\n")
    return Reading(Document(fields | {"paths": scope.split("`")[1::2]}, body), native)


def gathered(rules: list[Prompt], place: RulePlace) -> str:
    """All rules as one text, for a host with no folder of rules."""
    if place.gathers == "index":
        head = "Unless you already have the text of these rules, read each file when it applies.\n\n"
        return head + "".join(f"- {_when(rule)}: `{rule.path}`\n" for rule in rules)
    return "\n".join(f"## Rule: {rule.name}\n\n{to_host(rule, place).body}\n" for rule in rules)


def _when(rule: Prompt) -> str:
    fields = rule.document.fields
    when = _topic(rule) if fields.get("on-demand") else "Always"
    when = f"For files that match {_listed(fields['paths'])}" if "paths" in fields else when
    return f"{when} (only in {', '.join(rule.hosts)})" if rule.hosts else when


def _topic(rule: Prompt) -> str:
    return " ".join(str(rule.document.fields.get("description") or f"Work on {rule.name}").split()).rstrip(
        "."
    )


def _listed(globs: list[str]) -> str:
    return ", ".join(f"`{' '.join(glob.split())}`" for glob in globs)


def losses_when_gathered(place: RulePlace) -> tuple[str, ...]:
    if place.gathers == "index":
        return ("the host has no rules, so it is only told to read the file",)
    return ()
