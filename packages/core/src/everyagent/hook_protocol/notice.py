"""What a launcher tells the agent when everyagent is not installed, and in which form."""

import json
import shlex
from collections.abc import Mapping

from msgspec.structs import asdict

from everyagent.config.schema import Config
from everyagent.hook_protocol import dialects
from everyagent.hook_protocol.event import LOAD, Event, HostSettings, Reply
from everyagent.hosts.schema.hooks import Events

MAX_NAMED = 20


def text(config: Config) -> str:
    """Returns the notice, escaped so that it can stand inside a JSON string."""
    what = "its hooks and commit gate" if config.has("gate") else "its hooks"
    sentences = [f"This repository uses everyagent, which is not installed here, so {what} did NOT run."]
    denials = [rule.text for host_id in config.hosts for rule in config.denials(host_id)]
    for kind, names in (("hooks", list(config.hooks)), ("denials", list(dict.fromkeys(denials)))):
        if names:
            sentences.append(f"These {kind} are NOT in force, unless the host's own settings have them:")
            sentences.append(f"{_listed(names)}.")
    sentences.append(
        "Tell the user: install the Python package everyagent from its repository or a wheel,"
        " then run `everyagent sync`."
    )
    return json.dumps(" ".join(sentences))[1:-1]


def for_host(host_id: str, hosts: Mapping[str, Events]) -> str:
    """Returns the `case` branch that puts `$notice` into this host's format.

    The notice is sent at the first of the events at which the host passes text to the model.
    """
    events = hosts[host_id]
    template = _template(host_id, events)
    for other_id, other in hosts.items():
        if other.uses_hooks_of == host_id:
            # One reply serves both hosts, because each ignores the other's keys.
            template = json.dumps(json.loads(template) | json.loads(_template(other_id, other)))
    kind = events.context_events[0]
    assignment = "reply=" + '"$notice"'.join(map(shlex.quote, template.split("%s")))
    if kind in events.stderr_events:
        assignment += "; exec >&2; exit_status=2"
    return f"  {host_id}:{kind}) {assignment} ;;"


def for_loader(host_id: str) -> str:
    """Returns the `case` branch for a shim's loader, which takes plain text."""
    return f"  {host_id}:{LOAD}) reply=$notice ;;"


def _listed(names: list[str]) -> str:
    listed = ", ".join(f"`{name}`" for name in names[:MAX_NAMED])
    return f"{listed} and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else listed


def _template(host_id: str, events: Events) -> str:
    """Returns a reply in the host's format, with `%s` in place of the message."""
    host = HostSettings(id=host_id, **asdict(events))
    event = Event(kind=events.context_events[0], host=host, root="", cwd="")
    return dialects.encode(event, Reply(message="%s"))
