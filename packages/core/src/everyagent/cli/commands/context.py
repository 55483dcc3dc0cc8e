import os
import shlex

import click

from everyagent import project
from everyagent.cli import context_report
from everyagent.cli.options import host_option, json_option
from everyagent.cli.output import print_json, warn
from everyagent.config.schema import Config
from everyagent.context import loads, report
from everyagent.context.files import Files
from everyagent.context.model import BYTES_PER_TOKEN, Load
from everyagent.hosts import detect
from everyagent.sessions.history import index, usage
from everyagent.support.errors import UserError
from everyagent.sync.levels import read_config
from everyagent.sync.tree.home import Home
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Disk


@click.command("context")
@click.argument("path", required=False)
@host_option
@click.option("--user", is_flag=True, help="Add your own user-level setup.")
@click.option("--mcp", is_flag=True, help="Add the MCP servers' tools. This starts the config's servers.")
@click.option(
    "--unused", is_flag=True, help="Name what no past session has used. This reads the transcripts."
)
@click.option("--all", "everything", is_flag=True, help="List every source, not only the largest.")
@json_option
def command(
    path: str | None,
    hosts: tuple[str, ...],
    user: bool,
    mcp: bool,
    unused: bool,
    everything: bool,
    as_json: bool,
) -> None:
    """Show what each host loads at the start and for work on PATH, and what that costs in tokens.

    Example: everyagent context --host claude src/app.py
    """
    root = project.set_up_root() if mcp else project.find_root()
    tree = Tree(Disk(root))
    config = read_config(tree) if project.is_set_up(root) else Config()
    host_ids = tree.catalog.ids_in(hosts) or list(config.hosts) or detect.in_repository(root, tree.catalog)
    if not host_ids:
        raise UserError("No host's files are here. Name one with --host; `everyagent hosts` lists them.")
    target = _in_project(root, path) if path else None
    tools = _tools(root, host_ids) if mcp else {}
    files, home = Files(tree, with_personal=True), Files(Tree(Home(project.user_root())), with_personal=True)
    used = usage.collect(index.Scope(root=root), config.mcp) if unused else None
    for problem in used.problems if used else ():
        warn(f"warning: {problem}")
    reports = []
    for host_id in host_ids:
        extra = [*(loads.at_user_level(home, host_id) if user else ()), *tools.get(host_id, ())]
        reports.append(report.for_host(files, config, tree.catalog.find(host_id), target, extra, used))
    if as_json:
        print_json({"version": 1, "bytes_per_token": BYTES_PER_TOKEN, "path": target, "hosts": reports})
    else:
        context_report.show(reports, target, everything=everything, with_tools=mcp)


def _in_project(root: str, path: str) -> str:
    """The file need not exist yet."""
    name = project.relative(root, os.path.realpath(path))
    if project.is_outside(name):
        raise UserError(f"{path} is outside the project.")
    return name


def _tools(root: str, host_ids: list[str]) -> dict[str, list[Load]]:
    """Starts each server once, however many hosts have it."""
    from everyagent.context import servers
    from everyagent.sync import engine

    outcome = engine.stage(Tree(Disk(root)), checking=True)
    by_host = {host_id: servers.of_host(outcome, host_id) for host_id in host_ids}
    measured = {}
    for name, server in {name: one for found in by_host.values() for name, one in found.items()}.items():
        warn(f"Asking {name} for its tools: {server.url or shlex.join([server.command, *server.args])}")
        measured[name] = servers.measure(root, name, server)
    return {host_id: [measured[name] for name in found] for host_id, found in by_host.items()}
