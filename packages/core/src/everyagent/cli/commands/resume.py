import os
import shlex
import signal
import subprocess
import sys

import click

from everyagent.cli.handoff_options import choosing_a_brief, chosen_brief, copy_or_print
from everyagent.cli.options import complete_host, json_option
from everyagent.cli.output import on_terminal, print_json, say, warn
from everyagent.hosts import catalog, detect
from everyagent.sessions import brief_markdown, launch


@click.command("resume")
@click.argument("name", metavar="HOST", shell_complete=complete_host)
@click.argument("options", metavar="[-- HOST'S OPTIONS]", nargs=-1)
@choosing_a_brief
@click.option("--dry-run", is_flag=True, help="Print the command; start and write nothing.")
@json_option
def command(
    name: str,
    options: tuple[str, ...],
    sources: tuple[str, ...],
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
    brief = chosen_brief(sources, session, tokens)
    if not host.memory:
        warn(f"{host.name} cannot be started from here. Paste the brief into its chat.")
        (say if dry_run else copy_or_print)(brief_markdown.render(brief))
        return
    planned = launch.plan(host.id, host.memory, brief, options)
    if as_json:
        print_json(planned)
    elif dry_run:
        say(
            shlex.join(
                [*(["env"] if planned.env else []), *map("=".join, planned.env.items()), *planned.argv]
            )
        )
    else:
        program = launch.prepare(planned)
        _explain(host.name, planned, brief_markdown.render(brief))
        _become(program, planned)


def _explain(name: str, planned: launch.Launch, text: str) -> None:
    if planned.cwd != os.getcwd():
        warn(f"{name} starts in {planned.cwd}, where the work is.")
    if planned.delivery == "file":
        warn(f"{name} starts with the brief loaded. Tell it to go on.")
    elif planned.delivery == "paste":
        copy_or_print(text)
        warn(f"{name} takes no first prompt, so paste the brief into it.")
        if on_terminal():  # its screen may hide all this
            click.pause(f"Press a key to start {name}.", err=True)


def _become(program: str, planned: launch.Launch) -> None:
    os.chdir(planned.cwd)
    env = os.environ | planned.env | {"PWD": planned.cwd}  # some hosts trust it over the real folder
    env.pop(detect.VARIABLE, None)  # it names the host that we were called from
    if os.name != "nt":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and that would be inherited
        os.execve(program, planned.argv, env)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the host's
    sys.exit(subprocess.call([program, *planned.argv[1:]], env=env))
