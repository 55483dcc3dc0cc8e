"""Which events and tool calls a host must send to us. Each one costs time, so we ask for few."""

from collections.abc import Collection

from everyagent.config import permissions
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
        subscriptions = _add(subscriptions, "pre-tool", _tools_for_denial(events, rule), _denial_words(rule))
    for hook in config.hooks_of(host_id).values():
        if hook.event not in events.names:
            continue
        if hook.event in _TOOL_EVENTS:
            tools = _tools_for_matcher(events, hook.matcher)
            words = [f'"{tool}"' for tool in tools] or [""]  # Every payload contains the empty word.
            subscriptions = _add(subscriptions, hook.event, tools, words)
        else:
            subscriptions = _add(subscriptions, hook.event, _ALL_TOOLS, [])
    return subscriptions


def _add(old: Subscriptions, kind: str, tools: tuple[str, ...], words: list[str]) -> Subscriptions:
    if tools == _ALL_TOOLS or old.tools.get(kind) == _ALL_TOOLS:
        merged: tuple[str, ...] = _ALL_TOOLS
    else:
        merged = tuple(dict.fromkeys(old.tools.get(kind, ()) + tools))
    return Subscriptions(old.tools | {kind: merged}, old.trigger_words | {(kind, word) for word in words})


def _tools_for_denial(events: Events, rule: Rule) -> tuple[str, ...]:
    """A shell command can read and write files too, so the shell tools are always among them."""
    if rule.kind == "mcp":
        return _ALL_TOOLS
    file_tools = {"read": events.read_tools, "write": events.write_tools}
    return events.shell_tools + file_tools.get(rule.kind, ())


def _tools_for_matcher(events: Events, matcher: str) -> tuple[str, ...]:
    """Translates a matcher such as `Edit|Write`. For any other regular expression we need all tools."""
    host_tools = {"Bash": events.shell_tools, "Read": events.read_tools}
    host_tools |= dict.fromkeys(("Write", "Edit", "MultiEdit", "NotebookEdit"), events.write_tools)
    names = matcher.split("|")
    if not all(name in host_tools for name in names):
        return _ALL_TOOLS
    return tuple(tool for name in names for tool in host_tools[name])


def _denial_words(rule: Rule) -> list[str]:
    word = permissions.trigger_word(rule)
    if rule.kind == "command" and word.isalpha() and len(word) < 5:
        # A short name such as `rm` is also part of words that every payload has, so it must end there.
        return [f"{word} ", f'{word}"', f"{word}\\"]
    return [word]
