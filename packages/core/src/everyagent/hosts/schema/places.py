"""Where a host looks for each feature, and the dialect that it expects there."""

import re
from typing import Annotated, Any, Literal

from msgspec import Meta, field

from everyagent.support.record import Record

ToolName = Annotated[str, Meta(pattern=r"^([^{}]|\{(server|tool)\})*$")]
RuleForm = Annotated[str, Meta(pattern=r"^([^{}]|\{(server|tool|pattern|prefix)\})*$")]


class Setting(Record, frozen=True, kw_only=True):
    """A small addition to a file of the user's: a default for a key, a list item, or a marked block."""

    path: str
    how: Literal["default", "item", "block"] = "default"
    # For a block, this is its name.
    key: Annotated[tuple[str, ...], Meta(min_length=1)]
    value: Any


class Place(Record, frozen=True, kw_only=True):
    """One file or folder in which a host looks for a feature."""

    # `{name}` stands for the name of the skill, rule, command or subagent.
    path: str
    # How we use the place:
    #   write     we may create files in it
    #   existing  we write to it only if the file exists already
    #   read      we adopt from it, and it serves this host if we write there for another
    #   overhear  the host loads what is there, but does not understand it well enough to be served by it
    use: Literal["write", "existing", "read", "overhear"] = "write"
    # Where in the file, if it holds other things too. For a list of servers, see formats/named_lists.py.
    key: tuple[str, ...] = ()
    # The settings without which the host does not read it.
    needs: tuple[Setting, ...] = ()
    # Text that makes the host ignore the whole file.
    breaks_on: str = ""
    # Who reads it besides hosts. If anyone does, it is written even where another place serves the host,
    # and the user's own file is never moved away.
    outside_readers: str = ""
    # Front matter that makes this host skip a file that is meant for another.
    skipped_with: dict[str, Any] = {}
    # A setting that makes this host skip the whole place, for when it has the same things from another.
    skipped_by: Setting | None = None
    # Whether the host also finds this place in a subfolder, when it works on files there.
    in_subfolders: bool = False
    # A regular expression for syntax that only this host would act on, such as running a command.
    active: str = ""

    def __post_init__(self) -> None:
        try:
            re.compile(self.active)
        except re.error as error:
            raise ValueError(f"`active` is not a regular expression: {error}") from None

    def active_syntax_in(self, text: str) -> str:
        """Returns the first piece of the text that only this host would act on, or an empty string."""
        match = re.search(self.active, text) if self.active else None
        return match[0] if match else ""


class PromptPlace(Place, frozen=True, kw_only=True):
    """A place for rules, commands or subagents."""

    # If the path has no `{name}`: the name under which the file is adopted.
    name: str = ""
    # Whether the host looks in subfolders, so that a name may contain `/`.
    nested: bool = False
    # The source's keys that mean the same here, and are copied.
    carries: tuple[str, ...] = ()
    # Whether the keys that we do not know are copied too.
    carries_all: bool = False
    # Keys that every file here must have.
    constants: dict[str, Any] = {}
    # For a TOML file: the key that holds the text.
    body_key: str = ""


class RulePlace(PromptPlace, frozen=True, kw_only=True):
    globs_key: str = ""
    globs_as: Literal["list", "commas", "bare"] = "list"
    # Where a glob without a `/`, such as `*.py`, matches. "unclear" is for readers that disagree.
    bare_glob: Literal["anywhere", "root", "unclear"] = "anywhere"
    # The front matter for a rule that always applies.
    always: dict[str, Any] = {}
    # Whether a rule that does not say when it applies always applies.
    always_by_default: bool = False
    # The front matter for a rule with globs.
    scoped: dict[str, Any] = {}
    # The front matter for a rule that the model loads when it needs it. None if the host cannot do that.
    on_demand: dict[str, Any] | None = None
    # The front matter for a rule that only the user can attach. None if the host has no such rules.
    manual: dict[str, Any] | None = None
    # Whether some readers load a rule that does not say when it applies only on request, and others always.
    unclear_default: bool = False
    # The most characters of a rule that the host reads. 0 for no limit.
    max_length: int = 0
    # For a host with no folder of rules:
    #   texts  all rules go into one file or key
    #   block  all rules go into a marked block
    #   index  a marked block lists when each rule applies, and its path
    gathers: Literal["", "texts", "block", "index"] = ""


