import re
import sys

import click

from everyagent.cli import pack_report
from everyagent.cli.options import host_option, json_option
from everyagent.cli.output import print_json, say
from everyagent.packs import activation, personal, sources
from everyagent.support.errors import counted

project_option = click.option("--project", is_flag=True, help="This project's packs, in .agents/skills.")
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
@click.option("--name", default="", help="What to call the pack; by default, as its source ends.")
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
        pack_report.switched(personal.add(name, origin, tuple(catalog.ids_in(hosts))), as_json)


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
        pack_report.switched(personal.update(names, ref), as_json)


@command.command()
@click.argument("names", metavar="PACK...", nargs=-1, required=True)
@project_option
@force_option
@json_option
def remove(names: tuple[str, ...], project: bool, force: bool, as_json: bool) -> None:
    """Take packs out of every host. With the last one, the store goes too.

    Example: everyagent pack remove skills
    """
    if project:
        from everyagent.cli import pack_project

        pack_project.remove(names, force, as_json)
    else:
        pack_report.switched(personal.remove(names), as_json)


@command.command("list")
@project_option
@json_option
def list_packs(project: bool, as_json: bool) -> None:
    """Show the packs, and the generations that are kept.

    Example: everyagent pack list
    """
    if project:
        from everyagent.cli import pack_project

        pack_report.listing(pack_project.installed(), [], as_json)
    else:
        pack_report.listing(personal.installed(), personal.generations(), as_json)


@command.command()
@project_option
@json_option
def verify(project: bool, as_json: bool) -> None:
    """Check every host's skills against the active generation.

    Example: everyagent pack verify
    """
    from everyagent.cli import pack_project

    faults = pack_project.verify() if project else activation.verify()
    if as_json:
        print_json({"faults": faults})
    else:
        remedy = "pack update --project --force" if project else "doctor --fix"
        for fault in faults:
            say(f"{fault.path}: {fault.problem}")
        say(f"`everyagent {remedy}` repairs this." if faults else "Every skill is as its pack has it.")
    sys.exit(1 if faults else 0)


@command.command()
@click.argument("generation", default="")
@json_option
def rollback(generation: str, as_json: bool) -> None:
    """Return to the generation before this one, or to the one named. It needs no network.

    Example: everyagent pack rollback
    """
    pack_report.switched(personal.rollback(generation), as_json)


@command.command()
@click.option(
    "--keep", type=click.IntRange(0), default=1, help="How many to keep for `rollback`; by default 1."
)
@json_option
def gc(keep: int, as_json: bool) -> None:
    """Delete the generations that are not in use.

    Example: everyagent pack gc --keep 3
    """
    deleted = personal.collect(keep)
    print_json({"deleted": deleted}) if as_json else say(f"Deleted {counted(len(deleted), 'generation')}.")
