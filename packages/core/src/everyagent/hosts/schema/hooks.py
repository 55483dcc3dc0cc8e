"""A descriptor's `[events]` table: the host's hooks, in its own words."""

from typing import Literal

from everyagent.support.record import Record

Kind = Literal["session-start", "prompt", "pre-tool", "post-tool", "compact", "interrupt", "stop"]


class Events(Record, frozen=True):
    # The shape of replies; see protocol/dialects.py.
    dialect: Literal[
        "claude",
        "cline",
        "codex",
        "copilot",
        "crush",
        "cursor",
        "devin",
        "gemini",
        "hermes",
        "kimi",
        "plain",
        "qoder",
        "relay",
        "vibe",
        "vscode",
    ]
    # groups: lists of `{matcher, hooks: [entry]}`. entries: lists of entries. scripts: a file for each event.
    # list: one list of entries that name their event. shim: a JavaScript file.
    # actions: as entries, but each tool is an event of its own, which starts with the name in `names`.
    # user: the host takes hooks only in the user's own settings. borrowed: it runs those of `uses_hooks_of`.
    layout: Literal["groups", "entries", "list", "scripts", "shim", "actions", "user", "borrowed"]
    path: str
    # The host's name for each event that it has.
    names: dict[Kind, str]
    # The events at which the host passes our text to the model.
    context_events: tuple[Kind, ...]
    shell_tools: tuple[str, ...]
    write_tools: tuple[str, ...]
    read_tools: tuple[str, ...] = ()
    other_tools: tuple[str, ...] = ()  # for `actions`, where no name stands for all
    mcp_tool: str = "mcp__{server}__{tool}"  # empty where a call does not show our name for the server
    # The events at which the host takes our text only as a failure: on stderr, with the status 2.
    stderr_events: tuple[Kind, ...] = ()
    # The host whose hooks it borrows, and a part of its transcript's path that tells it from that host.
    uses_hooks_of: str = ""
    transcript_marker: str = ""
    # For a host that writes its transcript late: a field of the payload that is in it once it has caught up.
    flush_marker_field: str = ""
    # Other hosts' settings, whose hooks it runs too.
    also_runs: tuple[str, ...] = ()
    # Files beside `path` that have the events as top-level keys. The first that exists hides those in `path`.
    overridden_by: tuple[str, ...] = ()
    # A file of the same form that the host reads in place of `path`, where it exists.
    replaced_by: str = ""
    # One hook in the host's settings. In braces: `event`, or a form of our command; see protocol/launcher.py.
    entry: dict[str, str | int | dict[str, str]] = {}
    # Its keys for the event, in a `list`, and for the tools; what marks the latter as a regular expression.
    event_key: str = "event"
    matcher_key: str = "matcher"
    matcher_prefix: str = ""
    # Top-level keys that the settings file needs.
    defaults: dict[str, int | str] = {}
    # Where hooks start elsewhere: a variable that holds the project's root, or sh that goes there.
    root_variable: str = ""
    cd_to_root: str = ""
    # The shim's file in `shared/`.
    shim: str = ""
    # Whether a write reaches the disk only after the hook that follows it.
    writes_late: bool = False
    # Whether the host's shell switches git's hooks off.
    skips_git_hooks: bool = False
    # Whether the host finds no skills in a project, and `AGENTS.md` only in the folder where it starts.
    needs_sources_from_hook: bool = False
    # What the user must do before the hooks run.
    manual_step: str = ""

    @property
    def override_files(self) -> list[str]:
        return [f"{self.path.rpartition('/')[0]}/{name}" for name in self.overridden_by]

    @property
    def tools(self) -> tuple[str, ...]:
        return self.shell_tools + self.write_tools + self.read_tools + self.other_tools
