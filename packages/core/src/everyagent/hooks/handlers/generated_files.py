"""Sending a write to a generated file on to the file that it is made from."""

import json

from everyagent import project
from everyagent.hook_protocol.event import Event, Reply


def send_to_source(event: Event) -> Reply | None:
    for name in project.inside(event.root, event.paths):
        if entry := _generated(event.root, name):
            source = entry.get("source", project.CONFIG)
            return Reply(
                deny=f"everyagent: {name} is generated, so a change there would count as drift."
                f" Nothing was written. Edit {source} instead, then run `everyagent sync`."
            )
    return None


def _generated(root: str, name: str) -> dict[str, str]:
    """Only the lock's line that holds the path is parsed."""
    start = f'{{"path":{json.dumps(name, ensure_ascii=False)},"kind":"file"'.encode(errors="replace")
    _, found, rest = project.locks(root).partition(start)
    return json.loads(found + rest.partition(b"\n")[0].rstrip(b", \r")) if found else {}
