"""Which events and tool calls a host must send to us. Each one costs time, so we ask for few."""

from collections.abc import Collection

from msgspec.structs import replace

from everyagent.config import matchers, permissions
from everyagent.config.permissions import Rule
from everyagent.config.schema import FEATURES, Config
from everyagent.hook_protocol import precheck
from everyagent.hosts.schema.hooks import Events
from everyagent.support.record import Record

_TOOL_EVENTS = ("pre-tool", "post-tool")
_ALL_TOOLS = ()
# The events that only some features need. `hooks/handlers/__init__.py` has their handlers.
_MORE_EVENTS = {
    "gate": ("prompt", "stop"),
    "permissions": ("prompt", "stop"),  # As for the gate, these notice an agent that loosens the config.
    "handoff": ("compact", "interrupt", "stop"),
    "docs": ("compact", "stop"),
}


class Subscriptions(Record, frozen=True):
    # For each event that we want, the host's names of the tools that we want it for. Empty means all tools.
    tools: dict[str, tuple[str, ...]]
    # Pairs of an event and a word. The launcher starts Python if that event's payload contains the word.
    trigger_words: frozenset[tuple[str, str]] = frozenset()
    # For each event at which the team has hooks, the most seconds that one of them may take.
    timeouts: dict[str, float] = {}


def for_features(events: Events, features: Collection[str]) -> Subscriptions:
    """Returns the events that these features have a handler for.

    Generated files are always protected, so every project needs the calls of write tools.
    """
    kinds = {"session-start", *_TOOL_EVENTS}
    kinds.update(kind for feature in features for kind in _MORE_EVENTS.get(feature, ()))
    if "post-tool" not in events.context_events:
        kinds.update(events.context_events)  # What we have to say after a write waits for one of these.
    watches_shell = "gate" in features or "docs" in features
    shell_tools = events.shell_tools if watches_shell else ()
    tools = {"pre-tool": shell_tools + events.write_tools, "post-tool": events.write_tools}
    return Subscriptions({kind: tools.get(kind, _ALL_TOOLS) for kind in events.names if kind in kinds})


def features_of(host_id: str, config: Config) -> list[str]:
    """Returns the features that are on for the host. Permissions count only if there is a denial."""
    features = [feature for feature in FEATURES if config.has(feature, host_id)]
    return [feature for feature in features if feature != "permissions" or config.denials(host_id)]


def trigger_words(host_id: str, events: Events, config: Config) -> set[tuple[str, str]]:
    """Returns the words, each with its event, for which the launcher must start Python in this host."""
    words = {(kind, f'"{tool}"') for kind in _TOOL_EVENTS for tool in events.write_tools}
    if events.skips_git_hooks:
        words |= {("pre-tool", word) for word in precheck.SCRIPT_WORDS}
    return words | for_config(host_id, events, config, Subscriptions({})).trigger_words


def for_config(host_id: str, events: Events, config: Config, base: Subscriptions) -> Subscriptions:
    """Returns `base` together with what the config's denials and the team's own hooks need."""
    subscriptions = base
    for rule in config.denials(host_id):
        if can_enforce(events, rule):
            tools, words = _tools_for_denial(events, rule), _denial_words(events, rule)
            subscriptions = _add(subscriptions, "pre-tool", tools, words)
    for hook in config.hooks_of(host_id).values():
        if hook.event not in events.names:
            continue
        if hook.event in _TOOL_EVENTS:
            tools = _tools_for_matcher(events, hook.matcher)
            words = [f'"{tool}"' for tool in tools] or [""]  # Every payload contains the empty word.
            subscriptions = _add(subscriptions, hook.event, tools, words)
        else:
            subscriptions = _add(subscriptions, hook.event, _ALL_TOOLS, [])
        seconds = max(hook.seconds, subscriptions.timeouts.get(hook.event, 0))
        subscriptions = replace(subscriptions, timeouts=subscriptions.timeouts | {hook.event: seconds})
    return subscriptions


def can_enforce(events: Events, rule: Rule) -> bool:
    """Whether the host's hooks show us the calls that the rule is about."""
    if rule.kind in ("fetch", "search"):
        return bool(_tools_named(events, permissions.TOOLS[rule.kind]))
    return bool(events.mcp_tool) if rule.kind == "mcp" else rule.kind != "parameter"


def _add(old: Subscriptions, kind: str, tools: tuple[str, ...], words: list[str]) -> Subscriptions:
    if tools == _ALL_TOOLS or old.tools.get(kind) == _ALL_TOOLS:
        merged: tuple[str, ...] = _ALL_TOOLS
    else:
        merged = tuple(dict.fromkeys(old.tools.get(kind, ()) + tools))
    trigger_words = old.trigger_words | {(kind, word) for word in words}
    return replace(old, tools=old.tools | {kind: merged}, trigger_words=trigger_words)


def _tools_named(events: Events, name: str) -> tuple[str, ...]:
    """Returns the host's tools that do what this tool of Claude Code does."""
    groups = {"Bash": events.shell_tools, "Read": events.read_tools}
    groups |= dict.fromkeys(("Write", "Edit", "MultiEdit", "NotebookEdit"), events.write_tools)
    return groups.get(name) or tuple(tool for tool, same in events.claude_names.items() if same == name)


def _tools_for_denial(events: Events, rule: Rule) -> tuple[str, ...]:
    if rule.kind == "mcp":
        return _ALL_TOOLS
    # A shell command can read and write files too, and a file that may not be read may not be edited.
    for_paths = {"read": ["Bash", "Read", "Edit", "Grep"], "write": ["Bash", "Edit"]}
    names = for_paths.get(rule.kind) or [permissions.TOOLS[rule.kind]]
    return tuple(tool for name in names for tool in _tools_named(events, name))


def _tools_for_matcher(events: Events, matcher: str) -> tuple[str, ...]:
    """Translates a matcher such as `Edit|Write`. For a regular expression we need all tools."""
    groups = [_tools_named(events, name) for name in matchers.names(matcher)]
    return tuple(tool for group in groups for tool in group) if all(groups) else _ALL_TOOLS


def _denial_words(events: Events, rule: Rule) -> list[str]:
    word = permissions.trigger_word(rule)
    if rule.kind == "command" and word.isalpha() and len(word) < 5:
        # A short name such as `rm` is also part of words that every payload has, so it must end there.
        return [f"{word}{end}" for end in " \"\\;&|)`'"]
    if rule.kind in ("command", "mcp"):
        return [word]
    # A name may differ in letter case, or be a symlink's. So every call of a tool that can read counts.
    tools = [f'"{tool}"' for tool in _tools_for_denial(events, rule) if tool not in events.shell_tools]
    if rule.kind not in permissions.PATH_KINDS:
        return tools
    readers = [f"{program} " for program in precheck.READERS] if rule.kind == "read" else []
    return [word, word.lower(), word.upper(), word.title(), *tools, *readers]
