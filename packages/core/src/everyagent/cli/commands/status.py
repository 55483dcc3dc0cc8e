import click

from everyagent import project, status
from everyagent.cli.options import json_option
from everyagent.cli.output import print_json, say
from everyagent.sessions import relative_time
from everyagent.support.errors import counted

_GATE = {
    "wired": "wired into git's hooks",
    "not wired": "NOT wired, so commits are not checked. Run `everyagent sync`.",
    "off": "switched off",
    "no repository": "waits for a git repository",
    "not checked": "not checked",
}
_MOST_NAMED = 5


@click.command("status")
@json_option
def command(as_json: bool) -> None:
    """Show the hosts, drift, the gate and the latest work. It exits 0 whatever it finds.

    Example: everyagent status --json
    """
    found = status.of(project.find_root())
    if as_json:
        print_json(found)
        return
    for label, text in [("project", found.root), *_setup(found), *_work(found)]:
        say(f"{label:<12}{text}")


def _setup(found: status.Status) -> list[tuple[str, str]]:
    if not found.set_up:
        return [("setup", "none. Run `everyagent init`.")]
    if found.drift is None:
        drift = [("drift", f"not checked: {found.problem}")]
    elif found.drift:
        drift = [("drift", f"{counted(len(found.drift), 'file')}. Run `everyagent sync`.")]
        drift += [("", f"{item.path}: {item.problem}") for item in found.drift[:_MOST_NAMED]]
    else:
        drift = [("drift", "none")]
    return [("hosts", ", ".join(found.hosts) or "none"), *drift, ("gate", _GATE[found.gate])]


def _work(found: status.Status) -> list[tuple[str, str]]:
    rows = (
        [("branch", f"{found.branch}, {counted(found.uncommitted, 'path')} not committed")]
        if found.branch
        else []
    )
    if work := found.work:
        rows += [("work", f"{work.host}, {relative_time.ago(work.updated)}: {work.goal}")]
        if work.unfinished:
            rows += [("", f"Unfinished: {work.unfinished}. `everyagent resume HOST` goes on with it.")]
    else:
        rows += [("work", "no session found")]
    return rows + ([("checkpoint", relative_time.ago(found.checkpoint))] if found.checkpoint else [])
