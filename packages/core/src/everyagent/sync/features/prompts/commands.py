"""A slash command's placeholders."""

import re

from everyagent.formats.frontmatter import Document
from everyagent.hosts.schema.places import CommandPlace
from everyagent.sync.features.front_matter import first_line, respelled
from everyagent.sync.features.prompts.source import Prompt
from everyagent.sync.features.translation import Reading, Rendering

KEYS = ("description", "argument-hint")
ARGUMENTS = "$ARGUMENTS"
_EXPLANATION = f"\n\n({ARGUMENTS} stands for what the user wrote with the request.)"


def to_host(command: Prompt, place: CommandPlace) -> Rendering:
    body, losses = command.document.body, []
    if re.search(r"\$[1-9]\b", body) and not place.positional:
        losses.append("`$1` and the like are not filled in")
    if "!`" in body and not place.runs_shell:
        losses.append("!`command` is not run")
    description = command.document.fields.get("description") or first_line(body) or command.name
    fields = {"description": description} if place.is_skill else {}
    if place.arguments:
        return Rendering(fields, body.replace(ARGUMENTS, place.arguments), tuple(losses))
    return Rendering(fields, body + _EXPLANATION * (ARGUMENTS in body), tuple(losses))


def from_host(document: Document, place: CommandPlace, path: str) -> Reading:
    native = respelled(document.fields)
    fields = {key: native.pop(key) for key in KEYS if key in native}
    body = document.body.replace(place.arguments or ARGUMENTS, ARGUMENTS).replace(_EXPLANATION, "")
    return Reading(Document(fields, body), native)
