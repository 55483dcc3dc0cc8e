"""An MCP server's entry. Variables are passed by reference; their values are never read."""

import json
import re
from typing import Any

import msgspec

from everyagent.config.servers import VARIABLE, Server
from everyagent.formats.structured import Table
from everyagent.hosts.schema.places import ServerPlace
from everyagent.sync.features.translation import Rendering, Untranslatable

# Keys that keep tools from the model. A server that has one is not spread to hosts that would ignore it.
_LIMITING = (
    "includeTools",
    "excludeTools",
    "enabled_tools",
    "disabled_tools",
    "disabledTools",
    "enabledTools",
    "tools",
)


def to_host(server: Server, host_id: str, place: ServerPlace) -> Rendering:
    transport = place.transports.get(server.transport)
    if transport is None:
        raise Untranslatable(f"the host has no {server.transport} servers")
    env, headers, by_name = _passed_by_name(server, place)
    losses: list[str] = []
    ours: Table = {"command": server.command, "args": list(server.args), "url": server.url}
    ours |= {"env": env, "cwd": server.cwd, "headers": headers}
    spelled = {
        field: _each_text(v, lambda t, f=field: _spell(t, f, place, losses)) for field, v in ours.items() if v
    }
    if place.command_holds_args and server.command:
        spelled["command"] = [spelled["command"], *spelled.pop("args", ())]
    names: Table = {**place.keys, "url": transport.url_key}
    if unsupported := [field for field in spelled if names.get(field) == ""]:
        raise Untranslatable(f"the host ignores `{unsupported[0]}`")
    entry = transport.constants | {names.get(field, field): value for field, value in spelled.items()}
    return Rendering(entry | by_name | server.native.get(host_id, {}), losses=tuple(dict.fromkeys(losses)))


def from_host(entry: Any, host_id: str, place: ServerPlace) -> Server:
    if not isinstance(entry, dict):
        raise Untranslatable("it is not a table of keys")
    if entry.get("disabled") is True or entry.get("enabled") is False:
        raise Untranslatable("it is switched off")
    native = {
        key: value for key, value in entry.items() if value is not None and key not in ("enabled", "disabled")
    }
    fields = _take_address(native, place)
    for field in ("env", "cwd", "headers"):
        if (key := place.keys.get(field, field)) in native:
            fields[field] = native.pop(key)
    foreign: list[str] = []
    fields = _each_text(fields, lambda text: _unspell(text, place, foreign))
    if foreign:
        raise Untranslatable(f"`{'`, `'.join(dict.fromkeys(foreign))}` is not portable")
    limited = any(native.get(key) not in (None, ["*"]) for key in (*_LIMITING, *place.binding))
    try:
        _take_passed_by_name(native, place, fields)
        extras = {"hosts": [host_id] * limited, "native": {host_id: native} if native else {}}
        return msgspec.convert(fields | {"sse": _is_sse(entry, place)} | extras, Server)
    except (msgspec.ValidationError, TypeError, AttributeError) as error:
        raise Untranslatable(f"it is not a server that we understand ({error})") from None


def _passed_by_name(server: Server, place: ServerPlace) -> tuple[Table, Table, Table]:
    """The environment and headers that remain once the host's keys for passing variables are used."""
    env, headers = dict(server.env), dict(server.headers)
    by_name: Table = {}
    if not (place.variable and "env" in place.expands) and (place.forward_key or place.inherits):
        forwarded = [name for name, value in server.env.items() if _only_variable(value) == name]
        env = {name: value for name, value in env.items() if name not in forwarded}
        by_name |= {place.forward_key: forwarded} if forwarded and place.forward_key else {}
    for header, value in server.headers.items():
        is_bearer = header.lower() == "authorization" and value.startswith("Bearer ")
        if place.bearer_key and is_bearer and (name := _only_variable(value.removeprefix("Bearer "))):
            by_name[place.bearer_key] = name
        elif place.header_variables_key and (name := _only_variable(value)):
            by_name.setdefault(place.header_variables_key, {})[header] = name
        else:
            continue
        del headers[header]
    return env, headers, by_name


def _take_passed_by_name(native: Table, place: ServerPlace, fields: Table) -> None:
    for name in native.pop(place.forward_key, ()):
        fields.setdefault("env", {})[name] = f"${{{name}}}"
    for header, name in native.pop(place.header_variables_key, {}).items():
        fields.setdefault("headers", {})[header] = f"${{{name}}}"
    if name := native.pop(place.bearer_key, None):
        fields.setdefault("headers", {})["Authorization"] = f"Bearer ${{{name}}}"


def _take_address(native: Table, place: ServerPlace) -> Table:
    for transport in place.transports.values():
        for key, value in transport.constants.items():
            if key == "type" or native.get(key) == value:
                native.pop(key, None)
    fields: Table = {key: native.pop(key) for key in ("command", "args") if key in native}
    if place.command_holds_args and isinstance(words := fields.get("command"), list) and words:
        more = fields.get("args", [])
        fields |= {"command": words[0], "args": words[1:] + more if isinstance(more, list) else more}
    elif place.command_holds_args and re.search(r"""[\s'"]""", str(fields.get("command", ""))):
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


def _only_variable(text: str) -> str:
    found = VARIABLE.fullmatch(text)
    return found[1] if found and not found[2] else ""


def _spell(text: str, field: str, place: ServerPlace, losses: list[str]) -> str:
    def reference(found: re.Match[str]) -> str:
        name, default = found.groups()
        expanded = place.variable and field in place.expands
        if default is not None and expanded and place.with_default:
            return place.with_default.replace("DEFAULT", "\0").replace("NAME", name).replace("\0", default)
        if default:
            losses.append(f"the host has no defaults for variables, so {name} is always {default!r}")
            return str(default)
        if not expanded:
            raise Untranslatable(f"the host has no way to pass the variable {name} in `{field}`")
        return place.variable.replace("NAME", name)

    literal = VARIABLE.sub("_", text)
    if active := place.active and re.search(place.active, literal):
        raise Untranslatable(f"the host would act on `{active[0]}`")
    if field in place.expands and any(_pattern(spelling).search(literal) for spelling in place.also_variable):
        losses.append(f"the host takes a `$` in `{field}` for a variable")
    return VARIABLE.sub(reference, text)


def _unspell(text: str, place: ServerPlace, foreign: list[str]) -> str:
    """What only this host would fill in goes to `foreign`."""
    foreign += [found[0] for found in re.finditer(place.active, text)] if place.active else []
    for spelling in filter(None, (place.variable, *place.also_variable)):
        text = _pattern(spelling).sub(r"${\1}", text)
    foreign += re.findall(r"\$\{[^}]*\}?", VARIABLE.sub("_", text))
    return text


def _pattern(spelling: str) -> re.Pattern[str]:
    return re.compile(re.escape(spelling).replace("NAME", r"([A-Za-z_]\w*)"), re.ASCII)


def _each_text(value: Any, change: Any) -> Any:
    if isinstance(value, dict):
        return {key: _each_text(inner, change) for key, inner in value.items()}
    if isinstance(value, list):
        return [_each_text(inner, change) for inner in value]
    if value is None:
        raise Untranslatable("one of its values is null")
    return change(value if isinstance(value, str) else json.dumps(value, default=str))
