"""Transcripts in the hosts' formats, written where the hosts keep them."""

import json
import os
import re
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime
from uuid import uuid4

TOKEN = "glpat-" + "Rw4nB8yTq2LmZ6vXc9Kd"


def stored_state(repo):
    folders = repo.root / ".git/everyagent", repo.home / ".local/state", repo.home / ".cache/everyagent"
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    return "\n".join(path.read_text(errors="replace") for path in files)


def five_minutes_ago():
    return datetime.fromtimestamp(time.time() - 300, UTC).isoformat()


def parts(text):
    return [{"type": "text", "text": text}]


class JsonLines:
    def start(self, repo, cwd, path):
        self.cwd, self.path = str(cwd or repo.root), repo.home / path
        self.path.parent.mkdir(parents=True, exist_ok=True)

    def add(self, record):
        with open(self.path, "a") as file:
            file.write(json.dumps(record, separators=(",", ":")) + "\n")
        return self

    def age(self, seconds):
        os.utime(self.path, (time.time() - seconds,) * 2)
        return self


class Claude(JsonLines):
    def __init__(self, repo, cwd=None, home=".claude"):
        self.id, self.last = str(uuid4()), None
        self.start(repo, cwd, f"{home}/projects/any/{self.id}.jsonl")
        self.add({"type": "call-started", "input": {"cwd": "/elsewhere"}})

    def node(self, **fields):
        parent, self.last = self.last, str(uuid4())
        return self.add(
            {
                "parentUuid": parent,
                **fields,
                "uuid": self.last,
                "timestamp": five_minutes_ago(),
                "cwd": self.cwd,
            }
        )

    def message(self, role, content, **fields):
        return self.node(type=role, message={"role": role, "content": content}, **fields)

    def prompt(self, text, **fields):
        return self.message("user", text, **fields)

    def reply(self, text):
        return self.message("assistant", parts(text))

    def call(self, name, given, output="", failed=False):
        call = self.last_call = uuid4().hex
        self.message("assistant", [{"type": "tool_use", "id": call, "name": name, "input": given}])
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
        return self if output is None else self.message("user", [result])

    def shell(self, command, output="", failed=False):
        return self.call("Bash", {"command": command}, output, failed)

    def prompt_and_rewind(self, text):
        before = self.last
        self.prompt(text).reply("Undone too.").last = before
        return self


class Qwen(Claude):
    def __init__(self, repo):
        self.id, self.last = str(uuid4()), None
        self.start(repo, None, f".qwen/projects/any/chats/{self.id}.jsonl")

    def prompt(self, text):
        return self.node(type="user", provenance="real_user", message={"parts": [{"text": text}]})

    def reply(self, text):
        return self.node(
            type="assistant", message={"parts": [{"text": text}, {"text": "Hm", "thought": True}]}
        )


class Pi(Claude):
    def __init__(self, repo):
        self.id, self.last = str(uuid4()), None
        self.start(repo, None, f".pi/agent/sessions/any/{self.id}.jsonl")
        self.add({"type": "session", "id": self.id, "timestamp": five_minutes_ago(), "cwd": self.cwd})

    def message(self, role, content):
        parent, self.last = self.last, uuid4().hex
        return self.add({"id": self.last, "parentId": parent, "message": {"role": role, "content": content}})


class Codex(JsonLines):
    def __init__(self, repo, source="cli", thread="", **more):
        self.file_id, self.ordinal = (
            str(uuid4()),
            more.get("history_base", {}).get("end_ordinal_exclusive", 0),
        )
        self.id, name = thread or self.file_id, f"{thread}_{self.file_id}" if thread else self.file_id
        self.start(repo, None, f".codex/sessions/2027/01/02/rollout-{name}.jsonl")
        meta = {"id": self.id, "cwd": self.cwd, "timestamp": five_minutes_ago(), "source": source}
        self.add({"type": "session_meta", "payload": meta | more})

    def add(self, record):
        self.ordinal += 1
        return super().add({"ordinal": self.ordinal - 1} | record)

    def here(self):
        """What a fork or a rewind from this point has as its `history_base`."""
        return {"thread_id": self.file_id, "end_ordinal_exclusive": self.ordinal}

    def item(self, kind, text):
        return self.add(
            {"payload": {"type": "item_completed", "item": {"type": kind, "content": parts(text)}}}
        )

    def prompt(self, text):
        return self.item("UserMessage", text)

    def reply(self, text):
        return self.item("AgentMessage", text)

    def prompt_and_rewind(self, text):
        return self.prompt(text).add({"payload": {"type": "thread_rolled_back", "num_turns": 1}})


