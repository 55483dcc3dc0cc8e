"""Giving the model a person's own text, where the host drops it because the project has one of that name.

Codex and pi take a project's rules only in a place that replaces the user's own.
"""

import os

from everyagent import project
from everyagent.hook_protocol.event import Event, Reply
from everyagent.support import files


def supply(event: Event) -> Reply | None:
    if event.source == "resume":  # The session still has what we said at its start.
        return None
    texts = []
    for replaced in event.host.replaced_user_text:
        own = _text(files.read(_user_path(replaced)), replaced["own"], replaced["key"])
        if not own:
            continue
        of_project = _text(project.read(event.root, replaced["path"]), replaced["path"], replaced["key"])
        if of_project and own not in of_project:
            texts.append(f"The user's own standing instructions:\n\n{own}")
    return Reply(message="\n\n".join(texts))


def _user_path(replaced: dict[str, str]) -> str:
    folder = os.environ.get(replaced["variable"]) or replaced["folder"]
    return os.path.expanduser(replaced["own"].replace("{folder}", folder))


def _text(data: bytes, path: str, key: str) -> str:
    """The whole file, or the value of one of its keys. The file is parsed only if it may have the key."""
    if not key:
        return data.decode("utf-8-sig", errors="replace").strip()
    if key.encode() not in data:
        return ""
    from everyagent.formats import structured

    return str(structured.read(data, path).get(key, "")).strip()
