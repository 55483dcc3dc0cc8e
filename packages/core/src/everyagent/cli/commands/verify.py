import os
import sys

import click

from everyagent import project
from everyagent.cli.findings import show_findings
from everyagent.cli.inventory_report import show_inherited
from everyagent.cli.options import host_option, json_option
from everyagent.cli.output import print_json, print_table, say
from everyagent.support.errors import counted
from everyagent.verify.results import Arrival
from everyagent.verify.run import HostReport, Options, Report, verify

# The heading of each feature's column.
COLUMNS = {
    "instructions": "instructions",
    "rules": "rules",
    "skills": "skills",
    "commands": "commands",
    "agents": "subagents",
    "mcp": "servers",
    "gate": "bad commit",
    "hooks": "--no-verify",
}


@click.command("verify")
@host_option
@click.option(
    "--from",
    "folder",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False),
    help="Start the hosts in this folder of the project, not in its root.",
)
@click.option("--as-is", is_flag=True, help="Copy everything, and let its servers, hooks and plugins run.")
@click.option(
    "--timeout",
    type=click.FloatRange(1, 86400),
    default=120,
    metavar="SECONDS",
    help="The time limit for each host.",
)
@json_option
def command(hosts: tuple[str, ...], folder: str | None, as_is: bool, timeout: float, as_json: bool) -> None:
    """Run the installed hosts against a local scripted model, and show what reached them.

    It needs no API key, and works on a throwaway copy of the project with a scratch home.

    Example: everyagent verify --host claude
    """
    root = project.set_up_root()
    start = project.relative(root, os.path.realpath(folder or root))
    if start.split("/")[0] in ("..", ".git"):
        raise click.UsageError(f"--from must be a folder of the project, {root}.")
    click.echo("Running the installed hosts on a throwaway copy of the project...", err=True)
    report = verify(root, Options(hosts, start, timeout, as_is), _show_progress)
    if as_json:
        print_json(report)
    else:
        _show(report)
    sys.exit(0 if report.passed else 1)


def _show_progress(host: HostReport) -> None:
    click.echo(f"  {host.host} {host.status} ({host.seconds:.1f} s)", err=True)


def _show(report: Report) -> None:
    ran = [host for host in report.hosts if host.status in ("passed", "failed")]
    if ran:
        print_table(["host", *COLUMNS.values()], map(_row, ran))
        say()
    show_findings(failure for host in ran for failure in host.failures)
    show_inherited(report.inherited)
    _show_limits(report, ran)
    for status in ("not installed", "cannot be run"):
        if names := [host.host for host in report.hosts if host.status == status]:
            say(f"NOT CHECKED, {status}: {', '.join(names)}.")
    if not ran:
        say("No host was run, so nothing is verified.", "red")
        return
    if not report.offline:
        say("This system cannot cut the hosts off from the network; their model was local all the same.")
    if report.trust:
        say("Trust was assumed in the copy. In the real project:")
    else:
        say("Trust was assumed in the copy. `doctor` finds none missing in the real project.")
    show_findings(report.trust)


def _show_limits(report: Report, ran: list[HostReport]) -> None:
    """Prints what the runs could not show, and what arrived with a drawback."""
    reasons = [f"{item.feature}: {item.why}" for host in ran for item in host.arrivals if item.why]
    for reason in dict.fromkeys(reasons):
        say(f"Not tried, {reason}.")
    if report.not_delivered:
        count = counted(len(report.not_delivered), "piece")
        say(f"Not looked for: {count} that some host is not given. See `everyagent status --inventory`.")
    for host in ran:
        doubles = [f"{item.name} {item.known}" for item in host.arrivals if item.known]
        for note in [*doubles, *host.caveats]:
            say(f"Note, {host.host}: {note}.")


def _row(host: HostReport) -> list[str]:
    if not host.arrivals:
        return [host.host, "DID NOT RUN" if host.failures else "-"]
    return [host.host, *(_cell(host, feature) for feature in COLUMNS)]


def _cell(host: HostReport, feature: str) -> str:
    arrivals = [item for item in host.arrivals if item.feature == feature]
    tried = [item for item in arrivals if item.state != "not tried"]
    if not tried:
        return "not tried" if arrivals else "-"
    problems = list(dict.fromkeys(_state_label(item) for item in tried if item.state != "arrived"))
    if feature in ("gate", "hooks"):
        return ", ".join(problems) or "refused"
    if feature == "instructions":
        tokens = sum(item.tokens or 0 for item in tried)
        parts = [*(problems or ["once, whole"]), f"~{tokens:,} tokens"]
    else:
        arrived = [item for item in tried if not item.is_failure]
        parts = [f"{len(arrived)}/{len(tried)}", *problems]
    if len(tried) < len(arrivals):
        parts.append(f"{len(arrivals) - len(tried)} not tried")
    return ", ".join(parts)


def _state_label(item: Arrival) -> str:
    if item.state == "cut":
        return f"CUT to {item.percent}%"
    if item.state == "repeated":
        return f"{item.times} TIMES"
    return item.state.upper()
