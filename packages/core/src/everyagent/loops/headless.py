"""One host's turn at the work."""

import json
import os
from itertools import takewhile

from msgspec.structs import replace

from everyagent.hosts import catalog
from everyagent.hosts.placeholders import fill
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.run import Grant, Run
from everyagent.loops import processes, sandbox
from everyagent.loops.host_output import Listener
from everyagent.loops.model import Loop, Receipt
from everyagent.support import programs
from everyagent.support.errors import UserError


def require(loop: Loop) -> None:
    if not loop.hosts:
        raise UserError("Name the hosts that may work, in order, with --host.")
    for host in map(catalog.find, loop.hosts):
        if not (host.run and host.loop):
            able = ", ".join(other.id for other in catalog.every() if other.loop)
            raise UserError(f"{host.name} cannot work in a loop. These can: {able}.")
        if host.loop.unapproved and not (loop.sandbox or loop.approve_all):
            raise UserError(
                f"{host.name} {host.loop.unapproved}. Add --sandbox, or --approve-all to let it do anything."
            )
        if loop.sandbox != "wrapper" and not programs.find(host.run.program):
            raise UserError(f"{host.name} is not installed: `{host.run.program}` is not on the PATH.")


def work(loop: Loop, receipt: Receipt, prompt: str, log: str, seconds: float) -> Receipt:
    host = catalog.find(receipt.host)
    assert host.loop
    argv, env = _command(loop, host, prompt)
    listener = Listener(host.loop, log)
    # With nobody to take over, a host may as well sit out its own retries.
    give_up = listener.is_refused if len(loop.hosts) > 1 else lambda: False
    try:
        status = processes.run(loop, sandbox.prefix(loop, host, env) + argv, log, seconds, env, give_up)
    except OSError as error:
        return replace(receipt, outcome="crashed", error=f"It cannot be started: {error.strerror}.")
    outcome, reason = listener.outcome(status)
    return replace(receipt, outcome=outcome, exit=status, error=reason, tokens=listener.tokens)


def subcommand(run: Run) -> list[str]:
    """The options after it are for the scripted model."""
    return list(takewhile(lambda word: not word.startswith("-"), run.args))


def _command(loop: Loop, host: Host, prompt: str) -> tuple[list[str], dict[str, str]]:
    run, own = host.run, host.loop
    assert run and own
    files = {option: os.path.join(loop.place.root, path) for option, path in own.trust_files.items()}
    grants = [own.trust or run.trust]
    if loop.sandbox == "host" and own.sandbox:
        grants.append(Grant(own.sandbox.args))
    elif loop.sandbox or loop.approve_all:
        grants.append(own.approve or run.approve)
    project = json.dumps(loop.place.root, ensure_ascii=False)
    argv = [
        run.program if loop.sandbox == "wrapper" else programs.find(run.program) or run.program,
        *subcommand(run),
        *own.args,
        *(own.confined if loop.sandbox else ()),
        *fill([word for grant in grants for word in grant.args], {"project": project}),
        *(f"{option}={path}" for option, path in files.items() if os.path.isfile(path)),
        *loop.host_args.get(host.id, ()),
        *fill(run.prompt, {"prompt": prompt}),
    ]
    return argv, {name: value for grant in grants for name, value in grant.env.items()}
