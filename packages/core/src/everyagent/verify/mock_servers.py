"""Replacing a project's MCP servers with the mock server, and seeing what the host passed to it."""

import json
import sys
from pathlib import Path
from urllib.parse import quote

from everyagent.doctor.server_entries import references, spelling
from everyagent.formats.structured import Table
from everyagent.hosts.schema.places import ServerPlace
from everyagent.support.record import Record
from everyagent.verify import mock_mcp_server
from everyagent.verify.isolated_run import Request
from everyagent.verify.model_protocols import LOOPBACK, MCP_PATH
from everyagent.verify.sanitize_text import is_plain_word

# Every variable in a server's entry is replaced with this one, in the same spelling. It is set in the run,
# so if the mock server sees its name, the host did not fill it in.
VARIABLE = "EVERYAGENT_PROBE"


class MockServers(Record, frozen=True):
    log_folder: Path
    port: int

    def entry_for(self, name: str, original: Table, place: ServerPlace) -> Table:
        """Returns an entry for the mock server that a host treats like `original`.

        It keeps only the original's transport, its boolean options and the spelling of its variables.
        """
        variables = {
            key: " ".join(spelling(reference).replace("NAME", VARIABLE) for reference in found)
            for key, found in references(original).items()
        }
        transport_keys = {"type"} | {key for one in place.transports.values() for key in one.constants}
        kept = {
            key: value
            for key, value in original.items()
            if isinstance(value, bool) or (key in transport_keys and is_plain_word(value))
        }
        http = place.transports.get("http")
        if http and http.url_key in original and "sse" not in original.values():
            url = self._url(name, variables[http.url_key])
            return kept | {http.url_key: url} | _passing(variables, place, "headers")
        if "command" not in original:  # The mock server has no SSE, so such a server becomes a local one.
            kept = {key: value for key, value in kept.items() if key not in transport_keys}
            if stdio := place.transports.get("stdio"):
                kept |= stdio.constants
        return kept | self._command(name, variables, place) | _passing(variables, place, "env")

    def received(self, name: str, requests: list[Request]) -> str | None:
        """Returns all that the host passed to a mock server, or None if it never connected to it."""
        over_http = [request for request in requests if request.path.partition("?")[0] == _route(name)]
        if any(request.body.get("method") in mock_mcp_server.CONNECTING for request in over_http):
            return json.dumps([[request.path, request.headers] for request in over_http])
        if not Path(f"{self._log(name)}{mock_mcp_server.CONNECTED}").exists():
            return None
        start = json.loads(self._log(name).read_text(encoding="utf-8").splitlines()[0])
        return json.dumps([start["args"], start["env"].get("PASSED")])

    def _url(self, name: str, variables: str) -> str:
        query = f"?v={variables.replace(' ', '')}" if variables else ""
        return f"http://{LOOPBACK}:{self.port}{_route(name)}{query}"

    def _command(self, name: str, variables: dict[str, str], place: ServerPlace) -> Table:
        arguments = [mock_mcp_server.__file__, str(self._log(name))]
        arguments += [variables[key] for key in ("command", "args") if variables.get(key)]
        if place.command_holds_args:
            return {"command": [sys.executable, *arguments]}
        return {"command": sys.executable, "args": arguments}

    def _log(self, name: str) -> Path:
        return self.log_folder / f"{quote(name, safe='')}.log"


def _route(name: str) -> str:
    return f"{MCP_PATH}/{name.encode().hex()}"


def _passing(variables: dict[str, str], place: ServerPlace, field: str) -> Table:
    """Returns the entry's `env` or `headers`, with the variables that the original has there."""
    key = place.keys.get(field, field)
    return {key: {"PASSED": variables[key]}} if variables.get(key) else {}
