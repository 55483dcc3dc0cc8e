"""`everyagent review`: other agents review the branch."""

import os
import signal
import sys
from uuid import uuid4

import click

from everyagent import project
from everyagent.cli.headless_options import host_ids, parse_duration, pass_option
from everyagent.cli.options import complete_host, json_option
from everyagent.cli.output import print_json, warn
from everyagent.cli.review_report import show_review
from everyagent.headless.launch import MARKER_VARIABLE
from everyagent.review import reviewers, subject
from everyagent.support.errors import UserError


@click.command("review")
@click.option(
    "--host",
    "hosts",
    metavar="HOST",
    multiple=True,
    required=True,
    callback=host_ids,
    shell_complete=complete_host,
    help="A reviewer; several run side by side.",
)
@click.option("--base", metavar="REF", help="The branch to compare with. [default: the main branch]")
@click.option("--goal", metavar="TEXT", help="What the change is for. [default: from the latest brief]")
@pass_option
@click.option("--time", type=parse_duration, default="20m", metavar="TIME", help="The limit. [default: 20m]")
@json_option
def command(
    hosts: tuple[str, ...],
    base: str | None,
    goal: str | None,
    host_args: dict[str, list[str]],
    time: float,
    as_json: bool,
) -> None:
    """Have another agent review the branch and its uncommitted changes. This spends your tokens.

    Exits 1 if a finding is serious, or if a reviewer gave no answer that can be read.

    Example: everyagent review --host codex --base main
    """
    if MARKER_VARIABLE in os.environ:
        raise UserError("An unattended agent cannot start a review. Use `everyagent loop start --review`.")
    reviewers.require_usable(hosts)
    changes = subject.of_checkout(project.find_root(), base, goal)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # The reviewers must end with us.
    if not as_json:
        warn(f"Asking {', '.join(hosts)} to review the changes since {changes.base[:12]}.")
    review = reviewers.review(changes, reviewers.Job(hosts, host_args, time, uuid4().hex))
    if as_json:
        print_json(review)
    else:
        show_review(review)
    sys.exit(0 if review.passed else 1)
