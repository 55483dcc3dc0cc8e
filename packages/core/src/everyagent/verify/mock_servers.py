"""Putting the stand-in in place of a project's MCP servers, and seeing what the host did with it."""

import json
import sys
from pathlib import Path
from urllib.parse import quote

from everyagent.doctor.servers import references, spelling
from everyagent.formats.structured import Table
from everyagent.hosts.schema.places import ServerPlace
from everyagent.support.record import Record
from everyagent.verify import mock_mcp_server
from everyagent.verify.model_protocols import LOOPBACK, MCP_PATH
from everyagent.verify.sanitize_text import is_word
from everyagent.verify.session import Request

# Each variable in a server's entry becomes this one, in the same spelling. It has a value in the run.
VARIABLE = "EVERYAGENT_PROBE"


class StandIns(Record, frozen=True):
    logs: Path
    port: int

    def entry(self, name: str, original: Table, place: ServerPlace) -> Table:
        """Of the original, only its switches, its kind and the spelling of its variables stay."""
        passed = {
            key: " ".join(spelling(reference).replace("NAME", VARIABLE) for reference in found)
            for key, found in references(original).items()
        }
        kinds = {key for transport in place.transports.values() for key in transport.constants} | {"type"}
        kept = {
            key: value
            for key, value in original.items()
            if (key in kinds and is_word(value)) or isinstance(value, bool)
        }
        remote = place.transports.get("http")
        if remote and remote.url_key in original and "sse" not in original.values():
            query = f"?v={passed[remote.url_key].replace(' ', '')}" if passed[remote.url_key] else ""
            url = f"http://{LOOPBACK}:{self.port}{_route(name)}{query}"
            return kept | {remote.url_key: url} | _variables(place, "headers", passed)
        if "command" not in original:  # the stand-in speaks no SSE
            local = place.transports.get("stdio")
            kept = {key: kept[key] for key in kept.keys() - kinds} | (local.constants if local else {})
        words = [
            mock_mcp_server.__file__,
            str(self._log(name)),
            *filter(None, map(passed.get, ("command", "args"))),
        ]
        start: Table = {"command": sys.executable, "args": words}
        start = {"command": [sys.executable, *words]} if place.command_holds_args else start
        return kept | start | _variables(place, "env", passed)

    def given(self, name: str, requests: list[Request]) -> str | None:
        """All that the stand-in was passed; None unless the host connected to it."""
        remote = [request for request in requests if request.path.partition("?")[0] == _route(name)]
        if any(request.body.get("method") in mock_mcp_server.CONNECTING for request in remote):
            return json.dumps([[request.path, request.headers] for request in remote])
        if not Path(f"{self._log(name)}{mock_mcp_server.CONNECTED}").exists():
            return None
        start = json.loads(self._log(name).read_text(encoding="utf-8").splitlines()[0])
        return json.dumps([start["args"], start["env"].get("PASSED")])

    def _log(self, name: str) -> Path:
        return self.logs / f"{quote(name, safe='')}.log"


def _route(name: str) -> str:
    return f"{MCP_PATH}/{name.encode().hex()}"


def _variables(place: ServerPlace, field: str, passed: dict[str, str]) -> Table:
    key = place.keys.get(field, field)
    return {key: {"PASSED": passed[key]}} if passed.get(key) else {}
