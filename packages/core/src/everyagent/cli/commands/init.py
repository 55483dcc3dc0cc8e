import os
from functools import partial
from pathlib import Path

import click
from msgspec.structs import replace

from everyagent import project
from everyagent.cli import inventory_report, new_notes, setup_report, setup_run
from everyagent.cli.commands import plugin
from everyagent.cli.options import chosen_hosts, complete_host, host_option, json_option
from everyagent.cli.output import on_terminal, print_json, say, some_of
from everyagent.config.schema import FEATURES, Feature
from everyagent.context import growth
from everyagent.formats import structured
from everyagent.gate import attribution_practice
from everyagent.hosts import catalog, detect
from everyagent.support.errors import UserError, did_you_mean
from everyagent.sync import init, transaction
from everyagent.sync.adoption.results import Adopted, Choices
from everyagent.sync.engine import Outcome
from everyagent.sync.inventory.collect import take_inventory
from everyagent.sync.inventory.model import Inventory
from everyagent.sync.tree.home import Home
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Disk


def _features(_ctx: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    names = tuple(name.strip().lower() for text in given for name in text.split(","))
    for name in names:
        if name not in FEATURES:
            raise click.BadParameter(f"There is no feature {name!r}. {did_you_mean(name, list(FEATURES))}")
    return names


def _from_root(_ctx: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    root = project.find_root()
    # Only the folder's links are followed, because the file itself may be a link.
    paths = [Path(one).absolute() for one in given]
    names = tuple(project.relative(root, str(path.parent.resolve() / path.name)) for path in paths)
    if any(map(project.is_outside, names)):
        raise click.BadParameter(f"It must be in the project, {root}.")
    return names


_feature_option = partial(
    click.option,
    metavar="FEATURE",
    multiple=True,
    callback=_features,
    shell_complete=lambda _ctx, _option, typed: [name for name in FEATURES if name.startswith(typed)],
)
_path_option = partial(click.option, multiple=True, type=click.Path(exists=True), callback=_from_root)


@click.command("init")
@host_option
@click.option("--all", "everything", is_flag=True, help="Every host that everyagent knows.")
@_feature_option("--only", help="Switch the other features off.")
@_feature_option("--without", help="Switch a feature off: " + ", ".join(FEATURES) + ".")
@click.option(
    "--prefer",
    metavar="HOST",
    multiple=True,
    shell_complete=complete_host,
    help="Where hosts have different versions of something, take this host's.",
)
@_path_option("--share", metavar="FILE", help="Give one host's instruction file, such as CLAUDE.md, to all.")
@_path_option("--exclude", metavar="DIR", help="Leave the instruction files in this folder alone.")
@click.option(
    "--extends", metavar="SOURCE", multiple=True, help="Take the whole setup of a git URL or a folder."
)
@click.option("--docs", is_flag=True, help="Give agents the documents' tools now, not at the first document.")
@setup_run.dry_run_option
@setup_run.global_option
@json_option
def command(
    hosts: tuple[str, ...],
    everything: bool,
    only: tuple[Feature, ...],
    without: tuple[Feature, ...],
    prefer: tuple[str, ...],
    share: tuple[str, ...],
    exclude: tuple[str, ...],
    extends: tuple[str, ...],
    docs: bool,
    dry_run: bool,
    personal: bool,
    as_json: bool,
) -> None:
    """Adopt the repository's agent setup, and give it to every selected host.

    Hosts are added to those already selected. With no flag, they come from EVERYAGENT_HOST, then from the
    host that runs the command, then from the files in the repository.

    Example: everyagent init --host claude --host codex
    """
    disk = Home(project.user_root()) if personal else Disk(project.find_root())
    if disk.root == os.path.realpath(os.path.expanduser("~")):
        raise UserError(
            "This is your home folder. Run `init` in a project, or `init --global` for your own setup."
        )
    may_ask = on_terminal() and not as_json
    host_ids: list[str] | None = chosen_hosts(hosts, everything, personal)
    if not (host_ids or personal):
        # With one of these options in a project that is set up, the user has come for something else.
        is_about_hosts = not (project.is_set_up(disk.root) and (prefer or share or exclude or docs))
        from_environment = detect.from_environment(os.environ, catalog.for_project(disk.root))
        host_ids = from_environment or _ask_for_hosts(disk.root, may_ask and is_about_hosts)
    if host_ids is None:
        say("Skipped. Nothing was changed.")
        return
    preferred = tuple(host_id for name in prefer for host_id in chosen_hosts((name,), False, personal))
    excluded = tuple(f"/{folder}" for folder in exclude)
    options = init.Options(tuple(host_ids), only, without, excluded, Choices(preferred, (), share))
    entries = tuple(_extends_entry(source, disk) for source in extends)
    options = replace(options, extends=entries, inherit=lambda tree: setup_run.stage_inherited(tree).notes)
    if not personal:
        options = replace(options, docs_start=_choose_docs_start(disk.root, options, docs, may_ask))
    attribution = None if personal else _choose_attribution(disk.root, options)
    options = replace(options, attribution=attribution.setting if attribution else None)
    if dry_run:
        outcome = init.stage(Tree(disk), options).outcome
        setup_run.preview(outcome, take_inventory(outcome).notes, as_json)
        return
    if may_ask:
        from everyagent.cli import init_questions

        inventory = take_inventory(init.stage(Tree(disk), options).outcome)
        options = replace(options, choices=init_questions.ask(inventory, options.choices))
    outcome = _run(disk, options, attribution, as_json)
    if not (personal or as_json):
        plugin.offer(tuple(host for host in outcome.config.hosts if outcome.config.has("hooks", host)))


def _extends_entry(source: str, disk: Disk) -> str:
    from everyagent.packs import extends_sources, sources

    return extends_sources.entry_for(sources.parse(source), disk)


def _choose_attribution(root: str, options: init.Options) -> attribution_practice.Choice | None:
    """The choice is made once, when a project with the gate is first set up."""
    if "gate" in options.without or "gate" not in (options.only or FEATURES):
        return None
    gate = structured.read(project.read(root, project.CONFIG), project.CONFIG).get("gate", {})
    if project.holds(root, project.LOCK) or not isinstance(gate, dict) or "attribution" in gate:
        return None
    return attribution_practice.choose(root)


def _run(
    disk: Disk, options: init.Options, attribution: attribution_practice.Choice | None, as_json: bool
) -> Outcome:
    adopted: list[Adopted] = []

    def stage(tree: Tree) -> Outcome:
        result = init.stage(tree, options)
        adopted[:] = result.adopted
        return setup_run.unless_edited(result.outcome, as_json)

    outcome = transaction.run(disk, stage)
    inventory, gate = take_inventory(outcome), setup_run.set_up_clone(outcome)
    if attribution:
        gate.append(str(attribution))
    if as_json:
        counts = inventory_report.counts(inventory, outcome.config.hosts)
        extras = {
            "hosts": counts,
            "adopted": adopted,
            "gate": gate,
            "growth": growth.of(outcome),
            "inventory": inventory_report.as_data(inventory),
        }
        print_json(setup_report.as_data(outcome, inventory.notes) | extras)
    else:
        _show(outcome, adopted, inventory, gate)
    return outcome


def _ask_for_hosts(root: str, may_ask: bool) -> list[str] | None:
    """Returns None if the user skips."""
    known, is_set_up = catalog.for_project(root), project.is_set_up(root)
    # Once a project is set up, it holds files that we wrote, and those say nothing about the team's hosts.
    detected = [] if is_set_up else detect.in_repository(root, known)
    if not may_ask:
        if not detected and not is_set_up:
            raise UserError("No host's files are here. Name one with --host; `everyagent hosts` lists them.")
        return detected
    from everyagent.cli import host_picker
    from everyagent.config.load import load

    return host_picker.ask(known, detected, load(root).hosts if is_set_up else ())


def _choose_docs_start(root: str, options: init.Options, is_wanted: bool, may_ask: bool) -> str:
    """A new project waits for its first document, unless the user says yes. Others keep what they have."""
    if is_wanted or "docs" in options.only:
        return "now"
    if project.is_set_up(root) or options.only or "docs" in options.without:
        return ""
    question = "Give agents tools to record the team's decisions? If not, `init --docs` adds them later."
    return "now" if may_ask and click.confirm(question, default=False) else "first-document"


def _show(outcome: Outcome, adopted: list[Adopted], inventory: Inventory, gate: list[str]) -> None:
    """The notes may be many, so they go first. The screen then ends with what changed and what to do."""
    new_notes.take(outcome.tree.root, inventory.notes)
    notes = [note for note in inventory.notes if not note.is_step]
    setup_report.show_notes("Notes", notes)
    if notes:
        say("")
    inventory_report.show_counts(inventory, outcome.config.hosts)
    say("")
    for feature in dict.fromkeys(item.feature for item in adopted):
        say(f"Adopted {feature}: {some_of([item.name for item in adopted if item.feature == feature])}")
    if nested := inventory_report.nested_instructions(inventory):
        say(f"Nested instructions: {some_of(nested)}")
        say("  If one is a template or a test's input, leave its folder out with `init --exclude DIR`.")
    setup_report.show_changes(outcome)
    for line in gate:
        say(line)
    setup_run.show_growth(outcome)
    setup_report.show_notes("Next steps", (note for note in inventory.notes if note.is_step))
