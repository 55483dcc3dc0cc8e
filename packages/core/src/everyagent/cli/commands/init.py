import os
from collections import Counter
from functools import partial

import click

from everyagent import project
from everyagent.cli import setup_report, setup_run
from everyagent.cli.commands import plugin
from everyagent.cli.options import chosen_hosts, host_option, json_option
from everyagent.cli.output import on_terminal, print_json, print_table, say, some_of
from everyagent.config.schema import FEATURES, Feature
from everyagent.hosts import detect
from everyagent.support.errors import UserError, did_you_mean
from everyagent.sync import init
from everyagent.sync.engine import Outcome
from everyagent.sync.tree.home import Home
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Disk

_COUNTED = ("instructions", "rules", "skills", "commands", "agents", "mcp", "permissions")


def _features(_ctx: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> list[str]:
    names = [name.strip().lower() for text in given for name in text.split(",")]
    for name in (name for name in names if name not in FEATURES):
        raise click.BadParameter(f"There is no feature {name!r}. {did_you_mean(name, list(FEATURES))}")
    return names


_feature_option = partial(
    click.option,
    metavar="FEATURE",
    multiple=True,
    callback=_features,
    shell_complete=lambda _ctx, _option, typed: [name for name in FEATURES if name.startswith(typed)],
)


@click.command("init")
@host_option
@click.option("--all", "everything", is_flag=True, help="Every host that everyagent knows.")
@_feature_option("--only", help="Switch the others off.")
@_feature_option("--without", help=", ".join(FEATURES) + ".")
@setup_run.dry_run_option
@setup_run.global_option
@json_option
def command(
    hosts: tuple[str, ...],
    everything: bool,
    only: list[Feature],
    without: list[Feature],
    dry_run: bool,
    personal: bool,
    as_json: bool,
) -> None:
    """Adopt the repository's agent setup, and give it to every selected host.

    Hosts are added to those already selected. With no flag, they come from EVERYAGENT_HOST, then from the
    host that runs the command, then from the files in the repository.

    Example: everyagent init --host claude --host codex
    """
    host_ids: list[str] | None = chosen_hosts(hosts, everything, personal)
    where = Home(project.user_root()) if personal else Disk(project.find_root())
    if where.root == os.path.realpath(os.path.expanduser("~")):
        raise UserError(
            "This is your home folder. Run `init` in a project, or `init --global` for your own setup."
        )
    if not (host_ids or personal):
        host_ids = detect.from_environment(os.environ) or _ask(where.root, as_json)
    if host_ids is None:
        say("Skipped. Nothing was changed.")
        return
    if not (personal or only or as_json or "docs" in without) and _declines_documents(where.root):
        without = [*without, "docs"]
    stage = partial(init.stage, host_ids=host_ids, only=only, without=without)
    if dry_run:
        outcome = stage(Tree(where))
        setup_run.preview(outcome, outcome.notes, as_json)
        return
    outcome = setup_run.change(where, lambda tree: setup_run.unless_edited(stage(tree), as_json))
    gate = setup_run.wire(outcome)
    if as_json:
        extras = {"hosts": _counts(outcome), "adopted": outcome.adopted, "gate": gate}
        print_json(setup_report.as_data(outcome, outcome.notes) | extras)
    else:
        _show(outcome, gate)
        if not personal:
            plugin.offer(tuple(host for host in outcome.config.hosts if outcome.config.has("hooks", host)))


def _ask(root: str, as_json: bool) -> list[str] | None:
    """None if the user skips."""
    is_set_up = project.is_set_up(root)
    # Once a project is set up, the files of one host that others read too would look like a wish for it.
    detected = [] if is_set_up else detect.in_repository(root)
    if as_json or not on_terminal():
        if not detected and not is_set_up:
            raise UserError("No host's files are here. Name one with --host; `everyagent hosts` lists them.")
        return detected
    from everyagent.cli import host_picker
    from everyagent.config.load import load

    return host_picker.ask(detected, load(root).hosts if is_set_up else ())


def _declines_documents(root: str) -> bool:
    """Asked once, when the project is set up."""
    if project.is_set_up(root) or not on_terminal():
        return False
    question = "Let agents share decisions and notes, through an MCP server of ours?"
    return not click.confirm(question, default=True)


def _counts(outcome: Outcome) -> dict[str, dict[str, int]]:
    counts = Counter((delivery.host, delivery.feature) for delivery in outcome.plan.deliveries)
    return {
        host_id: {feature: counts[host_id, feature] for feature in _COUNTED}
        for host_id in outcome.config.hosts
    }


def _show(outcome: Outcome, gate: list[str]) -> None:
    for feature in dict.fromkeys(item.feature for item in outcome.adopted):
        names = [item.name for item in outcome.adopted if item.feature == feature]
        say(f"Adopted {feature}: {some_of(names)}")
    setup_report.show_changes(outcome)
    for line in [*gate, ""]:
        say(line)
    counts = _counts(outcome)
    print_table(
        ["host", *_COUNTED], ([name, *(str(n or "-") for n in row.values())] for name, row in counts.items())
    )
    setup_report.show_notes("Notes", (note for note in outcome.notes if not note.is_step))
    setup_report.show_notes("Left to you", (note for note in outcome.notes if note.is_step))
