"""Refusing a write to a generated file, and telling the agent which source to edit instead."""

from everyagent import project
from everyagent.hook_protocol.event import Event, Reply
from everyagent.sync.lockfile import light_reader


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
