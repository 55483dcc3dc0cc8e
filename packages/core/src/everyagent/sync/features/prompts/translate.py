"""What rules, commands and subagents share on their way to a host's file, and back."""

import re
from typing import Any

from everyagent.config.schema import Feature
from everyagent.formats import frontmatter, structured
from everyagent.formats.frontmatter import Document
from everyagent.hosts.schema.places import AgentPlace, DocumentPlace, RulePlace
from everyagent.sync.features.prompts import commands, rules, subagents
from everyagent.sync.features.prompts.source import Prompt
from everyagent.sync.features.translation import Reading, Rendering, Untranslatable

# Each has KEYS, to_host and from_host, for its own kind of place.
_DIALECTS: dict[str, Any] = {"rules": rules, "commands": commands, "agents": subagents}


def path_in(place: DocumentPlace, name: str) -> str:
    return place.path.replace("{name}", name if place.nested else name.replace("/", "-"))


def name_in(place: DocumentPlace, path: str) -> str | None:
    """The other way round; None if the file is not one of the place's."""
    before, templated, after = place.path.partition("{name}")
    if not templated:
        return place.name if path == place.path and place.name else None
    fits = path.startswith(before) and path.endswith(after)
    return path[len(before) : len(path) - len(after)] if fits else None


def to_host(text: Prompt, host_id: str, place: DocumentPlace, ignore_limits: bool = False) -> Rendering:
    """`ignore_limits` sends a subagent also to a host that would let it use more tools than it should."""
    if (active := _active(text.document.body, place)) and host_id not in text.hosts:
        raise Untranslatable(f"the host would act on `{active}`; name the host in `hosts` if it should")
    is_meant = ignore_limits or host_id in text.hosts or host_id in text.native
    breaks_limits = isinstance(place, AgentPlace) and not place.limit_holds
    if breaks_limits and not is_meant and not subagents.may_change_files_and_run_commands(text):
        setting = f"`ignore_tool_limits = true` under [host.{host_id}]"
        raise Untranslatable(f"the host does not keep to tool limits; set {setting} to send it anyway")
    dialect, source = _DIALECTS[text.feature], text.document.fields
    own: Rendering = dialect.to_host(text, place)
    named = {"name": text.name.replace("/", "-")} | source
    carried = {key: named[key] for key in place.carries if key in named}
    unknown = {key: value for key, value in source.items() if key not in (*dialect.KEYS, *carried, "name")}
    fields = carried | own.fields | place.constants | (unknown if place.carries_all else {})
    lost = [] if place.carries_all or not unknown else [f"it goes without `{'`, `'.join(unknown)}`"]
    return Rendering(fields | text.native.get(host_id, {}), own.body, (*own.losses, *lost))


def encode(rendering: Rendering, place: DocumentPlace, path: str) -> bytes:
    fields = dict(rendering.fields)
    if place.body_key:
        return structured.write(b"", path, fields | {place.body_key: rendering.body + "\n"})
    if isinstance(place, RulePlace) and place.globs_as == "bare" and place.globs_key in fields:
        # Cursor takes this line as it stands: quotes would become part of the glob.
        line = f"{place.globs_key}: {' '.join(str(fields.pop(place.globs_key)).split())}"
        rest = encode(Rendering(fields, rendering.body), place, path)
        return f"---\n{line}\n".encode() + (rest.removeprefix(b"---\n") if fields else b"---\n" + rest)
    return frontmatter.write(b"", path, Document(fields, rendering.body))


def from_host(feature: Feature, data: bytes, path: str, host_id: str, place: DocumentPlace) -> Document:
    """The source that would give this file."""
    written = _decode(data, path, place)
    fields = {key: value for key, value in written.fields.items() if place.constants.get(key, ...) != value}
    reading: Reading = _DIALECTS[feature].from_host(Document(fields, written.body), place, path)
    shared, native = dict(reading.document.fields), dict(reading.native)
    if place.carries_all or "name" in place.carries:
        shared = {key: native.pop(key) for key in list(native) if place.carries_all or key == "name"} | shared
    if _active(reading.document.body, place) or place.constants.keys() & native.keys():
        shared["hosts"] = [host_id]
    return Document(shared | ({"native": {host_id: native}} if native else {}), reading.document.body)


def _decode(data: bytes, path: str, place: DocumentPlace) -> Document:
    if not place.body_key:
        return frontmatter.read(data, path)
    fields = structured.read(data, path)
    return Document(fields, str(fields.pop(place.body_key, "")).replace("\r\n", "\n").strip())


def _active(body: str, place: DocumentPlace) -> str:
    found = re.search(place.active, body) if place.active else None
    return found[0] if found else ""
