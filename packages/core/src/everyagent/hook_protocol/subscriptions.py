"""Which events and tool calls a host must bring to us. Each one that it brings costs time."""

from everyagent.config import permissions
from everyagent.config.permissions import Rule
from everyagent.config.schema import Config
from everyagent.hosts.schema.hooks import Events
from everyagent.support.record import Record


class Subscriptions(Record, frozen=True):
    # The events to hear of, each with its tools; no tools stands for all.
    tools: dict[str, tuple[str, ...]]
    # Pairs of an event and a word that gets its payload past the launcher's coarse test.
    trigger_words: frozenset[tuple[str, str]] = frozenset()


def for_gate(events: Events) -> Subscriptions:
    tools = {"pre-tool": events.shell_tools + events.write_tools, "post-tool": events.write_tools}
    return Subscriptions({kind: tools.get(kind, ()) for kind in events.names})


def for_config(host_id: str, events: Events, config: Config, besides: Subscriptions) -> Subscriptions:
    """What the denials and the team's own hooks add."""
    named = {"Bash": events.shell_tools, "Read": events.read_tools}
    named |= dict.fromkeys(("Write", "Edit", "MultiEdit", "NotebookEdit"), events.write_tools)
    needs, alarms = list(besides.tools.items()), set(besides.trigger_words)
    for rule in config.denials(host_id):
        needs.append(
            ("pre-tool", () if rule.kind == "mcp" else named["Bash"] + named.get(rule.kind.title(), ()))
        )
        alarms |= {("pre-tool", word) for word in _alarms(rule)}
    for hook in (hook for hook in config.hooks_of(host_id).values() if hook.event in events.names):
        wanted = hook.matcher.split("|") if hook.event.endswith("-tool") else [""]
        native = tuple(tool for name in wanted for tool in named[name]) if {*wanted} <= named.keys() else ()
        needs.append((hook.event, native))
        alarms |= {(hook.event, f'"{tool}"') for tool in native} or {(hook.event, "")}
    tools: dict[str, tuple[str, ...]] = {}
    for kind, names in needs:
        tools[kind] = (
            (*dict.fromkeys(tools.get(kind, ()) + names),) if names and tools.get(kind, names) else ()
        )
    return Subscriptions(tools, frozenset(alarm for alarm in alarms if alarm[0].endswith("-tool")))


def _alarms(rule: Rule) -> list[str]:
    word = permissions.telltale(rule)
    # A short name such as `rm` is also part of words that every payload has.
    return (
        [word + end for end in ' "\\']
        if rule.kind == "command" and word.isalpha() and len(word) < 5
        else [word]
    )
