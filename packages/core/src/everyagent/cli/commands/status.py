import click

from everyagent import project, status
from everyagent.cli import inventory_report
from everyagent.cli.options import json_option
from everyagent.cli.output import print_json, say
from everyagent.sessions import relative_time
from everyagent.support.errors import counted
from everyagent.sync import engine
from everyagent.sync.inventory.collect import take_inventory
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Disk

_GATE = {
    "wired": "installed in git's hooks",
    "commits only": "checks commits, but NOT pushes. Run `everyagent doctor --fix`.",
    "not wired": "NOT installed, so commits are not checked. Run `everyagent doctor --fix`.",
    "off": "switched off",
    "no repository": "waits for a git repository",
    "not checked": "not checked",
}
_MAX_LISTED = 5


@click.command("status")
@click.option("--inventory", is_flag=True, help="List every piece of agent setup, and which hosts get it.")
@json_option
def command(inventory: bool, as_json: bool) -> None:
    """Show the hosts, drift, the gate and the latest work. It exits 0 whatever it finds.

    Example: everyagent status --json
    """
    if inventory:
        _show_inventory(as_json)
        return
    found = status.of(project.find_root())
    if as_json:
        print_json(found)
        return
    for label, text in [("project", found.root), *_setup_rows(found), *_hook_rows(found), *_work_rows(found)]:
        say(f"{label:<12}{text}")


def _show_inventory(as_json: bool) -> None:
    outcome = engine.stage(Tree(Disk(project.set_up_root())), checking=True)
    if as_json:
        print_json(inventory_report.as_data(take_inventory(outcome)))
    else:
        inventory_report.show_all(take_inventory(outcome), outcome.config.hosts)


def _inventory_line(counts: dict[str, int]) -> str:
    line = counted(counts["pieces"], "piece")
    if not any(counts.values()):
        return "nothing to share yet"
    if not counts["not_delivered"] and not counts["not_understood"]:
        return f"{line}, all delivered"
    missing = (
        f"{counts['not_delivered']} not delivered to some host, {counts['not_understood']} not understood"
    )
    return f"{line}; {missing}. `everyagent status --inventory` lists them."


def _setup_rows(found: status.Status) -> list[tuple[str, str]]:
    if not found.set_up:
        return [("setup", "none. Run `everyagent init`.")]
    if found.drift is None:
        drift = [("drift", f"not checked: {found.problem}")]
    elif found.drift:
        drift = [("drift", f"{counted(len(found.drift), 'file')}. Run `everyagent sync`.")]
        drift += [("", f"{item.path}: {item.problem}") for item in found.drift[:_MAX_LISTED]]
    else:
        drift = [("drift", "none")]
    setup = [("setup", _inventory_line(found.setup))] if found.setup else []
    return [("hosts", ", ".join(found.hosts) or "none"), *setup, *drift, ("gate", _GATE[found.gate])]


def _hook_rows(found: status.Status) -> list[tuple[str, str]]:
    if not found.not_in_force:
        return []
    names_by_reason: dict[str, list[str]] = {}
    for item in found.not_in_force:
        names_by_reason.setdefault(item.reason, []).append(item.name)
    rows = [("", f"{', '.join(names)}: {reason}") for reason, names in names_by_reason.items()]
    return [("hooks", "These are NOT in force:"), *rows]


def _work_rows(found: status.Status) -> list[tuple[str, str]]:
    rows = []
    if found.branch:
        rows.append(("branch", f"{found.branch}, {counted(found.uncommitted, 'path')} not committed"))
    if work := found.work:
        rows.append(("work", f"{work.host}, {relative_time.ago(work.updated)}: {work.request}"))
        if work.unfinished:
            rows.append(("", f"Unfinished: {work.unfinished}. `everyagent resume HOST` continues it."))
    else:
        rows.append(("work", "no session found"))
    if found.checkpoint:
        rows.append(("checkpoint", relative_time.ago(found.checkpoint)))
    return rows
