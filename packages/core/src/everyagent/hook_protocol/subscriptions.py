"""Which events and tool calls a host must send to us. Each one costs time, so we ask for few."""

from everyagent.config import permissions
from everyagent.config.permissions import Rule
from everyagent.config.schema import Config
from everyagent.hosts.schema.hooks import Events
from everyagent.support.record import Record

_TOOL_EVENTS = ("pre-tool", "post-tool")
_ALL_TOOLS = ()


class Subscriptions(Record, frozen=True):
    # For each event that we want, the host's names of the tools that we want it for. Empty means all tools.
    tools: dict[str, tuple[str, ...]]
    # Pairs of an event and a word. The launcher starts Python if that event's payload contains the word.
    trigger_words: frozenset[tuple[str, str]] = frozenset()


def for_gate(events: Events) -> Subscriptions:
    """Returns what every project needs: all of the host's events, but only for shell and write tools."""
    tools = {"pre-tool": events.shell_tools + events.write_tools, "post-tool": events.write_tools}
    return Subscriptions({kind: tools.get(kind, _ALL_TOOLS) for kind in events.names})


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
