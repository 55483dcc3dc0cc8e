"""The `everyagent` command: finds the subcommand, and turns failures into messages."""

import os
import sys
from importlib import import_module

import click

from everyagent.cli import commands
from everyagent.cli.output import warn
from everyagent.support.errors import UserError, did_you_mean

# The commands by task. Each is the module of that name in `commands/`.
SECTIONS = {
    "Set up": ("init", "sync", "status", "mcp", "hosts", "remove"),
    "Check": ("doctor", "verify", "context", "check", "scrub"),
    "Carry work between agents": ("resume", "handoff", "sessions", "checkpoint", "docs"),
    "Let agents work": ("loop", "review"),
    "Share beyond one repository": ("pack", "plugin", "fleet"),
    "For hosts and git": ("hook",),
}


class LazyGroup(click.Group):
    """Imports only the command that was asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(name for names in SECTIONS.values() for name in names)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.list_commands(ctx)))
        for title, names in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(width), _load(name).short_help or "") for name in names])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        known = self.list_commands(ctx)
        if cmd_name in known:
            return _load(cmd_name)
        if ctx.resilient_parsing:
            return None
        raise click.UsageError(f"There is no command {cmd_name!r}. {did_you_mean(cmd_name, known)}", ctx)


def _load(name: str) -> click.Command:
    return _with_full_summaries(import_module(f"{commands.__name__}.{name}").command)


def _with_full_summaries(command: click.Command) -> click.Command:
    """In a list of commands, click would shorten each summary to one line. This lets it wrap instead."""
    command.short_help = command.get_short_help_str(limit=200)
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            _with_full_summaries(subcommand)
    return command


def _change_folder(_ctx: click.Context, _option: click.Parameter, folder: str | None) -> None:
    if folder:
        os.chdir(folder)


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.option(
    "-C",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False),
    callback=_change_folder,
    expose_value=False,
    help="Run as if started in DIR.",
)
@click.version_option(package_name="everyagent", message="%(prog)s %(version)s")
def app() -> None:
    """One setup, one commit gate and one memory for every AI coding agent.

    Example: everyagent init --host claude --host codex
    """


def run() -> None:
    """Runs the command line. Errors end here: status 2 for the user's, and 3 for our own."""
    try:
        app(prog_name="everyagent")
    except UserError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except Exception as error:
        _crash(error)


def _crash(error: Exception) -> None:
    """Reports a bug of ours, as opposed to a mistake in the user's input."""
    import tempfile
    import traceback

    with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="everyagent-crash-", delete=False) as log:
        traceback.print_exception(error, file=log)
    warn(f"error: a bug in everyagent ({type(error).__name__}). Please report it with {log.name}")
    sys.exit(3)


def _fail(message: str) -> None:
    warn(f"error: {message}")
    sys.exit(2)
