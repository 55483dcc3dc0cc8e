"""What a plugin is made of: its package's manifests, and what the core has for every host."""

import json
import os
import shlex
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from everyagent import bundled
from everyagent.gate.git_hooks import program
from everyagent.hook_protocol import launcher
from everyagent.hook_protocol.subscriptions import Subscriptions
from everyagent.hosts.schema.hooks import Events
from everyagent.plugins import hermes, texts
from everyagent.plugins.locations import Site
from everyagent.support.errors import UserError
from everyagent.sync.features.hooks import plan as hooks_plan
from everyagent.sync.features.prompts import translate
from everyagent.sync.targets import File, Key, Target

LAUNCHER = "launcher.sh"


def targets(site: Site) -> Iterator[Target]:
    if not site.is_available:
        name = site.host.id
        raise UserError(
            f"The plugin for {site.host.name} comes with the package everyagent-{name}. Install that beside "
            f"everyagent, from a wheel or a checkout: pip install ./packages/core ./packages/{name}"
        )
    yield from map(site.target, site.plugin.settings)
    if site.is_in_process:
        return
    if site.package:
        yield from _manifests_and_texts(site, site.package)
    if site.host.events and site.plugin.hooks:
        yield from _hooks(site, replace(site.host.events, **site.user.events))


def _manifests_and_texts(site: Site, package: str) -> Iterator[File]:
    for path in site.plugin.manifests:
        yield File(Path(package, path).read_bytes(), path=site.locate(path))
    command = texts.program(site.host.id)
    yield File(texts.read(texts.SKILL, command), path=site.locate(site.plugin.skill))
    if place := site.plugin.commands:
        for text in texts.commands(command, site.plugin.prefix):
            path = site.locate(translate.path_in(place, text.name))
            yield File(translate.encode(translate.to_host(text, site.host.id, place), place, path), path=path)


def _hooks(site: Site, events: Events) -> Iterator[Target]:
    script = site.locate(LAUNCHER)
    start = shlex.join([sys.executable.replace(os.sep, "/"), "-IS", "-c", program.boot_code()])
    text = launcher.script({site.host.id: events}, name="plugin.sh").replace("@PROGRAM@", start)
    yield File(os.fsencode(text), path=script)
    forms = partial(launcher.plugin_commands, script.replace(os.sep, "/"), site.host.id)
    # A project's denials and hooks may concern any tool.
    watched = Subscriptions(dict.fromkeys(events.names, ()))
    if site.plugin.script:
        yield from _script(site, events, watched, forms(launcher.ANY_EVENT))
    else:
        own = replace(events, path=site.locate(site.plugin.hooks), entry=events.entry | site.plugin.entry)
        yield from hooks_plan.settings(own, watched, forms)
    if notify := site.plugin.notify:
        command = ["sh", script, site.host.id, "notify"]
        if os.name == "nt":
            command = ["git", "-c", f"alias.everyagent=!{shlex.join(command)}", "everyagent"]
        yield Key(notify.key, command, is_default=True, path=site.locate(notify.path))


def _script(site: Site, events: Events, watched: Subscriptions, forms: dict[str, str]) -> Iterator[File]:
    """The script adds to a relay, which is a file beside it."""
    path = site.locate(site.plugin.hooks)
    commands = texts.templates(texts.program(site.host.id))
    settings = json.dumps({"host": site.host.id, "launch": forms["any_shell"], "commands": commands})
    yield File(bundled.read(site.plugin.script).replace("SETTINGS", settings).encode(), path=path)
    if events.shim:
        shim = launcher.shim(
            events, Subscriptions(watched.tools | {"here": (), "ask": ()}), forms, isPlugin=True
        )
        yield File(f"{shim}\nexport {{ relay }};\n".encode(), path=site.locate("shim.js"))
    else:
        yield File(Path(hermes.__file__).read_bytes(), path=site.locate("hermes.py"))
    if site.plugin.pointer:
        pointer = site.locate(site.plugin.pointer)
        module = json.dumps(Path(os.path.relpath(path, os.path.dirname(pointer))).as_posix())
        yield File(f"export {{ default }} from {module};\n".encode(), path=pointer)
