"""A subagent's tool limits. A host gets the same tools or fewer, never more."""

from typing import Any

from everyagent.formats.frontmatter import Document
from everyagent.formats.structured import Table
from everyagent.hosts.schema.places import AgentPlace
from everyagent.sync.features.front_matter import respelled, words
from everyagent.sync.features.translation import Reading, Rendering, Untranslatable
from everyagent.sync.model import Text

KEYS = ("description", "tools", "disallowedTools")
READING = ("Read", "Grep", "Glob")
CHANGING = ("Write", "Edit", "Bash")
TOOLS = (*READING, *CHANGING, "WebFetch", "WebSearch")


def to_host(agent: Text, place: AgentPlace) -> Rendering:
    fields, body = agent.document.fields, agent.document.body
    limits = {key: fields[key] for key in ("tools", "disallowedTools") if key in fields}
    if not limits:
        return Rendering({}, body)
    if place.limit in ("list", "commas") and not place.tools:
        return Rendering({key: _joined(names, place) for key, names in limits.items()}, body)
    barred = {name.partition("(")[0].lower() for name in limits.get("disallowedTools", ())}
    spelled = {tool.lower(): tool for tool in TOOLS}
    granted = [
        spelled.get(name.lower(), name) for name in limits.get("tools", TOOLS) if name.lower() not in barred
    ]
    if place.limit == "switch":
        return _switched(granted, place, body)
    if not place.limit:
        raise Untranslatable("the host cannot limit a subagent's tools")
    native = {name: _native_names(name, place) for name in granted}
    allowed = list(dict.fromkeys(tool for tools in native.values() for tool in tools))
    missing = [name for name, tools in native.items() if not tools and name not in place.tools]
    losses = (f"it goes without {', '.join(missing)}",) if missing else ()
    if not allowed and place.limit != "deny":
        raise Untranslatable("the host has none of its tools, and may take an empty list for all tools")
    if place.limit != "deny":
        return Rendering({place.limit_key: _joined(allowed, place)}, body, losses)
    # An "allow" here would outrank the project's own denials, so only the rest is named.
    every = [*(tool for tools in place.tools.values() for tool in tools), *place.other_tools]
    return Rendering({place.limit_key: {tool: "deny" for tool in every if tool not in allowed}}, body, losses)


def is_limited(agent: Text) -> bool:
    return bool(agent.document.fields.keys() & {"tools", "disallowedTools"})


def from_host(document: Document, place: AgentPlace, path: str) -> Reading:
    native = respelled(document.fields)
    fields: Table = {key: native.pop(key) for key in ("description", "disallowedTools") if key in native}
    if place.limit == "deny":
        fields |= _read_denials(native, place)
    elif place.limit == "switch" and native.get(place.limit_key) == place.read_only:
        fields["tools"] = ", ".join(READING)
        if place.limit_holds:
            del native[place.limit_key]
    elif place.limit in ("list", "commas") and native.get(place.limit_key) is not None:
        fields["tools"] = _read_grants(native, place, path)
    return Reading(Document(fields, document.body), native)


def _joined(names: list[str], place: AgentPlace) -> str | list[str]:
    return ", ".join(names) if names and place.limit == "commas" else names


def _native_names(tool: str, place: AgentPlace) -> tuple[str, ...]:
    if tool.startswith("mcp__") and place.mcp_tool:
        server, _, name = tool.removeprefix("mcp__").partition("__")
        return (place.mcp_tool.format(server=server, tool=name or "*"),)
    return place.tools.get(tool, ())


def _switched(granted: list[str], place: AgentPlace, body: str) -> Rendering:
    if not {"Write", "Edit"} & {*granted}:
        return Rendering(
            {place.limit_key: place.read_only}, body, ("it is read-only, with no list of tools",)
        )
    if "Bash" not in granted:
        raise Untranslatable("the host cannot let a subagent write files yet keep the shell from it")
    return Rendering({}, body, ("the host has no list of tools, so it keeps web and MCP tools",))


def _read_grants(native: Table, place: AgentPlace, path: str) -> Any:
    """The list stays the host's own too, unless we know every name in it."""
    listed = words(native[place.limit_key], place.limit_key, path)
    if not place.tools:
        return native.pop(place.limit_key)
    ours = [tool for tool, names in place.tools.items() if names and names[0] in listed]
    if {*listed} == {name for tool in ours for name in place.tools[tool]}:
        del native[place.limit_key]
    return ", ".join(ours) or []


def _read_denials(native: Table, place: AgentPlace) -> Table:
    """A tool that is in any way restricted counts as denied."""
    rules: Table = {}
    for table in (native.get("tools"), native.get(place.limit_key)):
        rules |= table if isinstance(table, dict) else {"*": table} if table else {}
    free = {name: rule in ("allow", True) for name, rule in rules.items()}
    barred = [
        tool
        for tool, names in place.tools.items()
        if not all(
            free.get(name, free.get("*", True))
            for name in (*names, tool.lower())
            if name in names or name in free
        )
    ]
    if rules == native.get(place.limit_key) and all(rule == "deny" for rule in rules.values()):
        known = {*place.other_tools, *(name for names in place.tools.values() for name in names)}
        if {*rules} <= known:
            del native[place.limit_key]
    return {"disallowedTools": ", ".join(barred)} if barred else {}
