"""One event and one reply, the same for every host. They are namespaces because those cost no import."""

from types import SimpleNamespace

KINDS = ("session-start", "prompt", "pre-tool", "post-tool", "compact", "interrupt", "stop")


class Facts(SimpleNamespace):
    """A descriptor's `[events]` table, with the host's id and the features that the config leaves on."""

    id: str
    features: list[str]
    dialect: str
    names: dict[str, str]
    context_events: list[str]
    shell_tools: list[str]
    write_tools: list[str]
    read_tools: list[str]
    mcp_tool: str
    stderr_events: list[str]
    writes_late: bool
    skips_git_hooks: bool
    needs_sources_from_hook: bool
    path: str
    also_runs: list[str]
    borrowers_tools: list[str]  # those of hosts that run this one's hooks as well as their own
    borrowers: dict[str, str]  # by their signs, the hosts that have no hooks of their own
    flush_marker_field: str
    # From the config, which is a person's own or a project's.
    is_personal: bool
    own_hooks: dict[str, dict[str, str]]
    denials: list[str]
    servers: list[str]
    document_folders: list[str]
    has_our_server: bool
    scopes_rules: bool  # our hook does, for want of the host


class Event(SimpleNamespace):
    kind: str
    host: Facts
    root: str
    cwd: str
    session: str = ""
    # The subagent at work, where it shares its parent's session.
    agent: str = ""
    transcript: str = ""
    # Text that the transcript holds once it has caught up with this event.
    flushed_mark: str = ""
    # Why a session starts, where the host says so: `resume`, `compact`.
    source: str = ""
    # The user's prompt, or the agent's last message.
    text: str = ""
    tool: str = ""
    # The tool's arguments and its result, as the host gave them.
    arguments: object = None
    result: object = None
    # What a shell tool runs, and the real paths that a write tool changes.
    commands: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()


class Reply(SimpleNamespace):
    """There is no way to say "allow": a host may take that for the user's permission."""

    # Why the tool must not run.
    deny: str = ""
    # Text for the model. At `stop`, it holds the turn open.
    say: str = ""
    # A shell command to run in place of the agent's.
    command: str = ""
