"""Translating an MCP server to a host's config entry, and back.

Environment variables are passed on as references. Their values are never read.
"""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec
from msgspec.structs import replace

from everyagent.config.servers import ROOT, VARIABLE, Server
from everyagent.formats.structured import Table
from everyagent.hosts.schema.places import ServerPlace
from everyagent.sync.features.mcp import options
from everyagent.sync.features.translation import HostForm, Untranslatable

# Keys that hide some of a server's tools from the model. If one holds what we cannot translate, such as a
# wildcard, the server stays with its own host.
_ONLY_TOOLS_KEYS = ("includeTools", "enabled_tools", "enabledTools", "tools")
_DISABLED_TOOLS_KEYS = ("excludeTools", "disabled_tools", "disabledTools")
_ROOT_REFERENCE = f"${{{ROOT}}}"
_ROOT_AS_DOT = (
    f"`{_ROOT_REFERENCE}` becomes `.`, which is right only if the host starts in the project's root"
)


def name_in(place: ServerPlace, name: str) -> str:
    """Returns the name that the host takes for the server."""
    return re.sub(place.rejects_in_name, "_", name) if place.rejects_in_name else name


def to_host(server: Server, host_id: str, place: ServerPlace) -> HostForm:
    """Returns the server's entry for a host's config. Raises Untranslatable if it would not work there."""
    transport = place.transports.get(server.transport)
    if transport is None:
        raise Untranslatable(f"the host has no {server.transport} servers")
    env, headers, by_name = _pass_variables_by_name(server, place)
    ours: Table = {"command": server.command, "args": list(server.args), "url": server.url}
    ours |= {"env": env, "cwd": server.cwd, "headers": headers}
    losses: list[str] = []
    if not (place.root and place.keys.get("cwd", "cwd")) and server.cwd == _ROOT_REFERENCE:
        del ours["cwd"]  # A server starts where its host did.
        losses += [] if place.root else [_ROOT_AS_DOT]
    _check_root_can_be_passed(server, place)
    values: Table = {}
    for field, value in ours.items():
        if value:
            values[field] = _map_strings(value, partial(_with_host_variables, place, field, losses))
    if place.command_holds_args and server.command:
        values["command"] = [values["command"], *values.pop("args", ())]
    host_keys: Table = {**place.keys, "url": transport.url_key}
    entry = dict(transport.constants)
    for field, value in values.items():
        key = host_keys.get(field, field)
        if not key:
            raise Untranslatable(f"the host ignores `{field}`")
        entry[key] = value
    extra = options.to_host(server, place, partial(_with_host_variables, place, "oauth", losses))
    entry |= by_name | extra.fields | server.native.get(host_id, {})
    return HostForm(entry, losses=tuple(dict.fromkeys([*losses, *extra.losses])))


def _check_root_can_be_passed(server: Server, place: ServerPlace) -> None:
    """`.` is not the root for a remote server, nor for one that starts in another folder."""
    if place.root or (server.command and server.cwd in ("", ".", _ROOT_REFERENCE)):
        return
    if any(_ROOT_REFERENCE in text for text in replace(server, cwd="").texts):
        raise Untranslatable("the host has no variable for the project's root")


def from_host(entry: Any, host_id: str, place: ServerPlace) -> Server:
    """Reads an entry of a host's config. The keys that we do not understand are kept under `native`."""
    if not isinstance(entry, dict):
        raise Untranslatable("it is not a table of keys")
    if entry.get("disabled") is True or entry.get("enabled") is False:
        raise Untranslatable("it is switched off")
    native = {
        key: value for key, value in entry.items() if value is not None and key not in ("enabled", "disabled")
    }
    fields = _pop_shared_keys(native, place)
    if _is_tied_to_host(native, place):
        fields["hosts"] = [host_id]
    try:
        _pop_variables_passed_by_name(native, place, fields)
        fields["sse"] = _is_sse(entry, place)
        if native:
            fields["native"] = {host_id: native}
        server = msgspec.convert(fields, Server)
    except (msgspec.ValidationError, TypeError, AttributeError) as error:
        raise Untranslatable(f"it is not a server that we understand ({error})") from None
    if entry.get("type") == "ws" and server.transport != "ws":
        raise Untranslatable("it is a WebSocket server, but its `url` does not start with ws:// or wss://")
    return server


def _pop_shared_keys(native: Table, place: ServerPlace) -> Table:
    """Takes the keys that other hosts have too out of `native`, and returns them in our format."""
    fields = _pop_command_or_url(native, place)
    for field in ("env", "cwd", "headers"):
        key = place.keys.get(field, field)
        if key in native:
            fields[field] = native.pop(key)
    not_portable: list[str] = []
    with_our_variables = partial(_with_our_variables, place, not_portable)
    fields |= _map_strings(fields, with_our_variables)
    fields |= options.pop_from_host(native, place)
    for key, value in fields.get("oauth", {}).items():
        if isinstance(value, str):
            fields["oauth"][key] = with_our_variables(value)
    if not_portable:
        raise Untranslatable(f"`{'`, `'.join(dict.fromkeys(not_portable))}` is not portable")
    return fields


def _is_tied_to_host(native: Table, place: ServerPlace) -> bool:
    has_list = any(native.get(key) not in (None, ["*"]) for key in (*_ONLY_TOOLS_KEYS, *place.binding))
    return has_list or any(native.get(key) for key in _DISABLED_TOOLS_KEYS)


