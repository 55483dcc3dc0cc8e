"""A descriptor's `[events]` table: how the host's hooks are declared, called and answered."""

from typing import Literal

from everyagent.support.record import Record

Kind = Literal[
    "session-start",
    "prompt",
    "pre-tool",
    "post-tool",
    "compact",
    "interrupt",
    "stop",
    "subagent-stop",
    "notification",
    "session-end",
]


class Events(Record, frozen=True):
    # The format of replies; see hook_protocol/dialects.py.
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
    # How hooks are declared in the file at `path`:
    #   groups    for each event, a list of `{matcher, hooks: [entry]}`
    #   entries   for each event, a list of entries
    #   list      one list of entries, each of which names its event
    #   actions   like `entries`, but each tool is an event of its own, which starts with the name in `names`
    #   scripts   one script file for each event
    #   shim      one JavaScript file
    #   user      nowhere in a project: the host reads hooks only from the user's settings
    #   borrowed  nowhere of its own: it runs the hooks of the host in `uses_hooks_of`
    layout: Literal["groups", "entries", "list", "scripts", "shim", "actions", "user", "borrowed"]
    path: str
    # The host's name for each event that it has.
    names: dict[Kind, str]
    # The events at which the host passes our text to the model.
    context_events: tuple[Kind, ...]
    shell_tools: tuple[str, ...]
    write_tools: tuple[str, ...]
    read_tools: tuple[str, ...] = ()
    other_tools: tuple[str, ...] = ()  # For the layout `actions`, which cannot say "all tools".
    # Claude Code's name for each other tool that it has too: Grep, Glob, WebFetch, WebSearch or Agent.
    claude_names: dict[str, str] = {}
    # If the usual events name no MCP server: the events that are sent for an MCP call as well, and do.
    mcp_events: dict[Kind, str] = {}
    # What it accepts in a reply besides a denial and text for the model, in Claude Code's terms:
    #   updatedInput   other arguments for the tool, without being told "allow"
    #   ask            asking the user about the call
    #   continue       ending the turn
    #   systemMessage  text for the user
    #   block          rejecting a prompt
    takes: tuple[Literal["updatedInput", "ask", "continue", "systemMessage", "block"], ...] = ()
    # How the host names an MCP tool. Empty if the name does not contain our name for the server.
    mcp_tool: str = "mcp__{server}__{tool}"
    # The events at which the host reads our reply only from stderr, after exit status 2.
    stderr_events: tuple[Kind, ...] = ()
    # The id of the host whose hooks this one runs.
    uses_hooks_of: str = ""
    # Lower-case text in the path of this host's transcripts, which tells it apart from that other host.
    transcript_marker: str = ""
    # For a host that writes its transcript late: a payload field whose value then appears in the transcript.
    flush_marker_field: str = ""
    # Other hosts' settings files, whose hooks it runs as well as its own.
    also_runs: tuple[str, ...] = ()
    # A key that only its payloads have, by which our entries in those other files recognise it.
    payload_key: str = ""
    # Files beside `path` that have the events as top-level keys. The first that exists hides those in `path`.
    overridden_by: tuple[str, ...] = ()
    # A file of the same form that the host reads in place of `path`, where it exists.
    replaced_by: str = ""
    # The template of one hook in the host's settings. It may contain `{event}`, and one of the forms of our
    # command that hook_protocol/launcher.py lists, such as `{sh}`.
    entry: dict[str, str | int | dict[str, str]] = {}
    # The entry's key for its time limit, empty if it has none, and that limit's units in a second.
    timeout_key: str = "timeout"
    timeout_scale: int = 1
    # The most seconds that a hook can be given, if there is a limit.
    longest_timeout: int = 0
    # Whether a host may append the payload to these entries' commands as a here-document, as Cursor does.
    payload_follows_command: bool = False
    # The entry's key for its event, in the layout `list`.
    event_key: str = "event"
    # The key for the tools that a hook applies to, and a prefix that marks its value as a regular expression.
    matcher_key: str = "matcher"
    matcher_prefix: str = ""
    # Top-level keys that the settings file needs.
    defaults: dict[str, int | str] = {}
    # If the host starts hooks outside the project's root: a variable that holds it, or sh that changes to it.
    root_variable: str = ""
    cd_to_root: str = ""
    # The shim's file in `shared/`, such as `pi.js`. A project commits only its loader, `pi-loader.js`.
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
    def files(self) -> list[str]:
        """The files from which the host reads the hooks that we write."""
        return [path for path in (self.path, self.replaced_by, *self.override_files) if path]

    @property
    def tools(self) -> tuple[str, ...]:
        return self.shell_tools + self.write_tools + self.read_tools + self.other_tools
