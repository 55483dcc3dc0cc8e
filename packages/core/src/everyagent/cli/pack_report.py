"""Showing what the `pack` commands did."""

from everyagent.cli.output import print_json, print_table, say, some_of
from everyagent.packs import store
from everyagent.packs.contents import Contents
from everyagent.packs.personal import Switch
from everyagent.packs.store import Pack


def show_switch(switch: Switch, as_json: bool) -> None:
    old = store.manifest(switch.before.generation).skills
    new = store.manifest(switch.after.generation).skills
    changes = {
        "added": [name for name in new if name not in old],
        "changed": [name for name in new if name in old and old[name] != new[name]],
        "removed": [name for name in old if name not in new],
    }
    folders = {folder: install_dir.mode for folder, install_dir in switch.after.folders.items()}
    if as_json:
        print_json(
            {
                "generation": switch.after.generation,
                **changes,
                "folders": folders,
                **warnings_as_data(switch.fetched),
            }
        )
        return
    for verb, names in changes.items():
        if names:
            say(f"{verb.title()}: {some_of(names)}")
    if not any(changes.values()):
        say("No skill changed.")
    if switch.after.generation:
        say(f"Generation {switch.after.generation} is active in:")
    for folder, mode in folders.items():
        say(f"  {folder} ({'links' if mode == 'link' else 'copies'})")
    show_warnings(switch.fetched)


def warnings_as_data(fetched: dict[str, Contents]) -> dict[str, list[str]]:
    return {
        "scripts": [path for found in fetched.values() for path in found.scripts],
        "not_installed": [line for found in fetched.values() for line in found.not_installed],
    }


def show_warnings(fetched: dict[str, Contents]) -> None:
    found = warnings_as_data(fetched)
    if found["scripts"]:
        say(
            f"Scripts that an agent may run (none was run; --json lists all): {some_of(found['scripts'])}",
            "yellow",
        )
    for line in found["not_installed"]:
        say(f"Not installed: {line}", "yellow")


def show_list(packs: dict[str, Pack], generations: list[str], as_json: bool) -> None:
    if as_json:
        print_json({"packs": packs, "generations": generations})
    elif not packs:
        say("There are no packs. Add one with `everyagent pack add SOURCE`.")
    else:
        rows = (
            [
                name,
                pack.origin.source,
                pack.origin.ref,
                pack.commit[:12],
                pack.hash[:12],
                some_of([*pack.skills]),
            ]
            for name, pack in packs.items()
        )
        print_table(["pack", "source", "ref", "commit", "content", "skills"], rows)
        if generations:
            say(f"\nGenerations, the active one first: {', '.join(generations)}")
