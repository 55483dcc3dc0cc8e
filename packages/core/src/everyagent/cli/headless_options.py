"""The options that `loop` and `review` share."""

import re
import shlex
from collections.abc import Sequence

import click

from everyagent.hosts import catalog
from everyagent.support.errors import UserError

_SECONDS_PER_UNIT = {"s": 1, "m": 60, "h": 3600}


def parse_duration(text: str) -> float:
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?([smh])", text.strip().lower())
    if not (found and float(found[1])):
        raise ValueError("write a time such as 90s, 20m or 2h")
    return float(found[1]) * _SECONDS_PER_UNIT[found[2]]


def host_ids(_ctx: click.Context, _option: click.Parameter, given: Sequence[str]) -> tuple[str, ...]:
    """Keeps the order, which says who goes first."""
    return tuple(dict.fromkeys(catalog.find(name).id for text in given for name in text.split(",")))


def _arguments_by_host(
    _ctx: click.Context, _option: click.Parameter, given: Sequence[tuple[str, str]]
) -> dict[str, list[str]]:
    arguments = {}
    for name, text in given:
        try:
            arguments[catalog.find(name).id] = shlex.split(text)
        except ValueError as error:
            raise UserError(f"--pass cannot read {text!r}: {error}.") from None
    return arguments


pass_option = click.option(
    "--pass",
    "host_args",
    metavar="HOST ARGS",
    nargs=2,
    multiple=True,
    callback=_arguments_by_host,
    help="Options for a host.",
)
