"""Describing how a new version of the config protects less than the old one."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from msgspec.structs import asdict

from everyagent.config.gate import CHECKS, Attribution, Check, Gate

if TYPE_CHECKING:
    from everyagent.config.schema import Config, Feature

MODES = ("off", "report", "auto", "block")
EXCEPTIONS = ("exclude", "allow")  # The keys whose lists let more through as they grow.
ADDITIONS = ("files", "names", "block")  # The keys whose lists find more as they grow.
_PROTECTING_FEATURES: tuple[Feature, ...] = ("gate", "permissions", "hooks")


def of_gate(old: Gate, new: Gate) -> list[str]:
    """Returns a sentence for each change."""
    if old == new:
        return []
    accepted = sorted(_accepted(new) - _accepted(old))
    exceptions = [f'New exception: the secret "{value}" is accepted.' for value in accepted]
    changes = "; ".join(_gate_changes(old, new))
    if not changes:
        return exceptions
    return [*exceptions, f"This loosens the gate, for the commits after the one that has it: {changes}."]


def of_config(old: Config, new: Config) -> list[str]:
    """Returns a phrase for each change to the gate, the denials, or the features that enforce them."""
    changes = list(_gate_changes(old.gate, new.gate))
    changes += [f'the secret "{value}" is accepted' for value in _accepted(new.gate) - _accepted(old.gate)]
    changes += [f"`{name}` is switched off" for name in _PROTECTING_FEATURES if old.has(name) > new.has(name)]
    for host in old.hosts:
        if host not in new.hosts:
            changes.append(f"{host} is no longer among the hosts")
        lost = [name for name in _PROTECTING_FEATURES if old.has(name, host) > new.has(name, host)]
        changes += [f"`{name}` is switched off for {host}" for name in lost if new.has(name)]
        dropped = [rule for rule in old.denials(host) if rule not in new.denials(host)]
        changes += [f"`{rule.text}` is no longer denied" for rule in dropped if not rule.is_exception]
        added = [rule for rule in new.denials(host) if rule not in old.denials(host)]
        if old.denials(host):
            changes += [
                f"`{rule.text}` is a new exception to the denials" for rule in added if rule.is_exception
            ]
    return list(dict.fromkeys(changes))


def _accepted(gate: Gate) -> set[str]:
    return set(getattr(gate.secrets, "accept", ()))


def _gate_changes(old: Gate, new: Gate) -> Iterator[str]:
    yield from (f'"{pattern}" is excluded' for pattern in new.exclude if pattern not in old.exclude)
    for name in CHECKS:
        yield from _table_changes(name, old.table(name), new.table(name))
    for name, command in old.commands.items():
        if name in new.commands:
            yield from _table_changes(name, command, new.commands[name])
        elif command.mode != "off":
            yield f"the command `{name}` is gone"


def _table_changes(name: str, old: Check | Attribution, new: Check | Attribution) -> Iterator[str]:
    if MODES.index(new.mode) < MODES.index(old.mode):
        yield f'`{name}` goes from "{old.mode}" to "{new.mode}"'
    elif old.mode != "off":
        old_values = asdict(old)
        for key, value in asdict(new).items():
            if _is_looser(key, old_values[key], value):
                yield f"`{name}.{key}` goes from {_shown(old_values[key])} to {_shown(value)}"


def _is_looser(key: str, old: Any, new: Any) -> bool:
    if key in EXCEPTIONS:
        return not set(new) <= set(old)
    if key in ADDITIONS:
        return not set(old) <= set(new)
    if key == "max_tokens":
        return bool(old and not 0 < new <= old)
    if key == "patterns":
        return bool(new | old != new)
    return bool(new > old if key == "max_kb" else key == "run" and new != old)


def _shown(value: object) -> str:
    return repr(list(value) if isinstance(value, tuple | dict) else value)
