"""Mistral Vibe: a folder for each session, whose current manifest lists the files of the conversation."""

from collections.abc import Iterator
from pathlib import Path

from everyagent.hosts.tool_arguments import first, text
from everyagent.sessions.readers.json_records import (
    JsonObject,
    message_text,
    objects_in,
    parse_json,
    parse_time,
    read_object,
)
from everyagent.sessions.transcript import Header, Transcript


def list_sessions(path: str) -> Iterator[Header]:
    meta = read_object(path)
    if not meta.get("parent_session_id"):
        cwd = text(meta, "environment.working_directory")
        yield Header(text(meta, "session_id"), cwd, parse_time(meta.get("start_time")))


def read(path: str, session: str, transcript: Transcript) -> None:
    folder = Path(path).parent
    generation = folder / "generations" / _file_name(read_object(str(folder / "CURRENT")).get("generation"))
    snapshot = read_object(str(generation / "projection-state.json")).get("snapshot")
    chunks = first(read_object(str(generation / "manifest.json")), "projection_state.chunks")
    entries = objects_in(first(snapshot, "history.entries"))
    for name in chunks if isinstance(chunks, list) else []:
        entries += objects_in(parse_json((folder / "chunks" / f"{_file_name(name)}.json").read_bytes()))
    for entry in entries:
        transcript.time = entry.get("createdAt")
        _add_entry(entry, transcript)
    transcript.set_error(text(snapshot, "latestTurn.error.message"))


def _add_entry(entry: JsonObject, transcript: Transcript) -> None:
    match entry:
        case {"type": "message", "role": "user", "content": content}:
            transcript.add_prompt(message_text(content))
        case {"type": "message", "role": "assistant", "content": content}:
            transcript.add_reply(message_text(content))
        case {"type": "effect", "detail": {"toolName": str(tool)} as detail, "state": state}:
            transcript.add_call("", tool, detail.get("input"))
            if result := first(state, "output.structured_content"):
                output = text(result, "stdout") + text(result, "stderr")
                transcript.add_result("", output, bool(first(result, "returncode")))


def _file_name(value: object) -> str:
    return "".join(filter(str.isalnum, str(value)))
