"""Translating the placeholders in a slash command, such as `$ARGUMENTS`."""

import re

from everyagent.formats.frontmatter import Document
from everyagent.hosts.schema.places import CommandPlace
from everyagent.sync.features.front_matter import first_line, with_standard_keys
from everyagent.sync.features.prompts.source import Prompt
from everyagent.sync.features.translation import HostForm, SourceForm

KEYS = ("description", "argument-hint")
ARGUMENTS = "$ARGUMENTS"
# This is appended for a host that does not fill the placeholder in.
_EXPLANATION = f"\n\n({ARGUMENTS} stands for what the user wrote with the request.)"


def to_host(command: Prompt, place: CommandPlace) -> HostForm:
    body, losses = command.document.body, []
    if re.search(r"\$[1-9]\b", body) and not place.positional:
        losses.append("`$1` and the like are not filled in")
    if "!`" in body and not place.runs_shell:
        losses.append("!`command` is not run")
    description = command.document.fields.get("description") or first_line(body) or command.name
    fields = {"description": description} if place.is_skill else {}
    if place.arguments:
        body = body.replace(ARGUMENTS, place.arguments)
    elif ARGUMENTS in body:
        body += _EXPLANATION
    return HostForm(fields, body, tuple(losses))


def from_host(document: Document, place: CommandPlace) -> SourceForm:
    native = with_standard_keys(document.fields)
    fields = {key: native.pop(key) for key in KEYS if key in native}
    body = document.body.replace(place.arguments or ARGUMENTS, ARGUMENTS).replace(_EXPLANATION, "")
    return SourceForm(Document(fields, body), native)
