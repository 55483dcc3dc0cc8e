"""A subagent's tool limits. A host gets the same tools or fewer, never more."""

import re
from collections.abc import Iterable, Iterator

from everyagent.formats.frontmatter import Document
from everyagent.formats.structured import Table
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import AgentPlace
from everyagent.sync.features.front_matter import respelled, words
from everyagent.sync.features.prompts.source import Prompt
from everyagent.sync.features.translation import Reading, Rendering, Untranslatable

KEYS = ("description", "tools", "disallowedTools")
READING = ("Read", "Grep", "Glob")
CHANGING = ("Write", "Edit", "Bash")
TOOLS = (*READING, *CHANGING, "WebFetch", "WebSearch")
DELEGATE = "Agent"  # starts another subagent; Claude Code used to call it `Task`


def to_host(agent: Prompt, place: AgentPlace) -> Rendering:
    fields, body = agent.document.fields, agent.document.body
    limits = {key: fields[key] for key in ("tools", "disallowedTools") if key in fields}
    if not limits:
        return Rendering({}, body)
    if place.limit in ("list", "commas") and not place.tools:
        return Rendering({key: _joined(names, place) for key, names in limits.items()}, body)
    granted = _granted(agent)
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


def may_change_files_and_run_commands(agent: Prompt) -> bool:
    """If it may, its list of tools forbids nothing that a sandbox could enforce."""
    granted = _granted(agent)
    return "Bash" in granted and ("Write" in granted or "Edit" in granted)


def untranslated(agent: Prompt, host_id: str, hosts: Iterable[Host]) -> Iterator[str]:
    """What an adopted subagent may do in its own host, and not in this one."""
    for host in hosts:
        if host.id == host_id or host.id not in agent.native or not host.agents:
            continue
        place, native = host.agents[0], agent.native[host.id]
        if place.limit == "deny":
            rules = native.get(place.limit_key)
            names = (
                [name for name, rule in rules.items() if rule not in ("allow", "deny")]
                if isinstance(rules, dict)
                else []
            )
            if names:
                yield f"it goes without {', '.join(names)}, which {host.name} allows in part or on request"
        elif place.tools and place.limit in ("list", "commas"):
            listed = words(native.get(place.limit_key), place.limit_key, agent.path)
            if names := [name for name in listed if not _our_names(name, place)]:
                yield f"it goes without these tools of {host.name}: {', '.join(names)}"


def _granted(agent: Prompt) -> list[str]:
    fields = agent.document.fields
    barred = {name.partition("(")[0].lower() for name in fields.get("disallowedTools", ())}
    spelled = {tool.lower(): tool for tool in TOOLS} | {"task": DELEGATE, "agent": DELEGATE}
    listed = fields.get("tools", TOOLS)
    return [spelled.get(name.lower(), name) for name in listed if name.lower() not in barred]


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
        fields |= _read_grants(native, place, path)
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


def _read_grants(native: Table, place: AgentPlace, path: str) -> Table:
    """The list stays the host's own too, unless we know every name in it."""
    listed = words(native[place.limit_key], place.limit_key, path)
    if not place.tools:
        return {"tools": native.pop(place.limit_key)}
    if "*" in listed:
        return {}
    found = [tool for name in listed for tool in _our_names(name, place)]
    ours = list(dict.fromkeys([*(tool for tool in place.tools if tool in found), *found]))
    if {*listed} == {name for tool in ours for name in _native_names(tool, place)}:
        del native[place.limit_key]
    return {"tools": ", ".join(ours) or []}


def _our_names(name: str, place: AgentPlace) -> list[str]:
    """Our names for one of the host's tools; none if we do not know it."""
    name = place.tool_aliases.get(name, name)
    if known := [tool for tool, names in place.tools.items() if names[:1] == (name,)]:
        return known
    if any(name in names for names in place.tools.values()):
        return []
    shape = re.escape(place.mcp_tool).replace(r"\{server\}", r"([\w-]+?)").replace(r"\{tool\}", r"([\w*-]+)")
    match = re.fullmatch(shape, name) if "{server}" in place.mcp_tool and "{tool}" in place.mcp_tool else None
    # `edit/createFile` is a part of the host's own `edit`, and no tool of a server.
    if not match or match[1] in (*place.tool_groups, *(names[0] for names in place.tools.values() if names)):
        return []
    return [f"mcp__{match[1]}" if match[2] == "*" else f"mcp__{match[1]}__{match[2]}"]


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
