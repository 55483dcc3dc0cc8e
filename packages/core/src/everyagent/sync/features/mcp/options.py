"""Translating the options that only some hosts have: the OAuth client, tool filters and time limits."""

import copy
from collections.abc import Callable
from typing import Any

import msgspec

from everyagent.config.servers import OAuth, Server, ToolNames
from everyagent.formats.structured import Table, lookup
from everyagent.hosts.schema.places import ServerOption, ServerPlace
from everyagent.sync.features.translation import HostForm, Untranslatable

_FILTERS: tuple[ServerOption, ...] = ("tools", "disabled_tools")
_TIME_LIMITS: tuple[ServerOption, ...] = ("timeout", "startup_timeout")
_OAUTH: tuple[ServerOption, ...] = ("client_id", "client_secret", "scopes", "callback_port")
# A server can do without these. Without any other it could not sign in, or would offer more than it may.
_LOSSES = {
    "timeout": "the host keeps its own time limit for a call",
    "startup_timeout": "the host keeps its own time limit for the start",
    "callback_port": "the host picks its own redirect address, which the OAuth client must allow",
}
# Hosts' own keys that say how a server gets its credentials.
_CREDENTIAL_KEYS = (
    *("oauth", "auth", "authProviderType", "oauthClientId", "oauth_client_id", "oauth_resource"),
    *("headersHelper", "headers_helper", "http_headers_helper", "envFile"),
)


def to_host(server: Server, place: ServerPlace, with_variables: Callable[[str], str] = str) -> HostForm:
    """Returns the host's keys for the server's options. Raises Untranslatable if it lacks a needed one."""
    entry: Table = {}
    losses = []
    for option in (*_FILTERS, *_TIME_LIMITS, *_OAUTH):
        value = getattr(server.oauth if option in _OAUTH else server, option)
        if not value:
            continue
        if option in place.options:
            _set(entry, place.options[option], _host_value(option, value, place, with_variables))
        elif option in _LOSSES:
            losses.append(_LOSSES[option])
        else:
            raise Untranslatable(f"the host cannot take its `{'oauth.' if option in _OAUTH else ''}{option}`")
    if place.oauth_switch and server.oauth != OAuth():
        _set(entry, place.oauth_switch, True)
    return HostForm(entry, losses=tuple(losses))


def _host_value(option: str, value: Any, place: ServerPlace, with_variables: Callable[[str], str]) -> Any:
    if option in _TIME_LIMITS:
        return value * 1000 if place.milliseconds else value
    if option == "scopes" and place.joins_scopes:
        return " ".join(value)
    if isinstance(value, tuple):
        return list(value)
    return with_variables(value) if isinstance(value, str) else value


def _set(entry: Table, key: str, value: Any) -> None:
    *tables, name = key.split(".")
    for table in tables:
        entry = entry.setdefault(table, {})
    entry[name] = value


def pop_from_host(native: Table, place: ServerPlace) -> Table:
    """Takes the options that we fully understand out of `native`, and returns them in our format.

    A time limit stays, because it was chosen for that host, and could be shorter than another's default.
    """
    fields: Table = {}
    for option in _FILTERS:
        key = place.options.get(option, "")
        if _fits(native.get(key), ToolNames):
            fields[option] = native.pop(key)
    if oauth := _pop_oauth(native, place):
        fields["oauth"] = oauth
    return fields


def _pop_oauth(native: Table, place: ServerPlace) -> Table:
    """Takes all of the client or nothing, since a part of it would not sign in."""
    rest = copy.deepcopy(native)
    found: Table = {option: _pop(rest, place.options.get(option, "")) for option in _OAUTH}
    if isinstance(found["scopes"], str):
        found["scopes"] = found["scopes"].split()
    oauth = {option: value for option, value in found.items() if value}
    is_on = _pop(rest, place.oauth_switch) is not False
    if not (oauth and is_on and _fits(oauth, OAuth)) or credential_key(rest):
        return {}
    for key in native.keys() - rest.keys():
        del native[key]
    return oauth


def _pop(entry: Table, key: str) -> Any:
    """Also takes out the table around the key, if that leaves it empty."""
    table, _, name = key.rpartition(".")
    inner = lookup(entry, (table,)) if table else entry
    if not isinstance(inner, dict) or name not in inner:
        return None
    value = inner.pop(name)
    if table and not inner:
        del entry[table]
    return value


def _fits(value: Any, kind: Any) -> bool:
    try:
        msgspec.convert(value, kind)
    except msgspec.ValidationError:
        return False
    return True


def credential_key(native: Table) -> str:
    """Returns the host's own key without which the server would have no credentials, if there is one."""
    only_a_switch = (True, "oauth", {"enabled": True}, {"enabled": False})
    return next((key for key in _CREDENTIAL_KEYS if native.get(key) and native[key] not in only_a_switch), "")
