"""`everyagent pack`: versioned packs of skills."""

import re
import sys

import click

from everyagent.cli import pack_report
from everyagent.cli.options import host_option, json_option
from everyagent.cli.output import print_json, say
from everyagent.packs import activation, personal, sources
from everyagent.support.errors import counted

project_option = click.option(
    "--project", is_flag=True, help="Act on this project's packs, in .agents/skills."
)
force_option = click.option(
    "--force", is_flag=True, help="Overwrite edits of the copied sources, and keep a backup."
)
accept_option = click.option(
    "--accept-findings", is_flag=True, help="Install it although it holds hidden text or a secret."
)
ref_option = click.option("--ref", default="", help="A branch, tag or commit.")


@click.group("pack")
@click.pass_context
def command(ctx: click.Context) -> None:
    """Install versioned packs of skills, for every host at once.

    Example: everyagent pack add https://example.com/team/skills.git --ref v2
    """
    ctx.with_resource(pack_report.naming_backups())


@command.command()
@click.argument("source", type=click.Path(readable=False))
@ref_option
@click.option(
    "--path", "subfolder", default="", metavar="FOLDER", help="Look only in this folder of the source."
)
@click.option("--skill", "picked", multiple=True, metavar="NAME", help="Only this skill; may be repeated.")
@click.option("--name", default="", help="The pack's name. [default: the end of SOURCE]")
@host_option
@project_option
@accept_option
@json_option
def add(
    source: str,
    ref: str,
    subfolder: str,
    picked: tuple[str, ...],
    name: str,
    hosts: tuple[str, ...],
    project: bool,
    accept_findings: bool,
    as_json: bool,
) -> None:
    """Add the skills, commands and subagents of a folder, an archive, a git URL or GitHub's OWNER/REPO.

    Nothing in the pack is run.

    Example: everyagent pack add ./skills.zip --skill review
    """
    from everyagent.hosts import catalog

    origin = sources.parse(source, ref, subfolder, picked)
    name = re.sub(r"[^\w.-]+", "-", name or origin.default_name) or "pack"
    options = personal.Options(accept_findings=accept_findings)
    if project:
        from everyagent.cli import pack_project

        pack_project.add(name, origin, options, as_json)
    else:
        pack_report.show_switch(personal.add(name, origin, tuple(catalog.ids_in(hosts)), options), as_json)


@command.command()
@host_option
@accept_option
@json_option
def install(hosts: tuple[str, ...], accept_findings: bool, as_json: bool) -> None:
    """Install the packs that your own config lists, each at its commit: on a new machine, say.

    Example: everyagent pack install
    """
    from everyagent.hosts import catalog

    options = personal.Options(accept_findings=accept_findings)
    pack_report.show_switch(personal.install(tuple(catalog.ids_in(hosts)), options), as_json)


@command.command()
@project_option
@json_option
def outdated(project: bool, as_json: bool) -> None:
    """Show which packs and extended setups are behind their sources; exit 1 if one is.

    Example: everyagent pack outdated --project
    """
    from everyagent.cli import pack_project
    from everyagent.packs import outdated, personal_setup

    tree = pack_project.open_tree() if project else personal_setup.open_tree()
    packs = pack_project.installed() if project else personal.installed()
    standings = [*outdated.of_packs(packs, in_project=project), *outdated.of_extended(tree)]
    if as_json:
        print_json({"sources": standings})
    elif standings:
        pack_report.show_standings(standings, " --project" if project else "")
    else:
        say(
            "There are no packs and no extended setups."
            + ("" if project else " For a project's, add --project.")
        )
    sys.exit(1 if any(one.state != "current" for one in standings) else 0)


@command.command()
@click.argument("names", metavar="[NAME]...", nargs=-1)
@ref_option
@click.option("--dry-run", is_flag=True, help="Write nothing; show the diff.")
@project_option
@force_option
@accept_option
@json_option
def update(
    names: tuple[str, ...],
    ref: str,
    dry_run: bool,
    project: bool,
    force: bool,
    accept_findings: bool,
    as_json: bool,
) -> None:
    """Fetch packs and extended setups again; all of them, if none is named.

    Example: everyagent pack update skills --ref v3
    """
    from everyagent.cli import pack_update

    request = pack_update.Request(names, ref, personal.Options(force, accept_findings), dry_run, as_json)
    if project:
        pack_update.in_project(request)
    else:
        pack_update.for_person(request)


@command.command()
@click.argument("names", metavar="PACK...", nargs=-1, required=True)
@project_option
@force_option
@json_option
def remove(names: tuple[str, ...], project: bool, force: bool, as_json: bool) -> None:
    """Remove packs from every host. Removing the last one deletes the store.

    Example: everyagent pack remove skills
    """
    if project:
        from everyagent.cli import pack_project

        pack_project.remove(names, personal.Options(force), as_json)
    else:
        pack_report.show_switch(personal.remove(names, personal.Options(force)), as_json)


@command.command("list")
@project_option
@json_option
def list_packs(project: bool, as_json: bool) -> None:
    """Show the packs, and the generations that are kept.

    Example: everyagent pack list
    """
    if project:
        from everyagent.cli import pack_project

        pack_report.show_list(pack_project.installed(), [], as_json)
    else:
        pack_report.show_list(personal.installed(), personal.generations(), as_json)


@command.command()
@project_option
@json_option
def verify(project: bool, as_json: bool) -> None:
    """Check every host's skills against the active generation.

    Example: everyagent pack verify
    """
    from everyagent.cli import pack_project

    findings = pack_project.verify() if project else activation.verify()
    if as_json:
        print_json({"faults": [{"path": one.path, "problem": one.problem} for one in findings]})
    else:
        remedy = "pack update --project --force" if project else "doctor --fix"
        for finding in findings:
            say(f"{finding.path}: {finding.problem}")
        say(f"`everyagent {remedy}` repairs this." if findings else "Every skill matches its pack.")
    sys.exit(1 if findings else 0)


@command.command()
@click.argument("generation", default="")
@json_option
def rollback(generation: str, as_json: bool) -> None:
    """Return to the previous generation, or to the one named. It needs no network.

    Example: everyagent pack rollback
    """
    pack_report.show_switch(personal.rollback(generation), as_json)


@command.command()
@click.option(
    "--keep", type=click.IntRange(0), default=1, help="How many to keep for `rollback`. [default: 1]"
)
@json_option
def gc(keep: int, as_json: bool) -> None:
    """Delete the generations that are not in use.

    Example: everyagent pack gc --keep 3
    """
    deleted = personal.collect_garbage(keep)
    if as_json:
        print_json({"deleted": deleted})
    else:
        say(f"Deleted {counted(len(deleted), 'generation')}.")
