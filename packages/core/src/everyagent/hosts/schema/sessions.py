"""A descriptor's `[memory]` table: where the host keeps its sessions, and how to start it with a brief."""

from typing import Literal

from everyagent.support.record import Record

Reader = Literal[
    "aider",
    "claude",
    "cline",
    "codex",
    "continue_cli",
    "copilot",
    "crush",
    "cursor",
    "droid",
    "gemini",
    "goose",
    "grok",
    "hermes",
    "kimi",
    "minimax",
    "opencode",
    "pi",
    "qwen",
    "vibe",
]


class Memory(Record, frozen=True):
    # The format of its transcripts. Each has a module in sessions/readers.
    reader: Reader
    # Globs of its transcripts or databases. One whose `$VARIABLE` is unset is left out, and a relative one
    # starts at the project's root. The only wildcard is `*`, once in a name.
    stores: tuple[str, ...]
    # The interactive command. It and `env` may contain `{prompt}` (the brief) or `{loader}` (the path of a
    # file with the text of `loader`). If they contain neither, the user has to paste the brief.
    # Without a command, the user has to start the host too.
    launch: tuple[str, ...] = ()
    env: dict[str, str] = {}
    # It may contain `{file}` (the path of a file with the brief) or `{json}` (the brief as a JSON string).
    loader: str = ""
    # The names of its tools in transcripts, besides those in `[events]`.
    shell_tools: tuple[str, ...] = ()
    write_tools: tuple[str, ...] = ()
    read_tools: tuple[str, ...] = ()
