"""Translating a subagent's tool limits. A host gives it the same tools or fewer, never more.

Our names for tools are Claude Code's.
"""

import re
from collections.abc import Iterable, Iterator

from everyagent.formats.frontmatter import Document
from everyagent.formats.structured import Table
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import AgentPlace
from everyagent.sync.features.front_matter import string_list, with_standard_keys
from everyagent.sync.features.prompts.source import Prompt
from everyagent.sync.features.translation import HostForm, SourceForm, Untranslatable

KEYS = ("description", "tools", "disallowedTools")
_READ_ONLY_TOOLS = ("Read", "Grep", "Glob")
# What a subagent gets if it has no `tools`.
_DEFAULT_TOOLS = (*_READ_ONLY_TOOLS, "Write", "Edit", "Bash", "WebFetch", "WebSearch")
# `Agent` starts another subagent. Claude Code used to call it `Task`.
_STANDARD_NAMES = {tool.lower(): tool for tool in _DEFAULT_TOOLS} | {"task": "Agent", "agent": "Agent"}


def to_host(agent: Prompt, place: AgentPlace) -> HostForm:
    fields, body = agent.document.fields, agent.document.body
    if place.body_key and not body:
        raise Untranslatable("the host drops a subagent that has no text below its front matter")
    limits = {key: fields[key] for key in ("tools", "disallowedTools") if key in fields}
    if not limits:
        return HostForm({}, body)
    if not place.limit:
        raise Untranslatable("the host cannot limit a subagent's tools")
    if place.limit == "switch":
        return _with_read_only_switch(_granted_tools(agent), place, body)
    if place.limit != "deny" and not place.tools:  # The host has the same keys and tool names as we do.
        return HostForm({key: _list_value(names, place) for key, names in limits.items()}, body)
    return _with_host_tool_names(_granted_tools(agent), place, body)


def _with_read_only_switch(granted: list[str], place: AgentPlace, body: str) -> HostForm:
    if "Write" not in granted and "Edit" not in granted:
        return HostForm({place.limit_key: place.read_only}, body, ("it is read-only, with no list of tools",))
    if "Bash" not in granted:
        raise Untranslatable("the host cannot let a subagent write files yet keep the shell from it")
    return HostForm({}, body, ("the host has no list of tools, so it keeps web and MCP tools",))


def _with_host_tool_names(granted: list[str], place: AgentPlace, body: str) -> HostForm:
    host_names = {tool: _host_names(tool, place) for tool in granted}
    allowed = list(dict.fromkeys(name for names in host_names.values() for name in names))
    missing = [tool for tool, names in host_names.items() if not names and tool not in place.tools]
    losses = (f"it goes without {', '.join(missing)}",) if missing else ()
    if place.limit == "deny":
        # An "allow" here would override the project's own denials, so we only deny the other tools.
        denials = {name: "deny" for name in _all_host_names(place) if name not in allowed}
        return HostForm({place.limit_key: denials}, body, losses)
    if not allowed:
        raise Untranslatable("the host has none of its tools, and may take an empty list for all tools")
    return HostForm({place.limit_key: _list_value(allowed, place)}, body, losses)


def may_change_files_and_run_commands(agent: Prompt) -> bool:
    """If it may do both, its list of tools forbids nothing that a sandbox could enforce."""
    granted = _granted_tools(agent)
    return "Bash" in granted and ("Write" in granted or "Edit" in granted)


def lost_native_tools(agent: Prompt, host_id: str, hosts: Iterable[Host]) -> Iterator[str]:
    """Describes the tools that an adopted subagent has in its original host, but not in `host_id`."""
    for host in hosts:
        if host.id == host_id or host.id not in agent.native or not host.agents:
            continue
        place = host.agents[0]
        limit = agent.native[host.id].get(place.limit_key)
        if place.limit == "deny" and isinstance(limit, dict):
            if names := [name for name, rule in limit.items() if rule not in ("allow", "deny")]:
                yield f"it goes without {', '.join(names)}, which {host.name} allows in part or on request"
        elif place.tools and place.limit in ("list", "commas"):
            listed = string_list(limit, place.limit_key, agent.path)
            if names := [name for name in listed if not _our_names(name, place)]:
                yield f"it goes without these tools of {host.name}: {', '.join(names)}"


def _granted_tools(agent: Prompt) -> list[str]:
    """Returns `tools` without `disallowedTools`. A tool that is partly disallowed is left out entirely."""
    fields = agent.document.fields
    disallowed = {name.partition("(")[0].lower() for name in fields.get("disallowedTools", ())}
    listed = fields.get("tools", _DEFAULT_TOOLS)
    return [_STANDARD_NAMES.get(name.lower(), name) for name in listed if name.lower() not in disallowed]


