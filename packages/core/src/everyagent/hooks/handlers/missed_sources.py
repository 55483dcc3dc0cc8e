"""Giving a host the instructions and skills that it does not find by itself."""

import os

from everyagent import project
from everyagent.hook_protocol.event import Event, Reply

# Such a host cuts a hook's message off at 10,000 characters.
MAX_INSTRUCTIONS_LENGTH = 5000
MAX_SKILL_LIST_LENGTH = 3500


def supply_instructions(event: Event) -> Reply | None:
    """Sends the root's `AGENTS.md`, or only its path if it is long."""
    if not _is_needed(event) or _host_loads_instructions(event) or not project.holds(event.root, "AGENTS.md"):
        return None
    file = os.path.realpath(os.path.join(event.root, "AGENTS.md"))
    with open(file, encoding="utf-8-sig", errors="replace") as opened:
        text = opened.read(MAX_INSTRUCTIONS_LENGTH + 1)
    if len(text) > MAX_INSTRUCTIONS_LENGTH:
        return Reply(message=f"Before anything else, read the project's instructions in {file}.")
    return Reply(message=f"The project's instructions, from {file}:\n\n{text}")


def list_skills(event: Event) -> Reply | None:
    """Sends the path and the description of each skill that the model may choose by itself."""
    if not _is_needed(event):
        return None
    from everyagent.formats import frontmatter
    from everyagent.sync.features.skills import source as skills_source
    from everyagent.sync.paths import SKILL_FILE, SKILLS
    from everyagent.sync.tree.staging import Tree
    from everyagent.sync.tree.stores import Disk

    tree, listing = Tree(Disk(event.root)), ""
    for skill in skills_source.read_all(tree):
        if skill.only_by_request or (skill.hosts and event.host.id not in skill.hosts):
            continue
        path = f"{skill.folder}/{SKILL_FILE}"
        description = frontmatter.read(tree.data(path), path).fields.get("description", "")
        listing += f"- {path}: {' '.join(str(description).split())}\n"
    if not listing:
        return None
    if len(listing) > MAX_SKILL_LIST_LENGTH:
        whole_lines = listing[:MAX_SKILL_LIST_LENGTH].rpartition("\n")[0]
        listing = f"{whole_lines}\nThere are more in {SKILLS}."
    heading = f"The project in {event.root} has these skills. Read one's file when it fits the task.\n"
    return Reply(message=heading + listing)


def _is_needed(event: Event) -> bool:
    """A resumed session still has what we sent when it first started."""
    return event.host.needs_sources_from_hook and event.source != "resume"


def _host_loads_instructions(event: Event) -> bool:
    """It does if it was started at the root, and no file that it prefers to `AGENTS.md` is there."""
    from everyagent.hosts import catalog

    instructions = catalog.find(event.host.id).instructions
    preferred = instructions.hidden_by if instructions else ()
    is_hidden = any(os.path.exists(os.path.join(event.root, name)) for name in preferred)
    return os.path.samefile(event.cwd, event.root) and not is_hidden
