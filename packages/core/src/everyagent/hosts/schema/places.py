"""Where a host looks for each feature, and the dialect that it expects there."""

import re
from typing import Annotated, Any, Literal

from msgspec import Meta, field

from everyagent.support.record import Record

ToolName = Annotated[str, Meta(pattern=r"^([^{}]|\{(server|tool)\})*$")]
RuleForm = Annotated[str, Meta(pattern=r"^([^{}]|\{(server|tool|pattern|prefix)\})*$")]


class Setting(Record, frozen=True, kw_only=True):
    """Something small in a file of the user's: a default for a key, a list entry, or a marked block."""

    path: str
    how: Literal["default", "item", "block"] = "default"
    key: Annotated[tuple[str, ...], Meta(min_length=1)]  # for a block, its name
    value: Any


class Place(Record, frozen=True, kw_only=True):
    path: str  # `{name}` stands for the skill, rule, command or subagent
    # write: we may create it. existing: only if the file is there. read: adopted from, and enough if another
    # host needs it. overhear: the host sees it, but does not understand it well enough.
    use: Literal["write", "existing", "read", "overhear"] = "write"
    # Where in the file, if the file holds other things too. For servers in a list, see formats/named.py.
    key: tuple[str, ...] = ()
    needs: tuple[Setting, ...] = ()  # what makes the host read it
    breaks_on: str = ""  # text that makes the host drop the whole file
    outside_readers: str = ""  # who reads it besides hosts; the user's own file is then never moved away
    skipped_with: dict[str, Any] = {}  # front matter that makes this host skip a file that is for another
    active: str = ""  # a regular expression for syntax that only this host would act on

    def __post_init__(self) -> None:
        try:
            re.compile(self.active)
        except re.error as error:
            raise ValueError(f"`active` is no regular expression: {error}") from None

    def active_syntax_in(self, text: str) -> str:
        """Returns the first piece of the text that only this host would act on, or an empty string."""
        match = re.search(self.active, text) if self.active else None
        return match[0] if match else ""


class DocumentPlace(Place, frozen=True, kw_only=True):
    name: str = ""  # for a path without `{name}`: the name to adopt it under
    nested: bool = False  # a name may hold `/`
    carries: tuple[str, ...] = ()  # source keys that mean the same here
    carries_all: bool = False
    constants: dict[str, Any] = {}
    body_key: str = ""  # for a TOML file: the key that holds the text


class RulePlace(DocumentPlace, frozen=True, kw_only=True):
    globs_key: str = ""
    globs_as: Literal["list", "commas", "bare"] = "list"
    # The front matter that says when a rule applies; None where the host cannot load on demand.
    always: dict[str, Any] = {}
    always_by_default: bool = False  # a rule that does not say when it applies, always does
    scoped: dict[str, Any] = {}
    on_demand: dict[str, Any] | None = None
    # All rules in one file or key, or in a marked block; or only their scopes and paths in a marked block.
    gathers: Literal["", "texts", "block", "index"] = ""


class CommandPlace(DocumentPlace, frozen=True, kw_only=True):
    arguments: str = "$ARGUMENTS"  # empty where the host fills nothing in
    positional: bool = False  # fills in `$1`
    runs_shell: bool = False  # expands !`command`
    is_skill: bool = False


class AgentPlace(DocumentPlace, frozen=True, kw_only=True):
    # How tools are limited: a list of those granted, a table that denies the rest, or one read-only switch.
    limit: Literal["", "list", "commas", "deny", "switch"] = ""
    limit_key: str = "tools"
    read_only: Any = True  # the switch's value
    limit_holds: bool = True  # false where the host takes the limit, yet was seen to let the subagent past it
    tools: dict[
        str, tuple[str, ...]
    ] = {}  # our names for tools, and the host's; empty where they are the same
    tool_aliases: dict[str, str] = {}  # other names that the host accepts for one of its tools
    tool_groups: tuple[str, ...] = ()  # its own sets of tools, whose members are named like a server's tools
    other_tools: tuple[str, ...] = ()  # patterns for the rest, to deny
    mcp_tool: ToolName = ""  # the name of a server's tool, from `{server}` and `{tool}`


class Transport(Record, frozen=True):
    constants: dict[str, Any] = {}
    url_key: str = "url"


class ServerPlace(Place, frozen=True, kw_only=True):
    transports: dict[Literal["stdio", "http", "sse"], Transport] = {}
    keys: dict[str, str] = {}  # its names for `env`, `headers` and `cwd`; empty: unsupported
    command_holds_args: bool = False
    binding: tuple[str, ...] = ()  # its own keys without which a server would not work the same elsewhere
    variable: str = ""  # a reference to `NAME`
    with_default: str = ""  # the same, with a `DEFAULT`
    also_variable: tuple[str, ...] = ()  # other spellings that the host expands
    expands: tuple[str, ...] = ("command", "args", "env", "cwd", "url", "headers")
    inherits: bool = False  # the server gets the host's whole environment
    # Keys that pass variables by name: to the server, as a bearer token, as whole headers.
    forward_key: str = ""
    bearer_key: str = ""
    header_variables_key: str = ""


class PermissionPlace(Place, frozen=True, kw_only=True):
    # lists: a list of rules for each decision. table: a decision for each pattern, and the last match wins.
    # prefixes: a file of `prefix_rule` calls.
    shape: Literal["lists", "table", "prefixes"] = "lists"
    # The host's word for each decision that it has.
    decisions: dict[str, str] = field(
        default_factory=lambda: {word: word for word in ("allow", "ask", "deny")}
    )
    # By kind of rule: its text, from `{pattern}`, `{prefix}` or `{server}` and `{tool}`. Empty: as ours.
    forms: dict[str, RuleForm] = {}
    needs_each_list: bool = False  # also an empty one
    prefix_words: int = 99  # the most that a `{prefix}` may have
    tools: dict[str, str] = {}  # in a table: the key for each kind


class Instructions(Record, frozen=True):
    """How `AGENTS.md` reaches the host. With no `copy`, `mention` or `skill`, it reads the file itself."""

    own: tuple[str, ...] = ()  # its own instruction files, whose `@` imports it expands
    copy: str = ""  # where a copy goes, once one of `own` hides `AGENTS.md`
    mention: Setting | None = None
    skill: str = ""  # where it goes as a skill, for a host that loads nothing else
    unless: Setting | None = None  # a setting of the user's that makes the bridge needless
    hidden_by: tuple[str, ...] = ()  # files that it reads in place of `AGENTS.md`; the first wins
    merged_copy: str = ""  # the first of those, if only this host reads it; it then gets both texts there
    fallbacks: tuple[str, ...] = ()  # files that it reads only while there is no `AGENTS.md`
    follows_imports: bool = False  # it loads the files that `AGENTS.md` names with `@`
    repeats_links: bool = False  # it loads a file twice if a symlink leads to it
    # Other files that it reads as well: at the root, in subfolders, or both.
    overhears: dict[str, Literal["root", "nested", "both"]] = {}
    skips_same: bool = False  # it leaves out such a copy while it has the very same text
    nested: Literal["always", "at launch", "by setting", "never"] = "always"


class FeaturePlaces(Record, frozen=True, kw_only=True):
    """Where each feature goes, in order of preference: in a project, or at user level."""

    rules: tuple[RulePlace, ...] = ()
    skills: tuple[Place, ...] = ()
    commands: tuple[CommandPlace, ...] = ()
    agents: tuple[AgentPlace, ...] = ()
    mcp: tuple[ServerPlace, ...] = ()
    permissions: tuple[PermissionPlace, ...] = ()