def _list_value(names: list[str], place: AgentPlace) -> str | list[str]:
    return ", ".join(names) if names and place.limit == "commas" else names


def _host_names(tool: str, place: AgentPlace) -> tuple[str, ...]:
    if tool.startswith("mcp__") and place.mcp_tool:
        server, _, name = tool.removeprefix("mcp__").partition("__")
        return (place.mcp_tool.format(server=server, tool=name or "*"),)
    return place.tools.get(tool, ())


def _all_host_names(place: AgentPlace) -> list[str]:
    return [*(name for names in place.tools.values() for name in names), *place.other_tools]


def from_host(document: Document, place: AgentPlace, path: str) -> SourceForm:
    """The host's own limit stays under `native` too, unless `to_host` would write the very same one."""
    native = with_standard_keys(document.fields)
    fields: Table = {key: native.pop(key) for key in ("description", "disallowedTools") if key in native}
    if place.limit == "deny":
        fields |= _read_denials(native, place)
    elif place.limit == "switch" and native.get(place.limit_key) == place.read_only:
        fields["tools"] = ", ".join(_READ_ONLY_TOOLS)
        if place.limit_holds:
            del native[place.limit_key]
    elif place.limit in ("list", "commas") and native.get(place.limit_key) is not None:
        fields |= _read_tool_list(native, place, path)
    return SourceForm(Document(fields, document.body), native)


def _read_tool_list(native: Table, place: AgentPlace, path: str) -> Table:
    """Returns our `tools`. Takes the host's list out of `native` if we know every name in it."""
    listed = string_list(native[place.limit_key], place.limit_key, path)
    if not place.tools:
        return {"tools": native.pop(place.limit_key)}
    if "*" in listed:
        return {}
    found = [tool for name in listed for tool in _our_names(name, place)]
    built_in = [tool for tool in place.tools if tool in found]  # These go first, in a fixed order.
    tools = list(dict.fromkeys([*built_in, *found]))
    if set(listed) == {name for tool in tools for name in _host_names(tool, place)}:
        del native[place.limit_key]
    return {"tools": ", ".join(tools) or []}


def _our_names(host_name: str, place: AgentPlace) -> list[str]:
    """Returns our names for one of the host's tools, or an empty list if we do not know it."""
    host_name = place.tool_aliases.get(host_name, host_name)
    main_names = {tool: names[0] for tool, names in place.tools.items() if names}
    if host_name in main_names.values():
        return [tool for tool, name in main_names.items() if name == host_name]
    if any(host_name in names for names in place.tools.values()):
        return []  # It is only a secondary part of one of our tools.
    if "{server}" not in place.mcp_tool or "{tool}" not in place.mcp_tool:
        return []
    regex = re.escape(place.mcp_tool).replace(r"\{server\}", r"([\w-]+?)").replace(r"\{tool\}", r"([\w*-]+)")
    match = re.fullmatch(regex, host_name)
    if not match:
        return []
    server, tool = match.group(1, 2)
    if server in place.tool_groups or server in main_names.values():
        return []  # `edit/createFile` is a part of the host's own `edit`, and not a tool of a server.
    return [f"mcp__{server}" if tool == "*" else f"mcp__{server}__{tool}"]


def _read_denials(native: Table, place: AgentPlace) -> Table:
    """Returns our `disallowedTools`. A tool that is restricted in any way counts as denied.

    Takes the host's table out of `native` if all that it does is deny tools that we know.
    """
    rules: Table = {}
    for value in (native.get("tools"), native.get(place.limit_key)):
        if isinstance(value, dict):
            rules |= value
        elif value:
            rules["*"] = value
    denied = [tool for tool in place.tools if not _is_unrestricted(tool, rules, place)]
    known_names = _all_host_names(place)
    only_denies_known_tools = all(rule == "deny" and name in known_names for name, rule in rules.items())
    if rules == native.get(place.limit_key) and only_denies_known_tools:
        del native[place.limit_key]
    return {"disallowedTools": ", ".join(denied)} if denied else {}


def _is_unrestricted(tool: str, rules: Table, place: AgentPlace) -> bool:
    names = list(place.tools[tool])
    if tool.lower() in rules:  # A rule may also be under our own name, such as `write: false`.
        names.append(tool.lower())
    default = rules.get("*", "allow")
    return all(rules.get(name, default) in ("allow", True) for name in names)


def slug(prompt: Prompt) -> str:
    """Returns the subagent's `name`, or else its file's, in lower-case letters, digits, `-` and `_`."""
    for name in (prompt.document.fields.get("name", ""), prompt.name):
        if words := re.findall(r"[a-z0-9_-]+", str(name).lower()):
            return "-".join(words)
    raise Untranslatable("the host needs a `name` with Latin letters or digits")
