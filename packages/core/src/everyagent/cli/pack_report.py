"""Showing what the `pack` commands did."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from stat import S_IWUSR

from everyagent.cli.output import print_json, print_table, say, some_of, warn
from everyagent.packs import inspection, store
from everyagent.packs.contents import Contents
from everyagent.packs.personal import Switch
from everyagent.packs.standing import Standing
from everyagent.packs.store import Pack


def switch_as_data(switch: Switch) -> dict[str, object]:
    return {
        "generation": switch.after.generation,
        **_changes(switch),
        "folders": {folder: install_dir.mode for folder, install_dir in switch.after.folders.items()},
        **warnings_as_data(switch.fetched),
    }


def show_switch(switch: Switch, as_json: bool) -> None:
    if as_json:
        print_json(switch_as_data(switch))
        return
    changes = _changes(switch)
    for verb, names in changes.items():
        if names:
            say(f"{verb.title()}: {some_of(names)}")
    if not any(changes.values()):
        say("No skill changed.")
    if switch.after.generation:
        say(f"Generation {switch.after.generation} is active in:")
    for folder, install_dir in switch.after.folders.items():
        say(f"  {folder} ({'links' if install_dir.mode == 'link' else 'copies'})")
    show_warnings(switch.fetched)


def _changes(switch: Switch) -> dict[str, list[str]]:
    old, new = _parts(switch.before.generation), _parts(switch.after.generation)
    return {
        "added": [name for name in new if name not in old],
        "changed": [name for name in new if name in old and old[name] != new[name]],
        "removed": [name for name in old if name not in new],
    }


def _parts(generation: str) -> dict[str, str]:
    """Each skill's hash and each prompt's text, by a name such as `review` or `commands/ship.md`."""
    manifest = store.manifest(generation)
    prompts = (pair for pack in manifest.packs.values() for pair in pack.prompts.items())
    return manifest.skills | {path.partition("/")[2]: text for path, text in prompts}


@contextmanager
def naming_backups() -> Iterator[None]:
    """Names the skills that the store keeps, instead of deleting them, because somebody changed them."""
    before = store.backups()
    try:
        yield
    finally:
        for folder in sorted(store.backups() - before):
            # What a pack installs is read-only.
            files = [
                path for path in Path(folder).rglob("*") if path.is_file() and path.stat().st_mode & S_IWUSR
            ]
            names = some_of(sorted(path.relative_to(folder).as_posix() for path in files))
            warn(f"Kept in {folder}: {names or 'a skill'}, which somebody had added or changed.")


def show_standings(standings: list[Standing], option: str) -> None:
    rows = (
        [
            one.name,
            one.kind,
            one.source,
            one.ref,
            one.pinned[:12],
            one.newer_tag or one.latest[:12],
            one.state,
        ]
        for one in standings
    )
    print_table(["name", "kind", "source", "ref", "pinned", "latest", "state"], rows)
    for one in standings:
        if one.reason:
            say(f"{one.name} was not checked: {one.reason}", "yellow")
        elif one.state == "behind":
            ref = f" --ref {one.newer_tag}" if one.newer_tag else ""
            say(f"Run `everyagent pack update{option} {one.name}{ref}`.")


def warnings_as_data(fetched: dict[str, Contents]) -> dict[str, list[str]]:
    return {
        "scripts": [path for found in fetched.values() for path in found.scripts],
        "not_installed": [line for found in fetched.values() for line in found.not_installed],
        "findings": [inspection.describe(one) for found in fetched.values() for one in found.findings],
    }


def show_warnings(fetched: dict[str, Contents]) -> None:
    found = warnings_as_data(fetched)
    if found["scripts"]:
        say(
            f"Scripts that an agent may run (none was run; --json lists all): {some_of(found['scripts'])}",
            "yellow",
        )
    for line in found["findings"]:
        say(f"Warning: {line}", "yellow")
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
