"""`everyagent loop`: unattended work that outlives a host."""

import os
import re
import signal
import subprocess
import sys
import time
from typing import Any, get_args
from uuid import uuid4

import click
from msgspec.structs import replace

from everyagent import project
from everyagent.cli.loop_report import Progress, show_receipts, show_state
from everyagent.cli.options import complete_host, json_option, together
from everyagent.cli.output import print_json, say, warn
from everyagent.config.load import load
from everyagent.loops import create, runner, store
from everyagent.loops.model import Loop, Sandbox
from everyagent.loops.store import Store
from everyagent.support.errors import UserError

_UNITS = {"s": 1, "m": 60, "h": 3600}


def _seconds(text: str) -> float:
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?([smh])", text.strip().lower())
    if not (found and float(found[1])):
        raise ValueError("write a time such as 90s, 20m or 2h")
    return float(found[1]) * _UNITS[found[2]]


_name_argument = click.argument("name", required=False)
_run_options = together(
    click.option(
        "--host",
        "hosts",
        metavar="HOST",
        multiple=True,
        shell_complete=complete_host,
        help="A host; later ones take over.",
    ),
    click.option("--pass", "passed", metavar="HOST ARGS", nargs=2, multiple=True, help="Options for a host."),
    click.option("--rounds", type=click.IntRange(1), help="Rounds at most. [default: 10]"),
    click.option("--time", type=_seconds, metavar="TIME", help="Time in all. [default: 2h]"),
    click.option("--round-time", type=_seconds, metavar="TIME", help="Time for a round. [default: 30m]"),
    click.option("--sandbox", "confine", is_flag=True, help="Confine the work, and switch approvals off."),
    click.option(
        "--sandbox-with", "tool", type=click.Choice(get_args(Sandbox)), help="The same, by this tool."
    ),
    click.option(
        "--writable",
        type=click.Path(exists=True, resolve_path=True),
        multiple=True,
        help="Also writable under bubblewrap.",
    ),
    click.option("--approve-all", is_flag=True, help="Switch approvals off with no sandbox."),
    click.option("--detach", is_flag=True, help="Return at once, and work in the background."),
    json_option,
)


@click.group("loop")
def command() -> None:
    """Unattended work, in rounds, that any host can carry on.

    Example: everyagent loop start "Fix the parser" --until "pytest -q" --host claude --host codex --sandbox
    """


@command.command()
@click.argument("goal")
@click.option("--until", metavar="COMMAND", required=True, help="The work is done when this passes.")
@click.option("--protect", metavar="PATH", multiple=True, help="Must stay unchanged; may be repeated.")
@click.option("--name", help="The loop's name, and its branch's. [default: from the goal]")
@click.option("--in-place", is_flag=True, help="Work in this checkout, on its branch.")
@_run_options
def start(
    goal: str, until: str, protect: tuple[str, ...], name: str | None, in_place: bool, **options: Any
) -> None:
    """Work toward GOAL on a new branch until a command passes. Exits 1 if it ends otherwise.

    Example: everyagent loop start "Fix the parser" --until "pytest -q" --protect tests --host codex
    """
    root = project.set_up_root()
    config = load(root)
    create.require_texts(goal, until)
    create.require_trust(root, config.loop, [] if in_place else ["setup"])
    name = create.free_name(root, goal, name)
    place = create.place(root, name, in_place=in_place)
    loop = Loop(
        name=name,
        goal=goal.strip(),
        until=create.from_here(root, until),
        protect=create.protected(place, protect),
        setup=config.loop.setup,
        place=place,
        created=time.time(),
        mark=uuid4().hex,
    )
    if place.is_own and create.is_dirty(place.checkout):
        warn("warning: the loop begins at the last commit, without your uncommitted changes.")
    try:
        _drive(root, Store(root, name), loop, **options)
    except UserError:
        Store(root, name).forget_unless_begun(loop)
        raise


@command.command()
@_name_argument
@_run_options
def resume(name: str | None, **options: Any) -> None:
    """Go on with a loop, by default the latest. Options replace those that it had.

    Example: everyagent loop resume --host codex
    """
    root = project.set_up_root()
    _drive(root, store.find(root, name), None, **options)


@command.command()
@_name_argument
@click.option("--follow", is_flag=True, help="Print each step until the loop ends.")
@json_option
def status(name: str | None, follow: bool, as_json: bool) -> None:
    """Show a loop's receipts, by default the latest one's.

    Example: everyagent loop status --follow
    """
    root = project.set_up_root()
    found, progress = store.find(root, name), Progress()
    while (loop := found.look()).state == "running" and follow:
        if not as_json:
            progress(loop)
        time.sleep(0.5)
    if not as_json:
        show_receipts(loop)
    _report(loop, as_json)
    if not (as_json or name) and (others := [one.name for one in store.every(root) if one.name != loop.name]):
        say(f"Other loops: {', '.join(reversed(others))}")


@command.command()
@_name_argument
@json_option
def stop(name: str | None, as_json: bool) -> None:
    """End a loop and every process that it started. Its work is committed first.

    Example: everyagent loop stop
    """
    root = project.set_up_root()
    active = [] if name else [one.name for one in store.every(root) if one.load().state == "running"]
    if len(active) > 1:
        raise UserError(f"Name the loop to stop: {', '.join(active)}.")
    _report(runner.stop(store.find(root, active[0] if active else name)), as_json)


def _drive(root: str, home: Store, new: Loop | None, detach: bool, as_json: bool, **options: Any) -> None:
    with home.driving():
        if new and os.path.exists(home.file):
            raise UserError(f"Another loop has just taken the name {home.name}. Try again.")
        loop = new or home.load()
        if loop.state == "done":
            raise UserError(f"The loop {loop.name} is done.")
        loop = create.amended(root, loop, **options)
        if detach:
            home.save(replace(loop, is_under_way=False))
        else:
            _stop_on_signals()
            if not as_json:
                say(f"Loop {loop.name}, on the branch {loop.place.branch}.")
            tell = (lambda _: None) if as_json else Progress(len(loop.rounds))
            loop = runner.Runner(home, loop, tell).drive()
    _report(_detached(root, home) if detach else loop, as_json)
    sys.exit(not detach and loop.state != "done")


def _detached(root: str, home: Store) -> Loop:
    """Waits until the new runner has its worktree and its sandbox, so that their faults are shown here."""
    with open(home.path("runner.log"), "w+", errors="replace") as log:
        argv = [sys.executable, "-P", "-m", "everyagent", "loop", "resume", home.name]
        child = subprocess.Popen(
            argv, cwd=root, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )
        while child.poll() is None and not home.load().is_under_way:
            time.sleep(0.05)
        if child.returncode == 2:
            log.seek(0)
            raise UserError(log.read().partition("error: ")[2].strip())
    return home.load()


def _stop_on_signals() -> None:
    """The first one stops the work. Later ones must not cut short the saving of it."""
    names = ("SIGINT", "SIGTERM", "SIGHUP")
    numbers = [n for n in signal.Signals if n.name in names and signal.getsignal(n) != signal.SIG_IGN]

    def interrupt(*_: object) -> None:
        for number in numbers:
            signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for number in numbers:
        signal.signal(number, interrupt)


def _report(loop: Loop, as_json: bool) -> None:
    if as_json:
        print_json(loop.report())
    else:
        show_state(loop)