class Copilot(JsonLines):
    def __init__(self, repo):
        self.start(repo, None, ".copilot/session-state/one/events.jsonl")
        self.add({"type": "session.start", "data": {"sessionId": "one", "context": {"cwd": self.cwd}}})

    def prompt(self, text):
        return self.add({"type": "user.message", "data": {"content": text}})

    def reply(self, text):
        return self.add({"type": "assistant.message", "data": {"content": text}})


class Gemini(JsonLines):
    def __init__(self, repo):
        self.start(repo, None, ".gemini/tmp/any/chats/session-one.jsonl")
        (self.path.parents[1] / ".project_root").write_text(self.cwd)
        self.add({"sessionId": "one", "projectHash": "0", "startTime": five_minutes_ago()})
        self.prompt("<session_context>\nA tree of files\n</session_context>")

    def prompt(self, text):
        self.last = uuid4().hex
        return self.add({"id": self.last, "type": "user", "content": [{"text": text}]})

    def reply(self, text):
        return self.add({"id": uuid4().hex, "type": "gemini", "content": text})

    def prompt_and_rewind(self, text):
        return self.prompt(text).reply("Undone too.").add({"$rewindTo": self.last})


class Kimi(JsonLines):
    def __init__(self, repo):
        self.start(repo, None, ".kimi-code/sessions/any/one/agents/main/wire.jsonl")
        (self.path.parents[2] / "state.json").write_text(json.dumps({"id": "one", "cwd": self.cwd}))

    def prompt(self, text):
        hooked = {"type": "text", "text": "From a hook", "meta": {"source": "hook"}}
        return self.add({"type": "turn.prompt", "input": [*parts(text), hooked], "origin": {"kind": "user"}})

    def reply(self, text):
        return self.add({"event": {"type": "content.part", "part": parts(text)[0]}})

    def prompt_and_rewind(self, text):
        return self.prompt(text).add({"type": "context.undo", "count": 1})


class Cline(JsonLines):
    def __init__(self, repo):
        self.start(repo, None, ".cline/data/sessions/one/one.messages.json")
        self.path.with_name("one.json").write_text(json.dumps({"session_id": "one", "cwd": self.cwd}))
        self.messages = []

    def add(self, record):
        self.messages.append(record)
        self.path.write_text(json.dumps({"messages": self.messages}))
        return self

    def prompt(self, text):
        return self.add({"role": "user", "content": parts(f'<user_input mode="act">{text}</user_input>')})

    def reply(self, text):
        return self.add({"role": "assistant", "content": parts(text)})


class Aider(JsonLines):
    def __init__(self, repo):
        self.path = repo.root / ".aider.chat.history.md"
        self.path.write_text("\ufeff# aider chat started at 2020-01-01 10:00:00\n\n#### An older task  \n")
        self.add("\n# aider chat started at 2020-01-02 10:00:00\n\n> Aider v0  \n").prompt("/add lexer.py")

    def add(self, record):
        with open(self.path, "a", newline="\r\n") as file:
            file.write(f"{record}\n")
        return self

    def prompt(self, text):
        return self.add(f"#### {text}  \n")

    def reply(self, text):
        return self.add(f"{text}\n\n> Tokens: 1 sent  \n")


class Database(JsonLines):
    def execute(self, statement, *values):
        with closing(sqlite3.connect(self.path)) as connection, connection:
            connection.execute("PRAGMA journal_mode = wal")
            connection.execute("PRAGMA synchronous = off")
            connection.execute(statement, values)
        return self


