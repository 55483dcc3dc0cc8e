"""The sources that a host did not find by itself. It cuts what a hook says at 10,000 characters."""

import os

from everyagent import project
from everyagent.hook_protocol.event import Event, Reply

MOST_INSTRUCTIONS = 5000
MOST_LISTING = 3500


def supply_instructions(event: Event) -> Reply | None:
    if not _is_needed(event):
        return None
    from everyagent.hosts import catalog

    file = os.path.realpath(os.path.join(event.root, "AGENTS.md"))
    reading = catalog.find(event.host.id).instructions
    is_hidden = reading and any(os.path.exists(os.path.join(event.root, name)) for name in reading.hidden_by)
    is_loaded = os.path.samefile(event.cwd, event.root) and not is_hidden
    if is_loaded or not project.holds(event.root, "AGENTS.md"):
        return None
    with open(file, encoding="utf-8-sig", errors="replace") as opened:
        text = opened.read(MOST_INSTRUCTIONS + 1)
    if len(text) > MOST_INSTRUCTIONS:
        return Reply(say=f"Before anything else, read the project's instructions in {file}.")
    return Reply(say=f"The project's instructions, from {file}:\n\n{text}")


def list_skills(event: Event) -> Reply | None:
    if not _is_needed(event):
        return None
    from everyagent.formats import frontmatter
    from everyagent.sync.features.skills import source as skills_source
    from everyagent.sync.paths import SKILL_FILE, SKILLS
    from everyagent.sync.tree.staging import Tree
    from everyagent.sync.tree.stores import Disk

    tree, lines = Tree(Disk(event.root)), []
    for skill in skills_source.read_all(tree):
        if not skill.only_by_request and event.host.id in (skill.hosts or (event.host.id,)):
            path = f"{skill.folder}/{SKILL_FILE}"
            description = frontmatter.read(tree.data(path), path).fields.get("description", "")
            lines.append(f"- {path}: {' '.join(str(description).split())}\n")
    listing = "".join(lines)
    if len(listing) > MOST_LISTING:
        listing = listing[:MOST_LISTING].rpartition("\n")[0] + f"\nThere are more in {SKILLS}."
    heading = f"The project in {event.root} has these skills. Read one's file when it fits the task.\n"
    return Reply(say=heading + listing) if lines else None


def _is_needed(event: Event) -> bool:
    """A resumed session still has what we said at its start."""
    return event.host.needs_sources_from_hook and event.source != "resume"