def _pass_variables_by_name(server: Server, place: ServerPlace) -> tuple[Table, Table, Table]:
    """Some hosts have keys that take the name of a variable, in place of a reference inside a string.

    Returns the remaining environment, the remaining headers, and those keys.
    """
    env, headers = dict(server.env), dict(server.headers)
    by_name: Table = {}
    expands_env = place.variable and "env" in place.expands
    if not expands_env and (place.forward_key or place.inherits):
        forwarded = [name for name, value in server.env.items() if _sole_variable(value) == name]
        env = {name: value for name, value in env.items() if name not in forwarded}
        if forwarded and place.forward_key:
            by_name[place.forward_key] = forwarded
    for header, value in server.headers.items():
        is_bearer = header.lower() == "authorization" and value.startswith("Bearer ")
        token_variable = _sole_variable(value.removeprefix("Bearer ")) if is_bearer else ""
        if place.bearer_key and token_variable:
            by_name[place.bearer_key] = token_variable
            del headers[header]
        elif place.header_variables_key and _sole_variable(value):
            by_name.setdefault(place.header_variables_key, {})[header] = _sole_variable(value)
            del headers[header]
    return env, headers, by_name


def _pop_variables_passed_by_name(native: Table, place: ServerPlace, fields: Table) -> None:
    """The reverse of `_pass_variables_by_name`: moves those keys from `native` to references in `fields`."""
    for name in native.pop(place.forward_key, ()):
        fields.setdefault("env", {})[name] = f"${{{name}}}"
    for header, name in native.pop(place.header_variables_key, {}).items():
        fields.setdefault("headers", {})[header] = f"${{{name}}}"
    if name := native.pop(place.bearer_key, None):
        fields.setdefault("headers", {})["Authorization"] = f"Bearer ${{{name}}}"


def _pop_command_or_url(native: Table, place: ServerPlace) -> Table:
    """Takes the keys that say how to reach the server out of `native`, and returns them in our format."""
    for transport in place.transports.values():
        for key, value in transport.constants.items():
            if key == "type" or native.get(key) == value:
                native.pop(key, None)
    fields: Table = {key: native.pop(key) for key in ("command", "args") if key in native}
    if place.command_holds_args:
        command, args = fields.get("command", ""), fields.get("args", [])
        if isinstance(command, list) and command:
            fields["command"] = command[0]
            fields["args"] = command[1:] + args if isinstance(args, list) else args
        elif re.search(r"""[\s'"]""", str(command)):
            raise Untranslatable("its `command` is a whole command line, not a list of words")
    for key in ("httpUrl", *(transport.url_key for transport in place.transports.values())):
        if key in native:
            fields["url"] = native.pop(key)
    return fields


def _is_sse(entry: Table, place: ServerPlace) -> bool:
    sse = place.transports.get("sse")
    if not sse or sse == place.transports.get("http"):
        return False
    return sse.url_key in entry and sse.constants.items() <= entry.items()


def _sole_variable(text: str) -> str:
    """Returns NAME if the text is exactly `${NAME}`, and otherwise an empty string."""
    match = VARIABLE.fullmatch(text)
    return match[1] if match and not match[2] and match[1] != ROOT else ""


def _with_host_variables(place: ServerPlace, field: str, losses: list[str], text: str) -> str:
    """Rewrites each `${NAME}` in the host's syntax. Appends to `losses` what will work differently."""

    def reference(match: re.Match[str]) -> str:
        name, default = match.groups()
        if name == ROOT:
            losses.extend([] if place.root else [_ROOT_AS_DOT])
            return place.root or "."
        is_expanded = place.variable and field in place.expands
        if default is not None and is_expanded and place.with_default:
            # The name goes in before the default, and neither may be searched for the other's placeholder.
            pieces = [piece.replace("NAME", name) for piece in place.with_default.split("DEFAULT")]
            return str(default).join(pieces)
        if default:
            losses.append(f"the host has no defaults for variables, so {name} is always {default!r}")
            return str(default)
        if not is_expanded:
            raise Untranslatable(f"the host has no way to pass the variable {name} in `{field}`")
        return place.variable.replace("NAME", name)

    literal = VARIABLE.sub("_", text)
    if syntax := place.active_syntax_in(literal):
        raise Untranslatable(f"the host would act on `{syntax}`")
    if field in place.expands and any(_regex_for(form).search(literal) for form in place.also_variable):
        losses.append(f"the host takes a `$` in `{field}` for a variable")
    return VARIABLE.sub(reference, text)


def _with_our_variables(place: ServerPlace, not_portable: list[str], text: str) -> str:
    """Rewrites the host's variables as `${NAME}`. Appends to `not_portable` what only this host fills in."""
    if place.active:
        not_portable += [match[0] for match in re.finditer(place.active, text)]
    for form in (place.variable, *place.also_variable):
        if form:
            text = _regex_for(form).sub(r"${\1}", text)
    not_portable += re.findall(r"\$\{[^}]*\}?", VARIABLE.sub("_", text))
    return text


def _regex_for(form: str) -> re.Pattern[str]:
    """Turns a form such as `{env:NAME}` into a regular expression that captures the name."""
    return re.compile(re.escape(form).replace("NAME", r"([A-Za-z_]\w*)"), re.ASCII)


def _map_strings(value: Any, change: Callable[[str], str]) -> Any:
    """Applies `change` to every string in nested lists and tables. Numbers and booleans become strings."""
    if isinstance(value, dict):
        return {key: _map_strings(inner, change) for key, inner in value.items()}
    if isinstance(value, list):
        return [_map_strings(inner, change) for inner in value]
    if value is None:
        raise Untranslatable("one of its values is null")
    return change(value if isinstance(value, str) else json.dumps(value, default=str))
