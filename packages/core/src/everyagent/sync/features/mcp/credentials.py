"""Finding credentials in an MCP server's entry, so that none is copied from one file into others."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from msgspec.structs import replace

from everyagent.config.servers import VARIABLE, Server
from everyagent.secrets import scan
from everyagent.secrets.names import is_secret_setting

# `name=value` or `name: value` inside a longer string, such as a URL or an argument.
_ASSIGNMENT = re.compile(r"(?<![\w-])([\w-]+)(?:=|: *)(?=((?:Bearer |Basic )?[^&\s]{0,200}))")
# A value that asks the reader to fill something in, such as `<token>` or `YOUR_KEY_HERE`.
_PLACEHOLDER = re.compile(
    r"(?i)(?P<scheme>(?:Bearer |Basic )?)"
    r"(?:<[a-z_ .-]+>|x{3,}|\.{3}"
    r"|(?:[a-z]+[-_ ])*(?:your|here|placeholder|changeme|replace|insert|todo)(?:[-_ ][a-z]+)*)"
)
_SHELL_VARIABLE = re.compile(r"\$\w+|\$\{\w+\}|\$\([^()]*\)")
_PASSWORD_IN_URL = re.compile(r"://[^/:@\s]*:([^/@\s]+)@")


def placeholders_as_variables(name: str, server: Server) -> Server:
    """Replaces each value such as `YOUR_KEY_HERE` by a reference to a variable.

    The variable for an option or a header starts with the server's name, since `TOKEN` alone could clash.
    """
    prefix = f"{name}_"
    args = list(server.args)
    for position, word in enumerate(server.args):
        key, equals, value = word.partition("=")
        previous = server.args[position - 1] if position else ""
        if equals:
            args[position] = (
                f"{key}={_replace_placeholder(key, value, prefix if key.startswith('-') else '')}"
            )
        elif previous.startswith("--"):
            args[position] = _replace_placeholder(previous, word, prefix)
    env = {key: _replace_placeholder(key, value, "") for key, value in server.env.items()}
    headers = {key: _replace_placeholder(key, value, prefix) for key, value in server.headers.items()}
    return replace(server, args=tuple(args), env=env, headers=headers)


def _replace_placeholder(key: str, value: str, prefix: str) -> str:
    match = _PLACEHOLDER.fullmatch(value)
    if not match or not is_secret_setting(key):
        return value
    words = prefix + ("token" if match["scheme"] else key.strip("-"))
    variable = re.sub(r"\W+", "_", words, flags=re.ASCII).strip("_").lstrip("0123456789").upper()
    return f"{match['scheme']}${{{variable}}}"


def literal_token(server: Server) -> str:
    """Describes the first credential that the server holds as plain text, and how to fix that.

    Returns an empty string if there is none.
    """
    for name, value in _named_values(server):
        if is_secret_setting(name) and _is_literal(value):
            variable = re.sub(r"\W+", "_", name.strip("-")).upper()
            return f"{name} holds a literal token (put it in a variable, and write ${{{variable}}})"
    text = _defaults_only("\n".join(server.texts)).encode(errors="replace")
    with suppress(ImportError):  # If the scanner is not installed, only the names above are checked.
        if not scan.is_clear(text):
            for secret in scan.find(text):
                return f"it holds a literal {secret.rule} (put it in a variable, and write ${{NAME}})"
    return ""


def is_in_command(command: str) -> bool:
    """Whether a shell command, or a rule for one, holds a credential as plain text."""
    text = _SHELL_VARIABLE.sub("", command)
    words = [word.strip("\"'()*:") for word in text.split(" ")]
    has_login = re.search(r"(?:-u|--user)[ =][\"']?[^\s:]+:[^\s*)\"']", text)
    return bool(has_login or literal_token(Server("sh", (*words, re.sub(r"[\"'*)]", "", text)))))


def _defaults_only(text: str) -> str:
    """Replaces each reference to a variable by its default, which is plain text too, or else by nothing."""
    return VARIABLE.sub(r"\2", text)


def _is_literal(value: str) -> bool:
    has_variable_without_default = any(not match[2] for match in VARIABLE.finditer(value))
    if has_variable_without_default:
        return False
    rest = re.sub(r"(?i)^(bearer|basic|token)\b", "", _defaults_only(value)).strip()
    return rest.lower() not in ("", "true", "false", "none", "0", "1")


def _named_values(server: Server) -> Iterator[tuple[str, str]]:
    """Yields each value that has a name: in a table, after an option, or inside a string."""
    yield from _strings_in({"env": server.env, "headers": server.headers, "native": server.native})
    yield "client_secret", server.oauth.client_secret
    for option, value in pairwise(server.args):
        if option.startswith("--") and not value.startswith("--"):
            yield option, value
    for text in map(_defaults_only, server.texts):
        yield from _ASSIGNMENT.findall(text)
        for password in _PASSWORD_IN_URL.findall(text):
            yield "password", password


def _strings_in(table: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _strings_in(value)
        elif isinstance(value, str):
            yield name, value
