"""The config as a whole."""

from typing import Annotated, Any, Literal, get_args

from msgspec import Meta

from everyagent.config import permissions
from everyagent.config.docs import Docs
from everyagent.config.gate import Gate
from everyagent.config.hooks import Hook
from everyagent.config.loop import LoopOptions
from everyagent.config.packs import ListedPack
from everyagent.config.permissions import Rule
from everyagent.config.servers import Server
from everyagent.support import globs
from everyagent.support.record import Record

VERSION = 1

Feature = Literal[
    "instructions",
    "rules",
    "skills",
    "commands",
    "agents",
    "mcp",
    "permissions",
    "hooks",
    "gate",
    "handoff",
    "docs",
]
FEATURES: tuple[Feature, ...] = get_args(Feature)
# One piece of a feature, by the name that `status --inventory` shows.
Item = Annotated[str, Meta(pattern="^(rules|skills|commands|agents|mcp|permissions|hooks):.")]
InheritedItem = Annotated[
    str, Meta(pattern="^(rules|skills|commands|agents|docs|scripts|mcp|permissions|hooks|gate):.")
]


def item_name(feature: str, name: str) -> str:
    return f"{feature}:{name}"


class Permissions(Record, frozen=True):
    """Rules such as `Bash(git push *)`, `Read(./.env)`, `Edit(dist/**)` and `mcp__tracker__delete`."""

    allow: Annotated[tuple[str, ...], Meta(description="Runs without asking the user.")] = ()
    ask: Annotated[tuple[str, ...], Meta(description="The user is asked first.")] = ()
    deny: Annotated[tuple[str, ...], Meta(description="Refused. The strictest rule that matches wins.")] = ()

    def __post_init__(self) -> None:
        for text in (*self.allow, *self.ask, *self.deny):
            if not permissions.parse(text):
                raise ValueError(f"{text!r} is not a rule; write {permissions.FORMS}")


class HostOptions(Record, frozen=True):
    """Options for one host."""

    without: Annotated[tuple[Feature, ...], Meta(description="Features that this host does not get.")] = ()
    skip: Annotated[
        tuple[Item, ...], Meta(description="Items that this host does not get, such as `mcp:tracker`.")
    ] = ()
    permissions: Permissions = Permissions()
    ignore_tool_limits: Annotated[
        bool, Meta(description="Send it subagents even if it would let them use more tools than they list.")
    ] = False


class Config(Record, frozen=True):
    """`.everyagent/config.toml`."""

    version: Annotated[int, Meta(ge=1, description="The version of this file's format.")] = VERSION
    hosts: Annotated[tuple[str, ...], Meta(description="The hosts that the team uses.")] = ()
    without: Annotated[tuple[Feature, ...], Meta(description="Features that are switched off.")] = ()
    exclude: Annotated[
        tuple[str, ...], Meta(description="Globs of folders whose instruction files are not this project's.")
    ] = ()
    unshared: Annotated[
        tuple[Item, ...],
        Meta(description="Items that stay with the host that has them, such as `skills:deploy`."),
    ] = ()
    links: Annotated[
        bool, Meta(description="Skills reach hosts by symlink, where the host follows one, and not by copy.")
    ] = False
    requires: Annotated[str, Meta(description="The oldest everyagent that this setup works with.")] = ""
    extends: Annotated[
        tuple[Annotated[str, Meta(pattern=r"^[^\x00-\x1f]+$")], ...],
        Meta(description="Setups to take from other repositories, as `URL#REF:FOLDER` or a path."),
    ] = ()
    skip: Annotated[
        tuple[InheritedItem, ...], Meta(description="Inherited items to switch off, such as `skills:deploy`.")
    ] = ()
    inherited: Annotated[
        dict[str, dict[str, Any]],
        Meta(description="Copies of the extended setups' settings. Do not edit them."),
    ] = {}
    packs: dict[str, ListedPack] = {}
    host: dict[str, HostOptions] = {}
    mcp: dict[str, Server] = {}
    permissions: Permissions = Permissions()
    hooks: dict[str, Hook] = {}
    gate: Gate = Gate()
    loop: LoopOptions = LoopOptions()
    docs: Docs = Docs()

    def has(self, feature: Feature, host_id: str | None = None) -> bool:
        """Whether the feature is switched on, for the project or for one host."""
        options = self.host.get(host_id or "")
        return feature not in self.without and not (options and feature in options.without)

    def excludes(self, path: str) -> bool:
        return globs.matcher(self.exclude)(path)

    def hosts_that_skip(self, item: str) -> tuple[str, ...]:
        return tuple(host_id for host_id, options in self.host.items() if item in options.skip)

    def hooks_of(self, host_id: str) -> dict[str, Hook]:
        return {
            name: hook
            for name, hook in self.hooks.items()
            if (not hook.hosts or host_id in hook.hosts)
            and host_id not in self.hosts_that_skip(item_name("hooks", name))
        }

    def denials(self, host_id: str) -> list[Rule]:
        """Returns the `deny` rules that apply to a host."""
        if not self.has("permissions", host_id):
            return []
        options = self.host.get(host_id, HostOptions())
        rules = _rules(self.permissions, "deny") + _rules(options.permissions, "deny")
        return [rule for rule in rules if item_name("permissions", f"deny {rule.text}") not in options.skip]

    def permission_rules(self) -> dict[tuple[str, Rule], tuple[str, ...]]:
        """Maps each decision and rule to the hosts that it is for, or to an empty tuple for all hosts.

        `allow` rules come first, then `ask`, then `deny`.
        """
        found: dict[tuple[str, Rule], tuple[str, ...]] = {}
        for decision in permissions.DECISIONS:
            for host_id, options in sorted(self.host.items()):
                for rule in _rules(options.permissions, decision):
                    found[decision, rule] = (*found.get((decision, rule), ()), host_id)
            found |= {(decision, rule): () for rule in _rules(self.permissions, decision)}
        return found


def _rules(table: Permissions, decision: str) -> list[Rule]:
    return [rule for text in getattr(table, decision) if (rule := permissions.parse(text))]
