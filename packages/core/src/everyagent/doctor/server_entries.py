"""Reading the MCP servers in a host's own config file, and the variables that they refer to."""

import json
import re
from typing import Any

from everyagent.formats.structured import Table, lookup
from everyagent.hosts.schema.places import ServerPlace

# A reference to a variable, as any host or user spells it.
_REFERENCE = re.compile(
    r"""
    (?P<start>
        \$\{(?:env:|process\.env\.)?
      | \{env:
        # Without braces it must be a whole word in capitals. Anything else may be part of a password.
      | (?<![^\s"=])\$(?=[A-Z_][A-Z\d_]+(?:[\s"/]|$))
    )
    (?P<name>[A-Za-z_]\w*)
    (?P<end>
        (?::-[^{}]*)?\}                # the closing brace, perhaps after a default
      | (?P<member>[.:][\w.:-]*)\}     # as in ${input:token}, which is no environment variable
      | \b
    )
    """,
    re.VERBOSE,
)


def entries_in(table: Table, place: ServerPlace) -> dict[str, Table]:
    """Returns the servers' entries in a parsed config file, by name."""
    servers = lookup(table, place.key)
    if not isinstance(servers, dict):
        return {}
    return {name: entry for name, entry in servers.items() if isinstance(entry, dict)}


def references(entry: Table) -> dict[str, list[str]]:
    """Returns, for each key of an entry, the references to variables that the host has to fill in."""
    keys = list(entry)
    if re.search(r'"-l?c"', as_json([entry.get("command"), entry.get("args")])):
        # The server is started with `sh -c`, so the shell fills in the command line.
        keys = [key for key in keys if key not in ("command", "args")]
    return {key: [match[0] for match in _REFERENCE.finditer(as_json(entry[key]))] for key in keys}


def spelling(reference: str) -> str:
    """Returns a reference as descriptors write it: `${TOKEN:-none}` becomes `${NAME:-DEFAULT}`."""
    return re.sub(r":-.*\}", ":-DEFAULT}", _REFERENCE.sub(r"\g<start>NAME\g<end>", reference))


def variable_name(reference: str) -> str:
    """Returns the environment variable that a reference names, or `NAME` if it names none."""
    match = _REFERENCE.match(reference)
    return match["name"] if match and not match["member"] else "NAME"


def as_json(value: Any) -> str:
    """Turns a value of any shape into one text that can be searched."""
    return json.dumps(value, default=str)
