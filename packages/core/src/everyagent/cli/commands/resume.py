"""`everyagent resume`: starts a host with a brief."""

import os
import shlex
import signal
import subprocess
import sys

import click

from everyagent.cli.handoff_options import brief_options, build_brief, copy_or_print
from everyagent.cli.options import complete_host, json_option
from everyagent.cli.output import on_terminal, print_json, say, warn
from everyagent.hosts import catalog, detect
from everyagent.sessions import brief_markdown, launch


@click.command("resume")
@click.argument("name", metavar="HOST", shell_complete=complete_host)
@click.argument("options", metavar="[-- HOST'S OPTIONS]", nargs=-1)
@brief_options
@click.option("--dry-run", is_flag=True, help="Print the command; start and write nothing.")
@json_option
def command(
    name: str,
    options: tuple[str, ...],
    from_hosts: tuple[str, ...],
    session: str,
    tokens: int,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Start HOST with the brief of the latest session.

    Example: everyagent resume codex -- --model gpt-5.5
    """
    if as_json and not dry_run:
        raise click.UsageError("--json needs --dry-run.")
    host = catalog.find(name)
    brief = build_brief(from_hosts, session, tokens)
    if not host.memory or not host.memory.launch:
        warn(f"{host.name} cannot be started from here. Paste the brief into its chat.")
        show = say if dry_run else copy_or_print
        show(brief_markdown.render(brief))
        return
    planned = launch.plan(host.id, host.memory, brief, options)
    if as_json:
        print_json(planned)
    elif dry_run:
        variables = [f"{name}={value}" for name, value in planned.env.items()]
        say(shlex.join(["env", *variables, *planned.argv] if variables else planned.argv))
    else:
        program = launch.prepare(planned)
        _explain(host.name, planned, brief_markdown.render(brief))
        _exec_host(program, planned)


def _explain(name: str, planned: launch.Launch, text: str) -> None:
    if planned.cwd != os.getcwd():
        warn(f"{name} starts in {planned.cwd}, where the work is.")
    if planned.delivery == "file":
        warn(f"{name} starts with the brief loaded. Tell it to continue.")
    elif planned.delivery == "paste":
        copy_or_print(text)
        warn(f"{name} takes no first prompt, so paste the brief into it.")
        if on_terminal():  # The host may clear the screen.
            click.pause(f"Press a key to start {name}.", err=True)


def _exec_host(program: str, planned: launch.Launch) -> None:
    """Replaces this process with the host. Windows cannot do that, so there we wait for the host."""
    os.chdir(planned.cwd)
    env = os.environ | planned.env | {"PWD": planned.cwd}  # Some hosts use PWD, not the real folder.
    env.pop(detect.VARIABLE, None)  # It names the host that called us.
    if os.name != "nt":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that would be inherited
        os.execve(program, planned.argv, env)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The host handles Ctrl-C.
    sys.exit(subprocess.call([program, *planned.argv[1:]], env=env))
