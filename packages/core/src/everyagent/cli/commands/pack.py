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
    "--force", is_flag=True, help="With --project: discard edits to the pack's files."
)
ref_option = click.option("--ref", default="", help="A branch, tag or commit.")


@click.group("pack")
def command() -> None:
    """Install versioned packs of skills, for every host at once.

    Example: everyagent pack add https://example.com/team/skills.git --ref v2
    """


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
@json_option
def add(
    source: str,
    ref: str,
    subfolder: str,
    picked: tuple[str, ...],
    name: str,
    hosts: tuple[str, ...],
    project: bool,
    as_json: bool,
) -> None:
    """Add the skills of a folder, an archive or a git URL. Nothing in the pack is run.

    Example: everyagent pack add ./skills.zip --skill review
    """
    from everyagent.hosts import catalog

    origin = sources.parse(source, ref, subfolder, picked)
    name = re.sub(r"[^\w.-]+", "-", name or origin.default_name) or "pack"
    if project:
        from everyagent.cli import pack_project

        pack_project.add(name, origin, as_json)
    else:
        pack_report.show_switch(personal.add(name, origin, tuple(catalog.ids_in(hosts))), as_json)


@command.command()
@click.argument("names", metavar="[PACK]...", nargs=-1)
@ref_option
@project_option
@force_option
@json_option
def update(names: tuple[str, ...], ref: str, project: bool, force: bool, as_json: bool) -> None:
    """Fetch packs again; all of them, if none is named.

    Example: everyagent pack update skills --ref v3
    """
    if project:
        from everyagent.cli import pack_project

        pack_project.update(names, ref, force, as_json)
    else:
        pack_report.show_switch(personal.update(names, ref), as_json)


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

        pack_project.remove(names, force, as_json)
    else:
        pack_report.show_switch(personal.remove(names), as_json)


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