class CommandPlace(PromptPlace, frozen=True, kw_only=True):
    # The placeholder for what the user typed. Empty if the host has none.
    arguments: str = "$ARGUMENTS"
    # Whether the host fills in `$1`, `$2` and so on.
    positional: bool = False
    # Whether it counts them from `$0`, and also takes `$ARGUMENTS[0]`.
    counts_from_zero: bool = False
    # Whether the host runs !`command` and inserts its output.
    runs_shell: bool = False
    # Whether the host takes commands in the form of skills.
    is_skill: bool = False


class AgentPlace(PromptPlace, frozen=True, kw_only=True):
    # Whether the host drops a subagent whose `name` has anything but lower-case letters, digits, `-` and `_`.
    name_is_slug: bool = False
    # How tools are limited: by a list of those granted (`list`, or `commas` for one string), by a table that
    # denies the others (`deny`), or by one read-only `switch`. Empty if the host has no limits.
    limit: Literal["", "list", "commas", "deny", "switch"] = ""
    limit_key: str = "tools"
    # The value of the switch that means read-only.
    read_only: Any = True
    # False if the host accepts a limit, but was seen to let the subagent exceed it.
    limit_holds: bool = True
    # The host's names for each of our tools. Empty if it uses the same names.
    tools: dict[str, tuple[str, ...]] = {}
    # Other names that the host accepts for its tools.
    tool_aliases: dict[str, str] = {}
    # The host's own sets of tools, whose members are named like the tools of an MCP server.
    tool_groups: tuple[str, ...] = ()
    # Patterns for all its other tools, so that they can be denied.
    other_tools: tuple[str, ...] = ()
    # How the host names an MCP tool, with `{server}` and `{tool}`.
    mcp_tool: ToolName = ""


class Transport(Record, frozen=True):
    constants: dict[str, Any] = {}
    url_key: str = "url"


# The keys of a server that only some hosts have. The last four are those of its `oauth`.
ServerOption = Literal[
    "tools", "disabled_tools", "timeout", "startup_timeout",
    "client_id", "client_secret", "scopes", "callback_port",
]  # fmt: skip


class ServerPlace(Place, frozen=True, kw_only=True):
    transports: dict[Literal["stdio", "http", "sse", "ws"], Transport] = {}
    # The host's names for `env`, `headers` and `cwd`. An empty name means that it has no such key.
    keys: dict[str, str] = {}
    # Whether `command` is a list of the program and its arguments.
    command_holds_args: bool = False
    # The host's own keys that tie a server to it, because the server would work differently without them.
    binding: tuple[str, ...] = ()
    # How the host refers to the variable `NAME`.
    variable: str = ""
    # The same, with a `DEFAULT` value.
    with_default: str = ""
    # Other forms that the host also takes for a variable.
    also_variable: tuple[str, ...] = ()
    expands: tuple[str, ...] = ("command", "args", "env", "cwd", "url", "headers", "oauth")
    # Whether a server gets the host's whole environment.
    inherits: bool = False
    # Keys that pass variables by name: to the server, as a bearer token, as whole headers.
    forward_key: str = ""
    bearer_key: str = ""
    header_variables_key: str = ""
    # How the host refers to the project's root, if it can.
    root: str = ""
    # A regular expression for the characters that it does not take in a server's name.
    rejects_in_name: str = ""
    # The host's key for each option that it has. With a dot, the key is inside a table.
    options: dict[ServerOption, str] = {}
    # Whether its time limits are in milliseconds, and not in seconds.
    milliseconds: bool = False
    # Whether it takes the scopes as one string, and not as a list.
    joins_scopes: bool = False
    # A key that must be true for it to use an OAuth client.
    oauth_switch: str = ""


