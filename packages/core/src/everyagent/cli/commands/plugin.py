import os
import sys
from collections.abc import Callable
from functools import partial

import click
import msgspec

from everyagent.cli.options import host_option, json_option
from everyagent.cli.output import on_terminal, print_json, print_table, say
from everyagent.hosts import catalog, detect
from everyagent.plugins import install, locations, status, tool
from everyagent.plugins.locations import Site
from everyagent.support.errors import UserError

force_option = click.option("--force", is_flag=True, help="Also for plugin files that were edited by hand.")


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
    """Install the plugin; with no --host, that of each host package that you have.

    Example: everyagent plugin install --host claude --host kimi
    """
    sites = _named(hosts) or [found for found in locations.every() if found.package]
    if not sites:
        raise UserError(
            "No host package, such as everyagent-claude, is installed. Install one, or give --host."
        )
    _install(sites, force, as_json, switch_on=True)


@command.command("update")
@host_option
@force_option
@json_option
def update_command(hosts: tuple[str, ...], force: bool, as_json: bool) -> None:
    """Bring installed plugins up to this release and this Python environment.

    Example: everyagent plugin update
    """
    sites = _named(hosts) or [found for found in _installed() if found.is_available]
    for absent in (found.host.id for found in sites if not os.path.exists(found.receipt)):
        raise UserError(
            f"The plugin for {absent} is not installed. Run `everyagent plugin install --host {absent}`."
        )
    _install(sites, force, as_json, switch_on=False)


@command.command("remove")
@host_option
@force_option
@json_option
def remove_command(hosts: tuple[str, ...], force: bool, as_json: bool) -> None:
    """Take the plugin out, and restore the host's settings; with no --host, every plugin.

    Example: everyagent plugin remove --host claude
    """
    _each(_named(hosts) or _installed(), partial(install.remove, force=force), as_json)


@command.command("status")
@host_option
@json_option
def status_command(hosts: tuple[str, ...], as_json: bool) -> None:
    """Show how the plugins stand. Exits 1 if an installed one needs attention.

    Example: everyagent plugin status --json
    """
    found = [status.of(each) for each in _named(hosts) or locations.every()]
    if as_json:
        print_json({"plugins": found})
    else:
        rows = ([s.host, s.state, s.release, s.problem and f"{s.problem}: run `{s.remedy}`"] for s in found)
        print_table(["host", "plugin", "release", ""], rows)
    sys.exit(any(each.problem for each in found))


class _Call(msgspec.Struct):
    arguments: list[str]


@command.command("ask", hidden=True)
def ask_command() -> None:
    """Answer a call of a plugin's tool.

    Example: echo '{"arguments": ["status"]}' | everyagent plugin ask
    """
    try:
        print_json(tool.ask(msgspec.json.decode(sys.stdin.buffer.read(), type=_Call).arguments))
    except (msgspec.DecodeError, ValueError) as error:
        print_json({"deny": str(error)})


def offer(host_ids: tuple[str, ...]) -> None:
    """After `init`: asks on a terminal, and otherwise prints the command."""
    missing = [
        each for each in locations.every() if each.host.id in host_ids and not os.path.exists(each.receipt)
    ]
    ready = [each for each in missing if each.is_available]
    purpose = "A plugin guards the gate also from subfolders and in untrusted folders"
    if ready and on_terminal():
        names = ", ".join(each.host.name for each in ready)
        if click.confirm(f"\n{purpose}. Install it for {names}, in your home folder?"):
            _install(ready, force=False, as_json=False, switch_on=True)
            return
        purpose = "To install it later"
    if missing:
        options = " ".join(f"--host {each.host.id}" for each in missing)
        packages = ", ".join(f"everyagent-{each.host.id}" for each in missing if not each.is_available)
        say(f"\n{purpose}{packages and f' (install {packages} first)'}:")
        say(
            f"  {os.path.basename(sys.argv[0]).replace('__main__.py', 'everyagent')} plugin install {options}"
        )


def _named(hosts: tuple[str, ...]) -> list[Site]:
    return [*map(locations.find, catalog.ids_in(hosts or os.environ.get(detect.VARIABLE, "").split()))]


def _installed() -> list[Site]:
    return [each for each in locations.every() if os.path.exists(each.receipt)]


def _install(sites: list[Site], force: bool, as_json: bool, switch_on: bool) -> None:
    for each in sites:
        install.plan(each, force=force)
    _each(sites, partial(install.install, force=force, switch_on=switch_on), as_json)


def _each(sites: list[Site], act: Callable[[Site], install.Result], as_json: bool) -> None:
    results = []
    with install.exclusively():
        for result in map(act, sites):
            results.append(result)
            if not as_json:
                say("\n  ".join([f"{result.host}: {result.outcome}", *result.notes]))
    if as_json:
        print_json({"plugins": results})
    elif not results:
        say("No plugin is installed.")
    if any(result.outcome == "unfinished" for result in results):
        sys.exit(1)
