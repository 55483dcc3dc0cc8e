"""Running each host in its own copy of the project, in parallel."""

import os
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from everyagent.doctor import approvals
from everyagent.doctor.context import Setup, find_program
from everyagent.doctor.finding import Finding
from everyagent.hosts import catalog
from everyagent.hosts.placeholders import fill
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.run import Run
from everyagent.support.errors import UserError
from everyagent.support.record import Record
from everyagent.sync.inventory.model import Item
from everyagent.verify import causes, isolated_run, mock_servers, project_copy, results
from everyagent.verify.driver import Launch, drive, free_port
from everyagent.verify.isolated_run import Session
from everyagent.verify.mock_servers import MockServers
from everyagent.verify.results import Arrival, Evidence
from everyagent.verify.script import Script, ScriptBuilder


class Options(Record, frozen=True):
    hosts: tuple[str, ...] = ()  # If empty, all selected hosts.
    folder: str = "."
    timeout: float = 120
    as_is: bool = False


class HostReport(Record, frozen=True, omit_defaults=False):
    host: str
    status: Literal["passed", "failed", "not installed", "cannot be run"]
    seconds: float = 0  # The time that the host itself took.
    arrivals: tuple[Arrival, ...] = ()
    failures: tuple[Finding, ...] = ()
    caveats: tuple[str, ...] = ()  # How something that arrived here can still fail in other runs.


class Report(Record, frozen=True):
    passed: bool
    hosts: list[HostReport]
    trust: list[Finding]  # The approvals that the real project lacks. The copy had them all.
    not_delivered: list[Item]  # The pieces that some host is not given. The runs did not look for them.
    inherited: dict[str, list[str]]  # By extended setup: the pieces that come from it.
    offline: bool  # Whether the hosts were cut off from the network.


def verify(root: str, options: Options, progress: Callable[[HostReport], object]) -> Report:
    """`progress` is called with each host's report as soon as that host has finished."""
    if os.name == "nt":
        raise UserError("`verify` needs process groups, so it does not run on Windows. It does in WSL.")
    first_session = Session()  # Its process starts up while we read the project.
    setup = Setup(root, options.folder)
    hosts = _hosts_to_run(setup, options.hosts)
    reports = {
        host.id: HostReport(host.id, "not installed" if host.run else "cannot be run") for host in hosts
    }
    for report in _run_all(setup, hosts, options, first_session):
        reports[report.host] = report
        progress(report)
    return Report(
        passed=_has_passed({report.status for report in reports.values()}, options),
        hosts=list(reports.values()),
        trust=[
            replace(finding, check="trust") for host in hosts for finding in approvals.missing(setup, host)
        ],
        not_delivered=list(setup.inventory.not_delivered()),
        inherited=setup.inventory.inherited(),
        offline=bool(isolated_run.namespace_command()),
    )


def _has_passed(statuses: set[str], options: Options) -> bool:
    if options.hosts:  # Each host that the user named must have run.
        return statuses == {"passed"}
    return "passed" in statuses and "failed" not in statuses


def _hosts_to_run(setup: Setup, names: tuple[str, ...]) -> list[Host]:
    named = setup.tree.catalog.ids_in(names)
    for host_id in named:
        if host_id not in setup.config.hosts:
            raise UserError(
                f"The project has not selected {host_id}. Run `everyagent init --host {host_id}`."
            )
    return [setup.tree.catalog.find(host_id) for host_id in named or setup.config.hosts]


def _run_all(
    setup: Setup, hosts: list[Host], options: Options, first_session: Session
) -> Iterator[HostReport]:
    """Only the hosts themselves run in threads, because a `Setup` must stay in one thread."""
    built_in_hosts = catalog.every()
    copier = project_copy.ProjectCopier(setup, built_in_hosts, as_is=options.as_is)
    builder = ScriptBuilder(setup, built_in_hosts)
    explainer = causes.Explainer(setup)
    with tempfile.TemporaryDirectory(prefix="everyagent-", ignore_cleanup_errors=True) as scratch:
        pool = ThreadPoolExecutor(max(os.cpu_count() or 1, 2))
        running: dict[Future[Evidence], Script] = {}
        try:
            for host in hosts:
                program = find_program(host)
                if not host.run or not program:
                    continue
                script = builder.build(host, host.run)
                launch = _prepare_launch(
                    host, Path(program), Path(scratch, host.id).resolve(), script, options
                )
                servers = MockServers(launch.home, launch.port)
                copier.copy_for(host, launch.project, launch.home, servers, script.extra_files)
                started = None if running else first_session
                mocks = None if options.as_is else servers
                running[pool.submit(_run_host, host, host.run, launch, script, started, mocks)] = script
            for done in as_completed(running):
                yield _report(running[done], done.result(), explainer)
        finally:
            pool.shutdown(cancel_futures=True)


def _prepare_launch(host: Host, program: Path, scratch: Path, script: Script, options: Options) -> Launch:
    (scratch / "home").mkdir(parents=True)
    spec = host.doctor.verify
    launch = Launch(
        program.absolute(),
        scratch / "project",
        scratch / "home",
        cwd=options.folder,
        path=tuple(entry for entry in os.get_exec_path() if os.path.isabs(entry)),
        env={mock_servers.VARIABLE: "filled-in"},
        args=spec.args,
        timeout=options.timeout,
        port=free_port(),
    )
    if not script.command:
        return launch
    values = {"name": script.command}
    prompt = fill(spec.command_prompt, values) or launch.prompt
    return replace(launch, prompt=prompt, args=(*spec.args, *fill(spec.command_args, values)))


def _run_host(
    host: Host, run: Run, launch: Launch, script: Script, started: Session | None, servers: MockServers | None
) -> Evidence:
    outcome = drive(run, launch, script.steps, started)
    subjects = project_copy.git(launch.project, launch.home, "log", "--format=%s").splitlines()
    return Evidence(host, outcome, subjects, servers)


def _report(script: Script, evidence: Evidence, explainer: causes.Explainer) -> HostReport:
    host, outcome = evidence.host, evidence.outcome
    if outcome.status == 0 and outcome.turns:
        arrivals = results.evaluate(script, evidence)
        failures = [*explainer.failed_arrivals(host, arrivals), *explainer.never_sent(host)]
    else:
        arrivals = []
        failures = [explainer.failed_run(host, outcome)]
    arrived = {arrival.feature for arrival in arrivals if arrival.state == "arrived"}
    return HostReport(
        host=host.id,
        status="failed" if failures else "passed",
        seconds=round(outcome.seconds, 2),
        arrivals=tuple(arrivals),
        failures=tuple(failures),
        caveats=tuple(text for feature, text in host.doctor.verify.caveats.items() if feature in arrived),
    )
