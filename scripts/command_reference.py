"""The command reference, made from each command's `--help`."""

from collections.abc import Iterator

import click

from everyagent.cli.app import SECTIONS, app

WIDTH = 100


def text() -> str:
    root = click.Context(app, info_name="everyagent", terminal_width=WIDTH, **app.context_settings)
    parts = []
    for title, names in SECTIONS.items():
        parts.append(f"\n## {title}\n")
        for name in names:
            parts += _help_texts(root, name)
    return "".join(parts)


def _help_texts(parent: click.Context, name: str) -> Iterator[str]:
    """Yields the help of a command, and then that of each of its subcommands."""
    assert isinstance(parent.command, click.Group)
    command = parent.command.get_command(parent, name)
    assert command
    context = click.Context(command, parent, info_name=name)
    title = context.command_path.removeprefix("everyagent ")
    yield f"\n### `{title}`\n\n```text\n{command.get_help(context)}\n```\n"
    if isinstance(command, click.Group):
        for subcommand in command.list_commands(context):
            yield from _help_texts(context, subcommand)
