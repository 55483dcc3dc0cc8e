"""`everyagent loop`: unattended work that any host can continue."""

import os
import signal
import subprocess
import sys
import time
from typing import Any, get_args
from uuid import uuid4

import click
from msgspec.structs import replace

from everyagent import project
from everyagent.cli.headless_options import host_ids, parse_duration, pass_option
from everyagent.cli.loop_report import Progress, show_rounds, show_state
from everyagent.cli.options import complete_host, json_option, together
from everyagent.cli.output import print_json, say, warn
from everyagent.config.load import load
from everyagent.loops import create, notify, preflight, relocation, runner, store
from everyagent.loops.model import Loop, Sandbox
from everyagent.loops.store import LoopStore
from everyagent.support.errors import UserError

_name_argument = click.argument("name", required=False)
_run_options = together(
    click.option(
        "--host",
        "hosts",
        metavar="HOST",
        multiple=True,
        callback=host_ids,
        shell_complete=complete_host,
        help="A host; later ones take over.",
    ),
    pass_option,
    click.option(
        "--review",
        "review_by",
        metavar="HOST",
        multiple=True,
        callback=host_ids,
        shell_complete=complete_host,
        help="Reviews a passing branch; may be repeated.",
    ),
    click.option(
        "--review-rounds", type=click.IntRange(0), help="How often serious findings go back. [default: 2]"
    ),
    click.option(
        "--allow", metavar="KIND", multiple=True, help="Accept this kind of shortcut, such as deleted-test."
    ),
    click.option("--rounds", type=click.IntRange(1), help="The most rounds to run. [default: 10]"),
    click.option("--time", type=parse_duration, metavar="TIME", help="The total time limit. [default: 2h]"),
    click.option(
        "--round-time", type=parse_duration, metavar="TIME", help="The time limit of a round. [default: 30m]"
    ),
    click.option(
        "--sandbox", "use_sandbox", is_flag=True, help="Run in a sandbox, and switch approvals off."
    ),
    click.option(
        "--sandbox-with",
        "sandbox_with",
        type=click.Choice(get_args(Sandbox)),
        help="Like --sandbox, with this tool.",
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
    """Unattended work, in rounds, that any host can continue.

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
    goal: str,
    until: str,
    protect: tuple[str, ...],
    name: str | None,
    in_place: bool,
    detach: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Work toward GOAL on a new branch until a command passes. Exits 1 if it ends otherwise.

    Example: everyagent loop start "Fix the parser" --until "pytest -q" --protect tests --host codex
    """
    root = project.set_up_root()
    config = load(root)
    create.validate_goal(goal, until)
    if not in_place:  # The setup command runs only in a new worktree.
        create.require_trust(root, config.loop, ["setup"])
    name = create.free_name(root, goal, name)
    place = create.workspace(root, name, in_place=in_place)
    loop = Loop(
        name=name,
        goal=goal.strip(),
        until=create.command_from_root(root, until),
        protect=create.protected_pathspecs(place, protect),
        setup=config.loop.setup,
        place=place,
        created=time.time(),
        marker=uuid4().hex,
    )
    if place.has_own_worktree and create.is_dirty(place.checkout):
        warn("warning: the loop starts at the last commit, without your uncommitted changes.")
    try:
        loop = create.with_options(root, loop, **options)
        for warning in preflight.check(root, config, loop, until):
            warn(f"warning: {warning}")
        _run(root, LoopStore(root, name), loop, detach, as_json)
    except UserError:
        LoopStore(root, name).delete_if_never_started(loop)
        raise


@command.command()
@_name_argument
@_run_options
def resume(name: str | None, **options: Any) -> None:
    """Continue a loop, by default the latest. The options given replace the stored ones.

    Example: everyagent loop resume --host codex
    """
    root = project.set_up_root()
    _run(root, store.find(root, name), None, **options)


@command.command()
@_name_argument
@click.option("--follow", is_flag=True, help="Print each step until the loop ends.")
@json_option
def status(name: str | None, follow: bool, as_json: bool) -> None:
    """Show the rounds of a loop, by default the latest.

    Example: everyagent loop status --follow
    """
    root = project.set_up_root()
    found, progress = store.find(root, name), Progress()
    while (loop := found.load_current()).state == "running" and follow:
        if not as_json:
            progress(loop)
        time.sleep(0.5)
    if not as_json:
        show_rounds(loop)
    _report(loop, as_json)
    others = [one.name for one in store.every(root) if one.name != loop.name]
    if others and not (as_json or name):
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
    _report(runner.stop(root, store.find(root, active[0] if active else name)), as_json)


def _run(
    root: str, loop_store: LoopStore, new: Loop | None, detach: bool, as_json: bool, **options: Any
) -> None:
    """Runs the `new` loop, or else resumes the stored one, and exits."""
    with loop_store.runner_lock():
        if new and os.path.exists(loop_store.file):
            raise UserError(f"Another loop has just taken the name {loop_store.name}. Try again.")
        loop = new or loop_store.load()
        if loop.state == "done":
            raise UserError(f"The loop {loop.name} is done.")
        if not new:
            loop = relocation.into(root, loop)
            loop_store.save(loop)
            loop = create.with_options(root, loop, **options)
        if detach:
            loop_store.save(replace(loop, has_started=False))
        else:
            loop = _run_here(root, loop_store, loop, as_json)
    if detach:
        loop = _start_in_background(root, loop_store)
    _report(loop, as_json)
    sys.exit(0 if detach or loop.state == "done" else 1)


def _run_here(root: str, loop_store: LoopStore, loop: Loop, as_json: bool) -> Loop:
    on_end = load(root).loop.notify  # It is read now, while it is known to be trusted.
    _stop_on_signals()
    if not as_json:
        say(f"Loop {loop.name}, on the branch {loop.place.branch}.")
    running = runner.Runner(loop_store, loop, None if as_json else Progress(loop))
    try:
        return running.run()
    finally:
        if on_end and running.loop.has_started and (failure := notify.send(root, running.loop, on_end)):
            warn(f"warning: {failure}")


def _start_in_background(root: str, loop_store: LoopStore) -> Loop:
    """Waits until the new runner has its worktree and sandbox, so that errors in those are shown here."""
    with open(loop_store.path("runner.log"), "w+", errors="replace") as log:
        argv = [sys.executable, "-P", "-m", "everyagent", "loop", "resume", loop_store.name]
        child = subprocess.Popen(
            argv, cwd=root, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True
        )
        while child.poll() is None and not loop_store.load().has_started:
            time.sleep(0.05)
        if child.returncode == 2:
            log.seek(0)
            raise UserError(log.read().partition("error: ")[2].strip())
    return loop_store.load()


def _stop_on_signals() -> None:
    """The first signal stops the loop. Later ones are ignored, so that they cannot interrupt the commit."""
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
