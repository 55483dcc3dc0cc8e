"""The event that a host sends and the reply that it gets, in a form that is the same for every host."""

from everyagent.support.light_record import LightRecord

# The events for which only a team's own hooks have a use.
TEAM_KINDS = ("subagent-stop", "notification", "session-end")
KINDS = ("session-start", "prompt", "pre-tool", "post-tool", "compact", "interrupt", "stop", *TEAM_KINDS)
STOPS = ("stop", "subagent-stop")  # Here a message makes the agent continue.
LOAD = "load"  # No event of a host: with it, a committed loader asks for the JavaScript plugin to import.


class HostSettings(LightRecord):
    """What a hook needs to know about its host and the config. `hooks/settings_cache.py` collects it."""

    id: str

    # From the descriptor's `[events]` table, whose keys `hosts/schema/hooks.py` explains.
    dialect: str
    names: dict[str, str]
    context_events: list[str]
    stderr_events: list[str]
    shell_tools: list[str]
    write_tools: list[str]
    read_tools: list[str]
    claude_names: dict[str, str]
    mcp_tool: str
    mcp_events: dict[str, str]
    takes: list[str]
    writes_late: bool
    skips_git_hooks: bool
    needs_sources_from_hook: bool
    path: str
    also_runs: list[str]
    flush_marker_field: str

    # The descriptor's `doctor.replaced_user_settings`.
    replaced_user_text: list[dict[str, str]] = []

    # From the other hosts' descriptors.
    # The tools of hosts that run this host's hooks as well as their own. Their own hooks handle those calls.
    other_hosts_tools: list[str] = []
    other_hosts_payload_keys: list[str] = []  # The same for any event: keys that only their payloads have.
    # The same for such hosts if the project has no hooks of theirs. These hooks then answer for them.
    hosts_by_payload_key: dict[str, str] = {}
    # The hosts that have no hooks of their own, by the text that identifies them in a transcript's path.
    hosts_by_transcript_marker: dict[str, str] = {}

    # From the config.
    is_personal: bool = False  # Whether it is the user's personal config, and not a project's.
    features: list[str] = []  # Those that are switched on and have something to do in a hook.
    team_hooks: dict[str, dict[str, object]] = {}
    denials: list[str] = []
    servers: list[str] = []
    document_folders: list[str] = []
    waits_for_first_document: bool = False
    has_our_server: bool = False
    gets_rules_by_hook: bool = False  # The host cannot limit a rule to some paths, so our hook does it.


class Event(LightRecord):
    kind: str
    host: HostSettings
    root: str
    cwd: str
    session: str = ""
    # The subagent that is working, in a host where it shares its parent's session.
    agent: str = ""
    # The path of the session's transcript.
    transcript: str = ""
    # Text that the transcript will contain once the host has written it up to this event.
    flush_marker: str = ""
    # Why the session starts, if the host says so. For example "resume" or "compact".
    source: str = ""
    # The user's prompt, or the agent's last message.
    text: str = ""
    tool: str = ""
    # The tool's arguments and its result, exactly as the host gave them.
    arguments: object = None
    result: object = None
    # The commands that a shell tool runs.
    commands: tuple[str, ...] = ()
    # The real paths of the files that a write tool changes.
    paths: tuple[str, ...] = ()
    # Everything that the host sent.
    payload: object = None


class Reply(LightRecord):
    """There is deliberately no way to say "allow": a host may take that as the user's permission."""

    # Why the tool must not run, or the prompt is rejected.
    deny: str = ""
    # Text for the model. At `stop`, it makes the agent continue instead of ending its turn.
    message: str = ""
    # The rest is only for a host whose descriptor says that it `takes` it.
    # The host's own arguments for the tool, to use instead of the agent's.
    arguments: dict[str, object] | None = None
    # Why the user must be asked about the call.
    ask: str = ""
    # Why the turn ends here.
    end_turn: str = ""
    # Text for the user.
    notice: str = ""

    def then(self, later: Reply) -> Reply:
        """Returns one reply that says what both do."""
        names = ("deny", "message", "ask", "end_turn", "notice")
        texts = {name: f"{getattr(self, name)}\n{getattr(later, name)}".strip("\n") for name in names}
        return Reply(**texts, arguments=later.arguments or self.arguments)
