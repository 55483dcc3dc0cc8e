"""Telling a credential from an ordinary value, so that none is copied from one file to more."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from msgspec.structs import replace

from everyagent.config.servers import VARIABLE, Server
from everyagent.secrets import scan
from everyagent.secrets.names import is_secret_setting

_ASSIGNMENT = re.compile(r"(?<![\w-])([\w-]+)(?:=|: *)(?=((?:Bearer |Basic )?[^&\s]{0,200}))")
# Words that ask the reader to fill something in. No real token is made of them.
_PLACEHOLDER = re.compile(
    r"(?i)(?P<scheme>(?:Bearer |Basic )?)"
    r"(?:<[a-z_ .-]+>|x{3,}|\.{3}"
    r"|(?:[a-z]+[-_ ])*(?:your|here|placeholder|changeme|replace|insert|todo)(?:[-_ ][a-z]+)*)"
)
_PASSWORD_IN_URL = re.compile(r"://[^/:@\s]*:([^/@\s]+)@")


def placeholders_as_variables(name: str, server: Server) -> Server:
    """Replaces each value such as `YOUR_KEY_HERE` by a reference to a variable."""

    def variable(key: str, *, with_prefix: bool) -> str:
        words = f"{name}_{key}" if with_prefix else key
        return "${" + re.sub(r"\W+", "_", words, flags=re.ASCII).strip("_").lstrip("0123456789").upper() + "}"

    def replaced(key: str, value: str, *, with_prefix: bool) -> str:
        match = _PLACEHOLDER.fullmatch(value)
        if not match or not is_secret_setting(key):
            return value
        return match["scheme"] + variable(
            "token" if match["scheme"] else key.strip("-"), with_prefix=with_prefix
        )

    args = list(server.args)
    for position, word in enumerate(server.args):
        flag, equals, value = word.partition("=")
        if equals:
            args[position] = flag + equals + replaced(flag, value, with_prefix=flag.startswith("-"))
        elif position and server.args[position - 1].startswith("--"):
            args[position] = replaced(server.args[position - 1], word, with_prefix=True)
    env = {key: replaced(key, value, with_prefix=False) for key, value in server.env.items()}
    headers = {key: replaced(key, value, with_prefix=True) for key, value in server.headers.items()}
    return replace(server, args=tuple(args), env=env, headers=headers)


def literal_token(server: Server) -> str:
    """Advice on the first credential that the server holds as plain text; nothing if it holds none."""
    for name, value in _named_values(server):
        if is_secret_setting(name) and _is_literal(value):
            variable = re.sub(r"\W+", "_", name.strip("-")).upper()
            return f"{name} holds a literal token (put it in a variable, and write ${{{variable}}})"
    text = VARIABLE.sub(r"\2", "\n".join(server.texts)).encode(errors="replace")
    with suppress(ImportError):  # Without the scanner, the names above are all that there is to go by.
        for secret in [] if scan.is_clear(text) else scan.find(text):
            return f"it holds a literal {secret.rule} (put it in a variable, and write ${{NAME}})"
    return ""


def _is_literal(value: str) -> bool:
    if any(not found[2] for found in VARIABLE.finditer(value)):
        return False
    rest = re.sub(r"(?i)^(bearer|basic|token)\b", "", VARIABLE.sub(r"\2", value)).strip()
    return rest.lower() not in ("", "true", "false", "none", "0", "1")


def _named_values(server: Server) -> Iterator[tuple[str, str]]:
    yield from _leaves({"env": server.env, "headers": server.headers, "native": server.native})
    yield from ((flag, value) for flag, value in pairwise(server.args) if flag[:2] == "--" != value[:2])
    for text in server.texts:
        yield from _ASSIGNMENT.findall(VARIABLE.sub(r"\2", text))
        yield from (
            ("password", password) for password in _PASSWORD_IN_URL.findall(VARIABLE.sub(r"\2", text))
        )


def _leaves(table: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value)
        elif isinstance(value, str):
            yield name, value
