"""Merging the config's `[inherited.<name>]` tables, which are copies of the extended setups' settings.

They are in the config itself so that the gate, the hooks and `sync` all get a policy from one file, in any
commit. The project's own entry wins, except over a denial or a blocking check. Those go only by `skip`.
"""

from collections.abc import Container, Iterator
from typing import Any

from everyagent.config import requires
from everyagent.config.gate import CHECKS, Gate
from everyagent.config.permissions import DECISIONS
from everyagent.config.schema import HostOptions, Permissions, item_name
from everyagent.formats.structured import Table
from everyagent.project import CONFIG
from everyagent.support.record import Record, convert

KEY = "inherited"
# The keys that another setup hands down. The rest, such as `hosts`, is each project's own choice.
HANDED_DOWN = ("requires", "mcp", "hooks", "permissions", "host", "gate")
# In a blocking check, a project may add to these lists. `accept` shows as a departure.
_OPEN_LISTS = ("files", "names", "block", "accept")


class _Shape(Record, frozen=True, forbid_unknown_fields=False):
    """What merging relies on. The merged config is checked in full afterwards."""

    skip: tuple[str, ...] = ()
    mcp: dict[str, dict[str, Any]] = {}
    hooks: dict[str, dict[str, Any]] = {}
    permissions: Permissions = Permissions()
    host: dict[str, HostOptions] = {}
    gate: Gate = Gate()


def layers(table: Table) -> dict[str, Table]:
    """Returns each extended setup's settings by its name. A later one wins over an earlier one."""
    return convert(table.get(KEY, {}), dict[str, Table], f"{CONFIG}: [{KEY}]")


def merged(table: Table) -> Table:
    """Returns the config with all that it inherits."""
    if KEY not in table:
        return table
    found = layers(table)
    for name, layer in found.items():
        requires.check(layer.get("requires"), f"The extended setup {name!r}")
        convert(layer, _Shape, f"{CONFIG}: [{KEY}.{name}]")
    skip = convert(table, _Shape, CONFIG).skip
    base: Table = {}
    for layer in found.values():
        base = _over(layer, _without(base, skip))
    return _over(table, _without(base, skip))


def items_in(layer: Table) -> dict[str, Any]:
    """Returns each server, hook, permission and check, by the name that `skip` takes."""
    gate = layer.get("gate", {})
    checks = {name: gate[name] for name in CHECKS if name in gate}
    tables = [(key, layer.get(key, {})) for key in ("mcp", "hooks")]
    tables += [("gate", checks), ("gate", gate.get("commands", {})), ("gate", gate.get("formatters", {}))]
    items = {item_name(feature, name): value for feature, table in tables for name, value in table.items()}
    for owner in (layer, *layer.get("host", {}).values()):
        for decision, rules in owner.get("permissions", {}).items():
            items |= {_rule_item(decision, rule): rule for rule in rules}
    return items


def origins(table: Table) -> dict[str, str]:
    """Returns the name of the setup that each inherited item in force comes from."""
    own, in_force = items_in(table), items_in(merged(table))
    return {
        item: name
        for name, layer in layers(table).items()
        for item in items_in(layer)
        if item in in_force and own.get(item) != in_force[item]
    }


def overruled(table: Table) -> Iterator[str]:
    """Yields the project's own checks that a blocking one of an extended setup overrules."""
    in_force = items_in(merged(table))
    for item, setting in items_in(table).items():
        if item.startswith("gate:") and not _is_part_of(_as_table(setting), _as_table(in_force[item])):
            yield item


def _is_part_of(own: Table, in_force: Table) -> bool:
    return all(key in _OPEN_LISTS or in_force.get(key) == value for key, value in own.items())


def _rule_item(decision: str, rule: str) -> str:
    return item_name("permissions", f"{decision} {rule}")


def _without(layer: Table, skip: Container[str]) -> Table:
    def kept(feature: str, table: Table) -> Table:
        return {name: value for name, value in table.items() if item_name(feature, name) not in skip}

    def with_kept_rules(owner: Table) -> Table:
        rules = owner.get("permissions", {})
        return owner | {
            "permissions": {
                decision: [rule for rule in listed if _rule_item(decision, rule) not in skip]
                for decision, listed in rules.items()
            }
        }

    gate = kept("gate", layer.get("gate", {}))
    return with_kept_rules(layer) | {
        "mcp": kept("mcp", layer.get("mcp", {})),
        "hooks": kept("hooks", layer.get("hooks", {})),
        "host": {host: with_kept_rules(options) for host, options in layer.get("host", {}).items()},
        "gate": gate | {key: kept("gate", gate.get(key, {})) for key in ("commands", "formatters")},
    }


def _over(own: Table, base: Table) -> Table:
    own_hosts = own.get("host", {})
    hosts = {
        host: own_hosts.get(host, {})
        | {"permissions": _rules(own_hosts.get(host, {}), options)}
        | {"skip": _joined(own_hosts.get(host, {}), options, "skip")}
        for host, options in base["host"].items()
    }
    return own | {
        "mcp": base["mcp"] | own.get("mcp", {}),
        "hooks": base["hooks"] | own.get("hooks", {}),
        "permissions": _rules(own, base),
        "host": own_hosts | hosts,
        "gate": _gate(own.get("gate", {}), base["gate"]),
    }


def _joined(own: Table, base: Table, key: str) -> list[str]:
    return list(dict.fromkeys([*base.get(key, ()), *own.get(key, ())]))


def _rules(own: Table, base: Table) -> Table:
    own_rules, base_rules = own.get("permissions", {}), base["permissions"]
    return {decision: _joined(own_rules, base_rules, decision) for decision in DECISIONS}


def _gate(own: Table, base: Table) -> Table:
    gate = base | own
    for name in base.keys() & own.keys() & {*CHECKS}:
        gate[name] = _check(own[name], base[name], Gate().table(name).mode)
    commands = base["commands"] | own.get("commands", {})
    for name in base["commands"].keys() & own.get("commands", {}).keys():
        if base["commands"][name].get("mode", "block") == "block":
            commands[name] = base["commands"][name]
    formatters = base["formatters"] | own.get("formatters", {})
    return gate | {"commands": commands, "formatters": formatters, "exclude": _joined(own, base, "exclude")}


def _check(own_setting: str | Table, base_setting: str | Table, default_mode: str) -> Table:
    own, base = _as_table(own_setting), {"mode": default_mode} | _as_table(base_setting)
    if base["mode"] in ("report", "off"):
        return base | own
    added: Table = {key: _joined(own, base, key) for key in _OPEN_LISTS if key in own}
    if own.get("mode") == "block":
        added["mode"] = "block"
    if "max_kb" in own.keys() & base.keys():
        added["max_kb"] = min(own["max_kb"], base["max_kb"])
    if "patterns" in own:
        added["patterns"] = own["patterns"] | base.get("patterns", {})
    return base | added


def _as_table(setting: str | Table) -> Table:
    return {"mode": setting} if isinstance(setting, str) else setting
