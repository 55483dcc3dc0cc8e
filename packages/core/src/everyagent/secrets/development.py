"""Telling the login of a development database from a real one."""

import re

from everyagent.secrets import assigned

_URL = r"://(?P<user>[^:/@\s]*):(?P<password>[^/@\s]+)@(?P<host>\[[^]]*]|[\w.-]+)"
# This machine, a container's name, or a domain that is reserved for tests and examples.
_LOCAL_HOST = (
    r"(?i)[^.]+|127\..*|0\.0\.0\.0|host\.docker\.internal|(.*\.)?(localhost|test|invalid|example(\.\w+)?)"
)


def is_development_login(value: str, line: str) -> bool:
    """Whether the value is, or has, a simple password in a URL for a host that nobody else can reach."""
    urls = [url for url in re.finditer(_URL, line) if value == url["password"] or url[0] in value]
    return bool(urls) and all(
        re.fullmatch(_LOCAL_HOST, url["host"]) and not assigned.looks_random(url["password"]) for url in urls
    )
