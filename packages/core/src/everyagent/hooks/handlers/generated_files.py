"""Sending the agent from a generated file to its source, and from a changed source to `sync`."""

from everyagent import project
from everyagent.hook_protocol.event import Event, Reply
from everyagent.sync.lockfile import light_reader

_SOURCE_FOLDERS = (
    ".agents/skills/",
    *(f"{project.FOLDER}/{name}/" for name in ("rules", "commands", "agents", "skills")),
)


def refuse_write(event: Event) -> Reply | None:
    names = project.inside(event.root, event.paths)
    if not names:
        return None
    generated = light_reader.generated_files(event.root)
    for name in names:
        if name in generated and not generated[name].get("adopted"):  # The team's own files stay theirs.
            source = generated[name].get("source", project.CONFIG)
            return Reply(
                deny=f"everyagent: {name} is generated, so a change there would count as drift."
                f" Nothing was written. Edit {source} instead, then run `everyagent sync`."
            )
    return None


def ask_for_sync(event: Event) -> Reply | None:
    names = project.inside(event.root, event.paths)
    if not any(name.startswith(".") or name.endswith(".md") for name in names):
        return None  # An ordinary write does not wait for the lockfiles to be read.
    generated = light_reader.generated_files(event.root)
    copied = {entry.get("source") for entry in generated.values()}
    for name in names:
        if name.startswith(_SOURCE_FOLDERS) or name == project.CONFIG or name in copied or name in generated:
            return Reply(
                message=f"everyagent: other agents get {name} through copies."
                " When you have finished editing it, run `everyagent sync`."
            )
    return None