class PermissionPlace(Place, frozen=True, kw_only=True):
    # How the rules are written:
    #   lists     a list of rules for each decision
    #   table     a decision for each pattern; the last pattern that matches wins
    #   prefixes  a file of `prefix_rule` calls
    shape: Literal["lists", "table", "prefixes"] = "lists"
    # The host's word for each decision that it has.
    decisions: dict[str, str] = field(
        default_factory=lambda: {word: word for word in ("allow", "ask", "deny")}
    )
    # For each kind of rule, a template with `{pattern}`, `{prefix}`, or `{server}` and `{tool}`.
    # One without any is for the whole tool. `arguments` is for a program, `{prefix}`, and its `{pattern}`.
    # Empty if the host has Claude Code's syntax.
    forms: dict[str, RuleForm] = {}
    # Whether this is Claude Code's own, which has exceptions with `!` and rules about a tool's arguments.
    is_reference: bool = False
    # Whether a domain may be `*` or start with `*.`.
    has_subdomain_wildcard: bool = False
    # Whether the list for each decision must exist, even if it is empty.
    needs_each_list: bool = False
    # The most words that a `{prefix}` may have.
    prefix_words: int = 99
    # For the shape `table`: the key of the table for each kind of rule.
    tools: dict[str, str] = {}


class IgnoreFile(Record, frozen=True):
    """A file at the project's root, in the format of `.gitignore`."""

    path: str
    # How we use it:
    #   write   its lines are adopted as read denials, and it gets ours
    #   read    its lines are adopted
    #   search  it gets our read denials, but only keeps files out of the host's search and index
    use: Literal["write", "read", "search"] = "write"


class Instructions(Record, frozen=True):
    """How `AGENTS.md` reaches the host. With no `copy`, `mention` or `skill`, it reads the file itself."""

    # The host's own instruction files. It expands the `@` imports in them.
    own: tuple[str, ...] = ()
    # Where to put a copy of `AGENTS.md`, if one of those files makes the host ignore it.
    copy: str = ""
    # A setting or an import that makes the host read `AGENTS.md`.
    mention: Setting | None = None
    # Where to put the instructions as a skill, for a host that loads nothing but skills.
    skill: str = ""
    # Where to put a copy for those who read the host's files but not `AGENTS.md`. The host itself skips it.
    outside_copy: str = ""
    # A setting with which the user has already made the host read `AGENTS.md`.
    unless: Setting | None = None
    # Files that the host reads instead of `AGENTS.md`. It takes the first that exists.
    hidden_by: tuple[str, ...] = ()
    # The first of those, if no other host reads it. Both texts are then put there.
    merged_copy: str = ""
    # Files that the host reads only if there is no `AGENTS.md`.
    fallbacks: tuple[str, ...] = ()
    # Whether it loads the files that `AGENTS.md` names with `@`.
    follows_imports: bool = False
    # Whether it loads a file twice if a symlink also leads to it.
    repeats_links: bool = False
    # Other files that it reads as well: at the root, in subfolders, or both.
    overhears: dict[str, Literal["root", "nested", "both"]] = {}
    # Whether it skips such a file if that has exactly the same text as `AGENTS.md`.
    skips_same: bool = False
    # When the host reads an `AGENTS.md` in a subfolder.
    nested: Literal["always", "at launch", "by setting", "never"] = "always"


class FeaturePlaces(Record, frozen=True, kw_only=True):
    """Where each feature goes, in order of preference: in a project, or at user level."""

    rules: tuple[RulePlace, ...] = ()
    skills: tuple[Place, ...] = ()
    commands: tuple[CommandPlace, ...] = ()
    agents: tuple[AgentPlace, ...] = ()
    mcp: tuple[ServerPlace, ...] = ()
    permissions: tuple[PermissionPlace, ...] = ()
