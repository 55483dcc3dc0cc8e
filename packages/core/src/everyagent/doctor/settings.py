"""The host as this user has it: its release, its settings, and the folder in which it is started."""

import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from everyagent.doctor.context import Setup, as_list, find_program, is_user_path, locate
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
        # The instructions then come through the host's own files, which every release reads.
        features = tuple(feature for feature in features if feature != "instructions")
    program = find_program(host)
    if not features or not program:
        return
    version = _installed_version(host, program)
    for feature in features:
        needed = host.doctor.min_versions[feature]
        if _version_order(version) < _version_order(needed):
            problem = f"Release {version} is too old for the project's {feature}."
            remedy = f"Upgrade {host.name} to {needed} or newer."
            yield Finding(problem, remedy, "host-too-old", features=(feature,))


def _installed_version(host: Host, program: str) -> str:
    output = b""
    with tempfile.TemporaryDirectory() as scratch:
        env = processes.environment([])
        if host.user and host.user.variable:  # Some hosts write to their folder even for `--version`.
            env = env | {host.user.variable: scratch}
        with suppress(process.CannotStart):
            done = process.run([program, "--version"], cwd=scratch, env=env, timeout=VERSION_TIMEOUT)
            if done.status is not None:
                output = done.stdout or done.stderr
    if match := re.search(rb"\d+\.\d+\.\d+", output):
        return match[0].decode()
    raise UserError(f"`{program} --version` gave no version.")


def _version_order(version: str) -> list[int]:
    return [int(part) for part in version.split(".")]


def wrong_values(setup: Setup, host: Host) -> Iterator[Finding]:
    for required in _required_settings(host):
        if not _matters(setup, host, required):
            continue
        path, value = setup.first_value(host, required.paths, required.key)
        is_right = required.is_default if value is None else _satisfies(value, required.value)
        if is_right:
            continue
        path = path or locate(host, required.paths[0])
        state = "not set" if value is None else json.dumps(value, default=str)
        is_signature = required.feature == "attribution"  # A signature on a commit loses nothing.
        yield Finding(
            f"`{'.'.join(required.key)}` is {state} in {path}, so {required.otherwise}.",
            f"Set it to {json.dumps(required.value)} there.",
            "signs-commits" if is_signature else "wrong-setting",
            path=path,
            features=(required.feature,),
            level="note" if is_signature else "problem",
        )


def _required_settings(host: Host) -> list[RequiredSetting]:
    """Adds the settings that turn off commit signatures, unless the `[doctor]` table lists them already."""
    listed = host.doctor.required_settings
    listed_keys = {required.key for required in listed}
    signatures = [
        RequiredSetting("attribution", (setting.path,), setting.key, setting.value, "it still signs commits")
        for setting in host.settings.get("attribution", ())
        if setting.key not in listed_keys
    ]
    return [*listed, *signatures]


def _matters(setup: Setup, host: Host, required: RequiredSetting) -> bool:
    if all(map(is_user_path, required.paths)) and not setup.runs_here(host):
        return False
    if required.feature != "attribution":
        return bool(setup.delivered(host, required.feature))
    return bool(setup.delivered(host, "gate")) and setup.config.gate.refuses_attribution_by(host.id)


def _satisfies(value: Any, required: Any) -> bool:
    """A table may have more keys than are required. `false` in its place switches all of them off."""
    if not isinstance(required, dict):
        return bool(value == required)
    if isinstance(value, dict):
        return required.items() <= value.items()
    return value is False


def replaced_by_project(setup: Setup, host: Host) -> Iterator[Finding]:
    if setup.delivered(host, "hooks"):  # Our session-start hook gives the model the user's own text.
        return
    for setting in host.doctor.replaced_user_settings:
        in_project = _key_or_file(setup, host, setting.path, setting.key)
        of_user = _key_or_file(setup, host, setting.user_path, setting.key)
        if in_project and of_user and any(item not in as_list(in_project) for item in as_list(of_user)):
            what = f"`{'.'.join(setting.key)}` in {setting.path}" if setting.key else setting.path
            problem = f"The project's {what} hides your own in {locate(host, setting.user_path)}."
            yield Finding(problem, setting.remedy, "user-setting-replaced", path=setting.path)


def _key_or_file(setup: Setup, host: Host, path: str, key: tuple[str, ...]) -> Any:
    return setup.value(host, path, key) if key else setup.data(host, path).strip()


def lost_in_subfolder(setup: Setup, host: Host) -> Iterator[Finding]:
    if setup.folder == ".":
        return
    root_only = list(host.doctor.root_only)
    if _reads_agents_md_only_in_root(setup, host):
        root_only.append("instructions")
    if features := setup.in_use(host, root_only):
        problem = f"Started in {setup.folder}, it goes without the root's: {', '.join(features)}."
        remedy = "Start it in the project's root."
        yield Finding(problem, remedy, "lost-in-subfolder", features=features, level="note")


def _reads_agents_md_only_in_root(setup: Setup, host: Host) -> bool:
    """Whether the team brings `AGENTS.md` to the host in a way of its own that fails in subfolders.

    That is a setting where we would add an import, or an import where we would add a copy.
    """
    spec = host.instructions
    if not spec:
        return False
    is_imported = any(INSTRUCTIONS in imported_files(setup.tree, path) for path in spec.own)
    if spec.unless:
        return not is_imported and bool(setup.value(host, spec.unless.path, spec.unless.key))
    return bool(spec.copy and is_imported and not setup.tree.read(spec.copy))
