"""Translating a rule, command or subagent to a host's file, and back.

This module does what is the same for all three, and leaves the rest to the module for each.
"""

from everyagent.formats import frontmatter, structured
from everyagent.formats.frontmatter import Document
from everyagent.formats.structured import Table
from everyagent.hosts.schema.places import AgentPlace, CommandPlace, PromptPlace, RulePlace
from everyagent.sync.features.prompts import commands, rules, subagents
from everyagent.sync.features.prompts.source import Prompt
from everyagent.sync.features.translation import HostForm, SourceForm, Untranslatable

# The front matter keys that each feature's module translates.
_TRANSLATED_KEYS = {"rules": rules.KEYS, "commands": commands.KEYS, "agents": subagents.KEYS}


def path_in(place: PromptPlace, name: str) -> str:
    """Returns the path that the prompt called `name` has in a place."""
    return place.path.replace("{name}", name if place.nested else name.replace("/", "-"))


def name_in(place: PromptPlace, path: str) -> str | None:
    """Returns the name of the prompt at `path`, or None if that is not a file of this place."""
    before, placeholder, after = place.path.partition("{name}")
    if not placeholder:
        return place.name if path == place.path and place.name else None
    if path.startswith(before) and path.endswith(after):
        return path[len(before) : len(path) - len(after)]
    return None


def to_host(prompt: Prompt, host_id: str, place: PromptPlace, ignore_limits: bool = False) -> HostForm:
    """With `ignore_limits`, a subagent goes even to a host that would let it use more tools than it may."""
    _check_is_safe(prompt, host_id, place, ignore_limits)
    translated = _translate_own_keys(prompt, place)
    source = prompt.document.fields
    source_with_name = {"name": prompt.name.replace("/", "-")} | source
    carried = {key: source_with_name[key] for key in place.carries if key in source_with_name}
    if isinstance(place, RulePlace) and source.get("manual") and place.manual == place.on_demand:
        carried.pop("description", None)  # Here the description alone would let the model ask for it.
    handled = ("name", *_TRANSLATED_KEYS[prompt.feature], *carried)
    unknown = {key: value for key, value in source.items() if key not in handled}
    fields, losses = carried | translated.fields | place.constants, translated.losses
    if isinstance(place, AgentPlace) and place.name_is_slug:
        fields["name"] = subagents.slug(prompt)
        if fields["name"] != source_with_name["name"]:
            losses += (f"it is called `{fields['name']}`, because the host takes no other form of name",)
    if place.carries_all:
        fields |= unknown
    elif unknown:
        losses += (f"it goes without `{'`, `'.join(unknown)}`, which the host does not have",)
    return HostForm(fields | prompt.native.get(host_id, {}), translated.body, losses)


def _check_is_safe(prompt: Prompt, host_id: str, place: PromptPlace, ignore_limits: bool) -> None:
    """Raises if the prompt could do more on this host than its source says, unless the user wants that."""
    if host_id in prompt.hosts:
        return
    if syntax := place.active_syntax_in(prompt.document.body):
        raise Untranslatable(f"the host would act on `{syntax}`; name the host in `hosts` if it should")
    if ignore_limits or host_id in prompt.native:
        return
    host_breaks_limits = isinstance(place, AgentPlace) and not place.limit_holds
    if host_breaks_limits and not subagents.may_change_files_and_run_commands(prompt):
        setting = f"`ignore_tool_limits = true` under [host.{host_id}]"
        raise Untranslatable(f"the host does not keep to tool limits; set {setting} to send it anyway")


def _translate_own_keys(prompt: Prompt, place: PromptPlace) -> HostForm:
    if isinstance(place, RulePlace):
        return rules.to_host(prompt, place)
    if isinstance(place, CommandPlace):
        return commands.to_host(prompt, place)
    assert isinstance(place, AgentPlace)
    return subagents.to_host(prompt, place)


def encode(form: HostForm, place: PromptPlace, path: str) -> bytes:
    """Returns the bytes of the host's file."""
    fields = dict(form.fields)
    if place.body_key:
        return structured.write(b"", path, fields | {place.body_key: form.body + "\n"})
    if isinstance(place, RulePlace) and place.globs_as == "bare" and place.globs_key in fields:
        # Cursor does not read this line as YAML, so quotes would become part of the glob.
        globs = " ".join(str(fields.pop(place.globs_key)).split())
        rest = frontmatter.write(b"", path, Document(fields, form.body))
        rest = rest.removeprefix(b"---\n") if fields else b"---\n" + rest
        return f"---\n{place.globs_key}: {globs}\n".encode() + rest
    return frontmatter.write(b"", path, Document(fields, form.body))


def from_host(data: bytes, path: str, host_id: str, place: PromptPlace) -> Document:
    """Returns the source from which `to_host` would make this file."""
    written = _decode(data, path, place)
    fields = {
        key: value for key, value in written.fields.items() if (key, value) not in place.constants.items()
    }
    form = _read_own_keys(Document(fields, written.body), place, path)
    native = dict(form.native)
    carried: Table = {}
    for key in form.native:
        if place.carries_all or (key == "name" and key in place.carries):
            carried[key] = native.pop(key)
    shared = carried | form.document.fields
    overrides_constants = place.constants.keys() & native.keys()
    if place.active_syntax_in(form.document.body) or overrides_constants:
        shared["hosts"] = [host_id]
    if native:
        shared["native"] = {host_id: native}
    return Document(shared, form.document.body)


def _read_own_keys(document: Document, place: PromptPlace, path: str) -> SourceForm:
    if isinstance(place, RulePlace):
        return rules.from_host(document, place, path)
    if isinstance(place, CommandPlace):
        return commands.from_host(document, place)
    assert isinstance(place, AgentPlace)
    return subagents.from_host(document, place, path)


def _decode(data: bytes, path: str, place: PromptPlace) -> Document:
    if not place.body_key:
        return frontmatter.read(data, path)
    fields = structured.read(data, path)
    body = str(fields.pop(place.body_key, ""))
    return Document(fields, body.replace("\r\n", "\n").strip())
