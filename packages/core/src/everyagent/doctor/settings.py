"""The host as this user has it: its release, its settings, and where it is started."""

import json
import re
import tempfile
from collections.abc import Iterator
from typing import Any

from everyagent.doctor.context import Setup, is_on_this_machine, is_own, locate, program_of
from everyagent.doctor.finding import Finding
from everyagent.gate import processes
from everyagent.hosts.schema.doctor import RequiredSetting
from everyagent.hosts.schema.host import Host
from everyagent.support import process
from everyagent.support.errors import UserError
from everyagent.sync.features.instructions.source import imported_files
from everyagent.sync.paths import INSTRUCTIONS

VERSION_TIMEOUT = 30


def too_old(setup: Setup, host: Host) -> Iterator[Finding]:
    features = setup.in_use(host, host.doctor.min_versions)
    if host.instructions and any(setup.tree.read(path) for path in host.instructions.own):
        features = tuple(feature for feature in features if feature != "instructions")  # they are bridged
    if features and (program := program_of(host)):
        version = _version(host, program)
        for feature in features:
            if _numbers(version) < _numbers(first := host.doctor.min_versions[feature]):
                problem = f"Release {version} is too old for the project's {feature}."
                yield Finding(problem, f"Upgrade {host.name} to {first} or newer.", features=(feature,))


def unwanted(setup: Setup, host: Host) -> Iterator[Finding]:
    for want in (want for want in _wants(host) if _matters(setup, host, want)):
        path, value = setup.setting(host, want.paths, want.key)
        if want.is_default if value is None else _satisfies(value, want.value):
            continue
        key, path = ".".join(want.key), path or locate(host, next(iter(want.paths)))
        state = "not set" if value is None else json.dumps(value, default=str)
        problem = f"`{key}` is {state} in {path}, so {want.otherwise}."
        remedy = f"Set it to {json.dumps(want.value)} there."
        yield Finding(problem, remedy, path=path, features=(want.feature,))


def shadowed(setup: Setup, host: Host) -> Iterator[Finding]:
    if setup.delivered(host, "hooks"):  # Our hook gives the model the user's own text.
        return
    for shadow in host.doctor.replaced_user_settings:
        theirs, own = (
            setup.setting(host, [path], shadow.key)[1] if shadow.key else setup.data(host, path).strip()
            for path in (shadow.path, shadow.user_path)
        )
        if theirs and own and any(part not in _listed(theirs) for part in _listed(own)):
            what = f"`{'.'.join(shadow.key)}` in {shadow.path}" if shadow.key else shadow.path
            problem = f"The project's {what} hides your own in {locate(host, shadow.user_path)}."
            yield Finding(problem, shadow.remedy, path=shadow.path)


def lost_in_subfolder(setup: Setup, host: Host) -> Iterator[Finding]:
    lost = [*host.doctor.root_only, *["instructions"] * _has_bridge_only_at_root(setup, host)]
    if setup.folder != "." and (features := setup.in_use(host, lost)):
        problem = f"Started in {setup.folder}, it goes without the root's: {', '.join(features)}."
        yield Finding(problem, "Start it in the project's root.", features=features, level="note")


def _has_bridge_only_at_root(setup: Setup, host: Host) -> bool:
    """The user's own import in place of our copy, or their setting in place of our import."""
    if not (spec := host.instructions):
        return False
    imports = any(INSTRUCTIONS in imported_files(setup.tree, path) for path in spec.own)
    if spec.unless:
        return not imports and bool(setup.setting(host, [spec.unless.path], spec.unless.key)[1])
    return bool(spec.copy and imports and not setup.tree.read(spec.copy))


def _version(host: Host, program: str) -> str:
    with tempfile.TemporaryDirectory() as scratch:  # some hosts write to their folder even for this
        env = processes.environment([]) | (
            {host.user.variable: scratch} if host.user and host.user.variable else {}
        )
        try:
            done = process.run([program, "--version"], cwd=scratch, env=env, timeout=VERSION_TIMEOUT)
            said = b"" if done.status is None else done.stdout or done.stderr
        except process.CannotStart:
            said = b""
    if found := re.search(rb"\d+\.\d+\.\d+", said):
        return found[0].decode()
    raise UserError(f"`{program} --version` gave no version.")


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def _wants(host: Host) -> list[RequiredSetting]:
    """The settings that stop attribution are wanted too, unless the `[doctor]` table describes them."""
    explained = {want.key for want in host.doctor.required_settings}
    signatures = [
        RequiredSetting("attribution", (setting.path,), setting.key, setting.value, "it still signs commits")
        for setting in host.settings.get("attribution", ())
        if setting.key not in explained
    ]
    return [*host.doctor.required_settings, *signatures]


def _matters(setup: Setup, host: Host, want: RequiredSetting) -> bool:
    if all(map(is_own, want.paths)) and not is_on_this_machine(host):
        return False
    if want.feature != "attribution":
        return bool(setup.delivered(host, want.feature))
    return bool(setup.delivered(host, "gate")) and setup.config.gate.refuses_attribution_by(host.id)


def _satisfies(value: Any, wanted: Any) -> bool:
    """A table may have more keys; `false` in its place switches off all that it holds."""
    if isinstance(wanted, dict):
        return wanted.items() <= value.items() if isinstance(value, dict) else value is False
    return bool(value == wanted)


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
