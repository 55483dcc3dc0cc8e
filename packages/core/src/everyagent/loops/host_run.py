"""Running a host headless for one round."""

import json
import os

from msgspec.structs import replace

from everyagent.headless import launch
from everyagent.hosts import catalog
from everyagent.hosts.placeholders import fill
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.run import Grant
from everyagent.loops import processes, sandbox
from everyagent.loops.host_output import OutputReader
from everyagent.loops.model import Loop, Round
from everyagent.support import programs
from everyagent.support.errors import UserError
from everyagent.support.process import CannotStart


def require_usable_hosts(loop: Loop) -> None:
    if not loop.hosts:
        raise UserError("Name the hosts that may work, in order, with --host.")
    for host in map(catalog.find, loop.hosts):
        if not (host.run and host.loop):
            supported = ", ".join(other.id for other in catalog.every() if other.loop)
            raise UserError(f"{host.name} cannot work in a loop. These can: {supported}.")
        if host.loop.needs_approvals_off and not (loop.sandbox or loop.approve_all):
            raise UserError(
                f"{host.name} {host.loop.needs_approvals_off}. "
                "Add --sandbox, or --approve-all to let it do anything."
            )
        if loop.sandbox != "wrapper":
            launch.require_installed(host.name, host.run)


def run_round(loop: Loop, current: Round, prompt: str, log: str, seconds: float) -> Round:
    """Runs the round's host, and returns the round with its outcome filled in."""
    host = catalog.find(current.host)
    assert host.loop
    argv, env = _command(loop, host, prompt)
    output = OutputReader(host.loop, log)
    # If no other host could take over, this one's retries are interrupted only for a long wait.
    is_cancelled = output.keeps_failing if len(loop.hosts) > 1 else output.must_wait_long
    try:
        status = processes.run(loop, sandbox.prefix(loop, host, env) + argv, log, seconds, env, is_cancelled)
    except CannotStart as error:
        return replace(current, outcome="crashed", error=str(error))
    outcome, reason = output.outcome(status)
    resets_at = output.resets_at if outcome == "usage limit" else None
    return replace(
        current, outcome=outcome, exit=status, error=reason, tokens=output.tokens, resets_at=resets_at
    )


def _command(loop: Loop, host: Host, prompt: str) -> tuple[list[str], dict[str, str]]:
    """Returns the host's command line, and the variables to add to its environment."""
    run, headless = host.run, host.loop
    assert run and headless
    trust_files = {
        option: os.path.join(loop.place.root, path) for option, path in headless.trust_files.items()
    }
    grants = [headless.trust or run.trust]
    if loop.sandbox == "host" and headless.sandbox:
        grants.append(Grant(headless.sandbox.args))
    elif loop.sandbox or loop.approve_all:
        grants.append(headless.approve or run.approve)
    project = json.dumps(loop.place.root, ensure_ascii=False)
    argv = [
        run.program if loop.sandbox == "wrapper" else programs.find(run.program) or run.program,
        *launch.subcommand(run),
        *headless.args,
        *(headless.sandboxed_args if loop.sandbox else ()),
        *fill([word for grant in grants for word in grant.args], {"project": project}),
        *(f"{option}={path}" for option, path in trust_files.items() if os.path.isfile(path)),
        *loop.host_args.get(host.id, ()),
        *fill(run.prompt, {"prompt": prompt}),
    ]
    return argv, {name: value for grant in grants for name, value in grant.env.items()}
