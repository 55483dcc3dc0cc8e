"""Which settings a change is checked by. It cannot loosen them for itself: the stricter version applies."""

from contextlib import suppress
from functools import cache, reduce
from typing import Any, Self

from msgspec.structs import asdict, replace

from everyagent import project
from everyagent.config.gate import CHECKS, Attribution, Check, Command, Gate
from everyagent.formats import structured
from everyagent.gate import loosening
from everyagent.support import files, git
from everyagent.support.errors import UserError
from everyagent.support.finding import Finding
from everyagent.support.record import Record, convert

OFF = replace(Gate(), **dict.fromkeys(CHECKS, "off"))


class Policy(Record, frozen=True):
    gate: Gate  # OFF if no version of the config has the gate.
    notes: list[Finding]  # How the change loosens the settings. These do not block.


class Configs:
    """Reads the versions of a project's config from git, for a `with` block."""

    def __init__(self, root: str) -> None:
        self._blobs = git.Blobs(root)
        self._path = project.from_top(root, project.CONFIG)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._blobs.close()

    def at(self, revision: str) -> Gate | None:
        """Returns the settings in a commit, or for "" in the index."""
        return parse(self.text(revision))

    def text(self, revision: str) -> bytes:
        found = self._blobs.read(f"{revision}:{self._path}", files.MAX_BYTES)
        return found[1] if found else b""


def for_commit(root: str, paths: list[str]) -> Policy:
    """Returns the policy for staged changes to `paths`."""
    with Configs(root) as configs:
        committed_text = configs.text("HEAD")
        committed = parse(committed_text)
        staged = configs.at("") if project.CONFIG in paths else committed
    # Nearly every commit leaves the config alone, and need not wait for the rest of it to be validated.
    if committed and staged == committed and project.read(root, project.CONFIG) == committed_text:
        return Policy(committed, [])
    policy = _between(committed, staged, _on_disk(root))
    if paths == [project.CONFIG]:  # A command that fails must not block its own repair.
        return replace(policy, gate=replace(policy.gate, commands=(staged or OFF).commands))
    return policy


def for_range(root: str, base: str, tip: str) -> Policy:
    with Configs(root) as configs:
        return _between(configs.at(base), configs.at(tip), _on_disk(root))


def for_files(root: str) -> Policy:
    """Returns the policy for looking through the files on disk, where a config may be tried out."""
    with Configs(root) as configs:
        return Policy(_on_disk(root) or configs.at("") or OFF, [])


@cache
def parse(config: bytes) -> Gate | None:
    """Returns None for a config that is missing or broken. Only the gate's part has to be valid."""
    with suppress(UserError, TypeError):
        if config:
            table = structured.read(config, project.CONFIG)
            is_off = "gate" in table.get("without", ())
            return OFF if is_off else convert(_gate_table(table), Gate, project.CONFIG)
    return None


def _gate_table(table: dict[str, Any]) -> Any:
    if "inherited" in table:
        from everyagent.config import inherited  # It loads the whole config's schema.

        table = inherited.merged(table)
    return table.get("gate", {})


def is_on(gate: Gate | None) -> bool:
    return gate not in (None, OFF)


def strictest(*versions: Gate | None) -> Gate:
    """Takes the versions of the settings, oldest first."""
    return reduce(_stricter, [gate for gate in versions if gate] or [OFF])


def _on_disk(root: str) -> Gate | None:
    """A sparse checkout may not have the config. A broken one raises UserError."""
    from everyagent.config.load import load

    if not project.is_set_up(root):
        return None
    config = load(root)
    return config.gate if config.has("gate") else OFF


def _between(old: Gate | None, new: Gate | None, on_disk: Gate | None) -> Policy:
    changes = loosening.of_gate(old, new or OFF) if old else []
    if on_disk and (before := new or old):
        changes += loosening.of_gate(before, on_disk)
    notes = [Finding("policy", "report", change, project.CONFIG) for change in dict.fromkeys(changes)]
    return Policy(strictest(old, new, on_disk), notes)


def _stricter(old: Gate, new: Gate) -> Gate:
    if old == new or OFF in (old, new):
        return new if old == OFF else old
    commands = dict(new.commands)
    for name, command in old.commands.items():
        if name in commands and _is_same_run(command, commands[name]):
            commands[name] = _stricter_table(command, commands[name])
        else:
            commands[f"{name} (as committed)" if name in commands else name] = command
    return Gate(
        exclude=tuple(pattern for pattern in new.exclude if pattern in old.exclude),
        formatters=new.formatters,
        commands=commands,
        **{name: _stricter_table(old.table(name), new.table(name)) for name in CHECKS},
    )


def _is_same_run(old: Command, new: Command) -> bool:
    return (old.run, old.files) == (new.run, new.files)


def _stricter_table[T: Check | Attribution](old: T, new: T) -> Any:
    if old.mode != new.mode:
        return max(old, new, key=lambda table: loosening.MODES.index(table.mode))
    old_values = asdict(old)
    return replace(
        new, **{key: _stricter_value(key, old_values[key], value) for key, value in asdict(new).items()}
    )


def _stricter_value(key: str, old: Any, new: Any) -> Any:
    if key in loosening.EXCEPTIONS:
        return tuple(item for item in new if item in old)
    if key in (*loosening.ADDITIONS, "accept"):  # Accepting one finding takes effect at once.
        return tuple(dict.fromkeys(old + new))
    if key == "patterns":
        return new | old
    return min(old, new) if key == "max_kb" else new
