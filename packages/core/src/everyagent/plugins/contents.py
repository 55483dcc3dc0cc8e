"""The files and settings of a plugin: its manifests, and our hooks, skill and commands."""

import json
import os
import shlex
from collections.abc import Iterator
from functools import partial
from importlib.metadata import metadata
from pathlib import Path

from msgspec.structs import replace

from everyagent import bundled
from everyagent.hook_protocol import launcher, scripts
from everyagent.hook_protocol.event import TEAM_KINDS
from everyagent.hook_protocol.subscriptions import Subscriptions
from everyagent.hooks import clone_files
from everyagent.hosts.schema.hooks import Events
from everyagent.plugins import hermes, manifests, skill_and_commands
from everyagent.plugins.locations import HostPlugin
from everyagent.sync.features.hooks import plan as hooks_plan
from everyagent.sync.features.prompts import translate
from everyagent.sync.targets import File, Key, Target

LAUNCHER = "launcher.sh"


def targets(plugin: HostPlugin) -> Iterator[Target]:
    """Yields everything that should be on disk while the plugin is installed."""
    yield from map(plugin.target, plugin.descriptor.settings)
    if plugin.descriptor.manifests:
        yield from _manifests_skill_and_commands(plugin)
    if plugin.host.events and plugin.descriptor.hooks:
        yield from _hooks(plugin, replace(plugin.host.events, **plugin.user.events))


def _manifests_skill_and_commands(plugin: HostPlugin) -> Iterator[File]:
    release = metadata("everyagent")
    texts = manifests.render(plugin.host.id, plugin.descriptor, release["Version"], release["Summary"])
    for path, manifest in texts.items():
        yield File(manifest.encode(), path=plugin.locate(path))
    command = skill_and_commands.program_name(plugin.host.id)
    yield File(
        skill_and_commands.read(skill_and_commands.SKILL, command),
        path=plugin.locate(plugin.descriptor.skill),
    )
    if place := plugin.descriptor.commands:
        for text in skill_and_commands.commands(command, plugin.descriptor.prefix):
            path = plugin.locate(translate.path_in(place, text.name))
            yield File(
                translate.encode(translate.to_host(text, plugin.host.id, place), place, path), path=path
            )


def _hooks(plugin: HostPlugin, events: Events) -> Iterator[Target]:
    script = plugin.locate(LAUNCHER)
    text = scripts.plugin_launcher(plugin.host.id, events, clone_files.this_program())
    yield File(os.fsencode(text), path=script)
    launch_commands = partial(launcher.plugin_commands, script.replace(os.sep, "/"), plugin.host.id, events)
    # The plugin subscribes to every tool, since any project's deny rules and hooks may concern any of them.
    subscriptions = Subscriptions({kind: () for kind in events.names if kind not in TEAM_KINDS})
    if plugin.descriptor.script:
        yield from _script(plugin, events, subscriptions, launch_commands(launcher.ANY_EVENT))
    else:
        plugin_events = replace(
            events, path=plugin.locate(plugin.descriptor.hooks), entry=events.entry | plugin.descriptor.entry
        )
        yield from hooks_plan.settings(plugin_events, subscriptions, launch_commands)
    if notify := plugin.descriptor.notify:
        command = ["sh", script, plugin.host.id, "notify"]
        if os.name == "nt":
            command = ["git", "-c", f"alias.everyagent=!{shlex.join(command)}", "everyagent"]
        yield Key(notify.key, command, is_default=True, path=plugin.locate(notify.path))


def _script(
    plugin: HostPlugin, events: Events, subscriptions: Subscriptions, launch_commands: dict[str, str]
) -> Iterator[File]:
    """For a host whose plugin is a program: yields that, and the module that it imports to call our hooks."""
    path = plugin.locate(plugin.descriptor.hooks)
    commands = skill_and_commands.templates(skill_and_commands.program_name(plugin.host.id))
    settings = json.dumps(
        {"host": plugin.host.id, "launch": launch_commands["any_shell"], "commands": commands}
    )
    yield File(bundled.read(plugin.descriptor.script).replace("SETTINGS", settings).encode(), path=path)
    if events.shim:
        needed = Subscriptions(subscriptions.tools | {"here": (), "ask": ()})
        shim = scripts.shim(events, needed, launch_commands)
        yield File(f"{shim}\nexport {{ relay }};\n".encode(), path=plugin.locate("shim.js"))
    else:
        yield File(Path(hermes.__file__).read_bytes(), path=plugin.locate("hermes.py"))
    if plugin.descriptor.reexport_file:
        pointer = plugin.locate(plugin.descriptor.reexport_file)
        module = json.dumps(Path(os.path.relpath(path, os.path.dirname(pointer))).as_posix())
        yield File(f"export {{ default }} from {module};\n".encode(), path=pointer)
