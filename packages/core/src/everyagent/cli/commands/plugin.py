"""`everyagent plugin`: the hosts' native plugins."""

import os
import shlex
import sys
from collections.abc import Callable
from functools import partial

import click
import msgspec

from everyagent.cli.options import host_option, json_option
from everyagent.cli.output import on_terminal, print_json, print_table, say
from everyagent.hosts import catalog, detect
from everyagent.plugins import install, locations, model_tool, status
from everyagent.plugins.locations import HostPlugin
from everyagent.support import programs
from everyagent.support.errors import UserError
from everyagent.support.record import Record

force_option = click.option("--force", is_flag=True, help="Overwrite or delete plugin files that you edited.")


@click.group("plugin")
def command() -> None:
    """A host's native plugin, for all your projects.

    It works from subfolders and in untrusted folders, where a host skips a project's hooks.

    Example: everyagent plugin install --host claude
    """


@command.command("install")
@host_option
@force_option
@json_option
def install_command(hosts: tuple[str, ...], force: bool, as_json: bool) -> None:
    """Install the plugin; without --host, for each host package that you have.

    Example: everyagent plugin install --host claude --host kimi
    """
    plugins = _selected(hosts) or [found for found in locations.every() if found.has_host_package]
    if not plugins:
        raise UserError("Name a host, as in `everyagent plugin install --host claude`.")
    _install(plugins, force, as_json, enable=True)


@command.command("update")
@host_option
@force_option
@json_option
def update_command(hosts: tuple[str, ...], force: bool, as_json: bool) -> None:
    """Update installed plugins to this release and this Python environment.

    Example: everyagent plugin update
    """
    plugins = _selected(hosts) or _installed()
    for plugin in plugins:
        if not os.path.exists(plugin.receipt_file):
            remedy = f"Run `everyagent plugin install --host {plugin.host.id}`."
            raise UserError(f"The plugin for {plugin.host.id} is not installed. {remedy}")
    _install(plugins, force, as_json, enable=False)


@command.command("remove")
@host_option
@force_option
@json_option
def remove_command(hosts: tuple[str, ...], force: bool, as_json: bool) -> None:
    """Remove the plugin and restore the host's settings; without --host, every plugin.

    Example: everyagent plugin remove --host claude
    """
    _run_for_each(_selected(hosts) or _installed(), partial(install.remove, force=force), as_json)


@command.command("status")
@host_option
@json_option
def status_command(hosts: tuple[str, ...], as_json: bool) -> None:
    """Show the state of each plugin. Exits 1 if an installed one needs attention.

    Example: everyagent plugin status --json
    """
    found = [status.of(plugin) for plugin in _selected(hosts) or locations.every()]
    if as_json:
        print_json({"plugins": found})
    else:
        rows = ([s.host, s.state, s.release, s.problem and f"{s.problem}: run `{s.remedy}`"] for s in found)
        print_table(["host", "plugin", "release", ""], rows)
    sys.exit(1 if any(one.problem for one in found) else 0)


class _Call(Record, frozen=True, forbid_unknown_fields=False):
    arguments: list[str]


@command.command("ask", hidden=True)
def ask_command() -> None:
    """Answer a call of a plugin's tool.

    Example: echo '{"arguments": ["status"]}' | everyagent plugin ask
    """
    try:
        print_json(model_tool.ask(msgspec.json.decode(sys.stdin.buffer.read(), type=_Call).arguments))
    except (msgspec.DecodeError, ValueError) as error:
        print_json({"deny": str(error)})


def offer(host_ids: tuple[str, ...]) -> None:
    """Offers the missing plugins after `init`. Without a terminal, it only prints the command."""
    missing = [
        plugin
        for plugin in locations.every()
        if plugin.host.id in host_ids and not os.path.exists(plugin.receipt_file) and _can_register(plugin)
    ]
    if not missing:
        return
    purpose = "A plugin runs the hooks also from subfolders and in untrusted folders"
    if on_terminal():
        names = ", ".join(plugin.host.name for plugin in missing)
        if click.confirm(f"\n{purpose}. Install it for {names}, in your home folder?"):
            _install(missing, force=False, as_json=False, enable=True)
            return
        purpose = "To install it later"
    options = " ".join(f"--host {plugin.host.id}" for plugin in missing)
    say(f"\n{purpose}:")
    say(f"  {_own_command()} plugin install {options}")


def _can_register(plugin: HostPlugin) -> bool:
    """A project may select a host that only a teammate has installed."""
    return all(programs.find(command[0]) for command in plugin.descriptor.install)


def _own_command() -> str:
    """Returns what starts this program again. A virtual environment may not be on the PATH."""
    name = os.path.basename(sys.argv[0]).removesuffix(".exe")
    return name if programs.find(name) else shlex.join([sys.executable, "-P", "-m", "everyagent"])


def _selected(hosts: tuple[str, ...]) -> list[HostPlugin]:
    """Returns the plugins of `--host`, or else of the host whose package's command was run."""
    names = hosts or os.environ.get(detect.VARIABLE, "").split()
    return [locations.find(host_id) for host_id in catalog.ids_in(names)]


def _installed() -> list[HostPlugin]:
    return [plugin for plugin in locations.every() if os.path.exists(plugin.receipt_file)]


def _install(plugins: list[HostPlugin], force: bool, as_json: bool, enable: bool) -> None:
    for plugin in plugins:  # An error in any of them stops us before anything is written.
        install.plan(plugin, force=force)
    _run_for_each(plugins, partial(install.install, force=force, enable=enable), as_json)


def _run_for_each(
    plugins: list[HostPlugin], action: Callable[[HostPlugin], install.Result], as_json: bool
) -> None:
    results = []
    with install.lock():
        for result in map(action, plugins):
            results.append(result)
            if not as_json:
                say("\n  ".join([f"{result.host}: {result.outcome}", *result.notes]))
    if as_json:
        print_json({"plugins": results})
    elif not results:
        say("No plugin is installed.")
    if any(result.outcome == "unfinished" for result in results):
        sys.exit(1)