class OpenCode(Database):
    def __init__(self, repo):
        self.start(repo, None, ".local/share/opencode/opencode.db")
        self.execute("CREATE TABLE session (id, directory, time_created, time_updated, parent_id, revert)")
        self.execute("CREATE TABLE message (id, session_id, time_created, data)")
        self.execute("CREATE TABLE part (id, message_id, data)")
        self.execute("CREATE TABLE todo (session_id, content, status, position)")
        self.execute("INSERT INTO session VALUES ('one', ?, 1, 2, NULL, NULL)", self.cwd)
        self.execute("INSERT INTO session VALUES ('child', ?, 1, 3, 'one', NULL)", self.cwd)
        self.add({"type": "text", "text": "A subagent's task"}, session="child")

    def add(self, record, role="user", session="one"):
        self.last = f"m{time.time_ns()}"
        self.execute(
            "INSERT INTO message VALUES (?, ?, 1, ?)", self.last, session, json.dumps({"role": role})
        )
        return self.execute("INSERT INTO part VALUES ('p', ?, ?)", self.last, json.dumps(record))

    def prompt(self, text):
        return self.add(parts(text)[0]).add(parts("From a hook")[0] | {"synthetic": True})

    def reply(self, text):
        return self.add(parts(text)[0], "assistant")

    def prompt_and_rewind(self, text):
        undone = self.add(parts(text)[0]).last
        return self.execute("UPDATE session SET revert = ?", json.dumps({"messageID": undone}))


class Hermes(Database):
    def __init__(self, repo):
        self.start(repo, None, ".hermes/state.db")
        self.execute("CREATE TABLE sessions (id, cwd, started_at, model_config)")
        columns = "session_id, role, content, tool_calls, tool_call_id, timestamp, active, compacted"
        self.execute(f"CREATE TABLE messages (id INTEGER PRIMARY KEY, {columns})")
        self.execute("INSERT INTO sessions VALUES ('one', ?, 1, NULL)", self.cwd)

    def add(self, record, role="assistant", compacted=1):
        text = record if isinstance(record, str) else json.dumps(record)
        row = "NULL, 'one', ?, ?, ?, NULL, 2, 0, ?"
        return self.execute(f"INSERT INTO messages VALUES ({row})", role, text, text, compacted)

    def prompt(self, text):
        return self.add(text, "user")

    def reply(self, text):
        return self.add(text)

    def prompt_and_rewind(self, text):
        return self.add(text, "user", compacted=0)


class OlderCodex(Codex):
    def prompt(self, text):
        return self.add({"type": "event_msg", "payload": {"type": "user_message", "message": text}})

    def reply(self, text):
        return self.add({"type": "event_msg", "payload": {"type": "agent_message", "message": text}})

    def shell(self, command, output):
        call = {"type": "function_call", "name": "exec_command", "arguments": json.dumps({"cmd": command})}
        self.add({"payload": call | {"call_id": "c"}})
        return self.add({"payload": {"type": "function_call_output", "call_id": "c", "output": output}})


class OlderGemini(Gemini):
    def __init__(self, repo):
        self.start(repo, None, ".gemini/tmp/any/chats/session-one.json")
        (self.path.parents[1] / ".project_root").write_text(self.cwd)
        self.messages = []

    def add(self, record):
        self.messages.append(record)
        self.path.write_text(json.dumps({"sessionId": "one", "messages": self.messages}))
        return self


class Cursor(JsonLines):
    def __init__(self, repo):
        self.id, folder = str(uuid4()), re.sub("[^A-Za-z0-9]", "-", str(repo.root).lstrip("/"))
        self.start(repo, None, f".cursor/projects/{folder}/agent-transcripts/{self.id}/{self.id}.jsonl")

    def prompt(self, text):
        time = "Monday, Aug 24, 2026, 3:01 PM (UTC-5)"
        text = f"<timestamp>{time}</timestamp>\n<user_query>\n{text}\n</user_query>"
        return self.add({"role": "user", "message": {"content": parts(text)}})

    def reply(self, text):
        return self.add({"role": "assistant", "message": {"content": parts(f"{text}\n\n[REDACTED]")}})

    def call(self, name, given):
        block = {"type": "tool_use", "name": name, "input": given}
        return self.add({"role": "assistant", "message": {"content": [block]}})


FORMATS = (
    Aider,
    Claude,
    Cline,
    Codex,
    OlderCodex,
    Copilot,
    Cursor,
    Gemini,
    OlderGemini,
    Hermes,
    Kimi,
    OpenCode,
    Pi,
    Qwen,
)
