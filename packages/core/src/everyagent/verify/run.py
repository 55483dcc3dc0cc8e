"""Running each host in its own copy of the project, side by side."""

import os
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from functools import partial
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from everyagent.doctor import approvals
from everyagent.doctor.context import Setup, program_of
from everyagent.doctor.finding import Finding
from everyagent.hosts import catalog
from everyagent.hosts.placeholders import fill
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.run import Run
from everyagent.support.errors import UserError
from everyagent.support.record import Record
from everyagent.sync.inventory.model import Item
from everyagent.verify import causes, mock_servers, project_copy, results, session
from everyagent.verify.driver import Launch, drive, free_port
from everyagent.verify.mock_servers import StandIns
from everyagent.verify.results import Arrival, Evidence
from everyagent.verify.script import Playwright, Script
from everyagent.verify.session import Session


class Options(Record, frozen=True):
    hosts: tuple[str, ...] = ()  # none stands for all that are selected
    folder: str = "."
    timeout: float = 120
    as_is: bool = False


class HostReport(Record, frozen=True, omit_defaults=False):
    host: str
    status: Literal["passed", "failed", "not installed", "cannot be run"]
    seconds: float = 0  # the host's own
    arrivals: tuple[Arrival, ...] = ()
    failures: tuple[Finding, ...] = ()
    caveats: tuple[str, ...] = ()  # how what arrived here can still fail


class Report(Record, frozen=True):
    passed: bool
    hosts: list[HostReport]
    trust: list[Finding]  # of the real project; in the copy it was assumed
    not_delivered: list[Item]  # the pieces of setup that some host is not given, and so were not looked for
    offline: bool  # the hosts had no network but the loopback


def verify(root: str, options: Options, progress: Callable[[HostReport], object] = id) -> Report:
    if os.name == "nt":
        raise UserError("`verify` needs process groups, so it does not run on Windows. It does in WSL.")
    first = Session()  # it loads while we plan
    known, setup = catalog.every(), Setup(root, options.folder)
    hosts = _chosen(setup, options.hosts)
    reports = {h.id: HostReport(h.id, "not installed" if h.run else "cannot be run") for h in hosts}
    for report in _run_all(setup, known, hosts, options, first):
        reports[report.host] = report
        progress(report)
    statuses = {report.status for report in reports.values()}
    is_complete = statuses == {"passed"} or not options.hosts
    passed = "passed" in statuses and "failed" not in statuses and is_complete
    return Report(
        passed,
        list(reports.values()),
        _real_trust(setup, hosts),
        list(setup.inventory.not_delivered()),
        bool(session.walls()),
    )


def _real_trust(setup: Setup, hosts: list[Host]) -> list[Finding]:
    return [replace(finding, check="trust") for host in hosts for finding in approvals.missing(setup, host)]


def _chosen(setup: Setup, names: tuple[str, ...]) -> list[Host]:
    selected = setup.config.hosts
    for host_id in (wanted := setup.tree.catalog.ids_in(names)):
        if host_id not in selected:
            raise UserError(
                f"The project has not selected {host_id}. Run `everyagent init --host {host_id}`."
            )
    return [setup.tree.catalog.find(host_id) for host_id in wanted or selected]


def _run_all(
    setup: Setup, known: list[Host], hosts: list[Host], options: Options, first: Session
) -> Iterator[HostReport]:
    """Only the hosts' runs are in threads: a setup is for one thread alone."""
    original, playwright = project_copy.Original(setup, known, options.as_is), Playwright(setup, known)
    explainer = causes.Explainer(setup)
    with tempfile.TemporaryDirectory(prefix="everyagent-", ignore_cleanup_errors=True) as scratch:
        pool = ThreadPoolExecutor(max(os.cpu_count() or 1, 2))
        running: dict[Future[Evidence], Script] = {}
        try:
            for host in hosts:
                if host.run and (program := program_of(host)):
                    script = playwright.script(host, host.run)
                    launch = _launch(host, Path(program), Path(scratch, host.id).resolve(), script, options)
                    stand_ins = StandIns(launch.home, launch.port)
                    original.copy_for(host, launch.project, launch.home, stand_ins, script.props)
                    perform = partial(_perform, host, host.run, launch, script, None if running else first)
                    running[pool.submit(perform, None if options.as_is else stand_ins)] = script
            for done in as_completed(running):
                yield _report(running[done], done.result(), explainer)
        finally:
            pool.shutdown(cancel_futures=True)


def _launch(host: Host, program: Path, folder: Path, script: Script, options: Options) -> Launch:
    (folder / "home").mkdir(parents=True)
    probe, command = host.doctor.verify, {"name": script.command}
    launch = Launch(
        program.absolute(),
        folder / "project",
        folder / "home",
        cwd=options.folder,
        path=tuple(entry for entry in os.get_exec_path() if os.path.isabs(entry)),
        env={mock_servers.VARIABLE: "filled-in"},
        args=(*probe.args, *(fill(probe.command_args, command) if script.command else ())),
        timeout=options.timeout,
        port=free_port(),
    )
    is_typed = script.command and probe.command_prompt
    return replace(launch, prompt=fill(probe.command_prompt, command)) if is_typed else launch


def _perform(
    host: Host, run: Run, launch: Launch, script: Script, ready: Session | None, stand_ins: StandIns | None
) -> Evidence:
    outcome = drive(run, launch, script.steps, ready)
    commits = project_copy.git(launch.project, launch.home, "log", "--format=%s").splitlines()
    return Evidence(host, outcome, commits, stand_ins)


def _report(script: Script, evidence: Evidence, explainer: causes.Explainer) -> HostReport:
    host, outcome = evidence.host, evidence.outcome
    if outcome.status == 0 and outcome.turns:
        found = results.judge(script, evidence)
        failures = [*explainer.of_arrivals(host, found), *explainer.never_sent(host)]
    else:
        found, failures = [], [explainer.of_breakdown(host, outcome)]
    status: Literal["passed", "failed"] = "failed" if failures else "passed"
    arrived = {item.feature for item in found if item.state == "arrived"}
    caveats = tuple(text for feature, text in host.doctor.verify.caveats.items() if feature in arrived)
    return HostReport(host.id, status, round(outcome.seconds, 2), tuple(found), tuple(failures), caveats)
