"""Translating the placeholders in a slash command, such as `$ARGUMENTS`."""

import re

from everyagent.formats.frontmatter import Document
from everyagent.hosts.schema.places import CommandPlace
from everyagent.sync.features.front_matter import first_line, with_standard_keys
from everyagent.sync.features.prompts.source import Prompt
from everyagent.sync.features.translation import HostForm, SourceForm

_COUNTS_FROM_ZERO = "`$1` is the second argument here; if you mean the first, write `$ARGUMENTS[0]`"
KEYS = ("description", "argument-hint")
ARGUMENTS = "$ARGUMENTS"
# This is appended for a host that does not fill the placeholder in.
_EXPLANATION = f"\n\n({ARGUMENTS} stands for what the user wrote with the request.)"
# And this for one that fills in no single argument.
_NUMBERS_EXPLANATION = "\n\n($0 stands for the first of these arguments, $1 for the second, and so on: {})"
_NUMBERED = re.compile(r"\$(\d)\b")
_INDEXED = re.compile(r"\$ARGUMENTS\[(\d{1,3})\]")


def to_host(command: Prompt, place: CommandPlace) -> HostForm:
    body, losses = _with_host_numbers(command.document.body, place)
    if "!`" in body and not place.runs_shell:
        losses.append("!`command` is not run")
    description = command.document.fields.get("description") or first_line(body) or command.name
    fields = {"description": description} if place.is_skill else {}
    if place.arguments:
        body = body.replace(ARGUMENTS, place.arguments)
    elif ARGUMENTS in body:
        body += _EXPLANATION
    return HostForm(fields, body, tuple(losses))


def _with_host_numbers(body: str, place: CommandPlace) -> tuple[str, list[str]]:
    """Returns the text with single arguments as the host numbers them, and what works differently there."""
    if not _counts_from_zero(body):
        if not _NUMBERED.search(body) or (place.positional and not place.counts_from_zero):
            return body, []
        if place.counts_from_zero:
            return body, [_COUNTS_FROM_ZERO]
        return body, ["`$1` and the like are not filled in"]
    if place.counts_from_zero:
        return body, []
    first = 1 if place.positional else 0
    body = _INDEXED.sub(lambda match: f"${int(match[1]) + first}", with_indexed_arguments(body))
    if place.positional:
        return body, []
    loss = "`$0` and the like are not filled in, so the model is told what they stand for"
    return body + _NUMBERS_EXPLANATION.format(ARGUMENTS), [loss]


def _counts_from_zero(body: str) -> bool:
    """A text with `$1` but no `$0` was written for a host that counts from 1, as Claude Code once did."""
    return bool(_INDEXED.search(body)) or "0" in _NUMBERED.findall(body)


def with_indexed_arguments(body: str) -> str:
    """Writes each single argument as `$ARGUMENTS[N]`, which has only one meaning."""
    return _indexed(body, first=0 if _counts_from_zero(body) else 1)


def _indexed(body: str, first: int) -> str:
    return _NUMBERED.sub(lambda match: f"{ARGUMENTS}[{int(match[1]) - first}]", body)


def from_host(document: Document, place: CommandPlace) -> SourceForm:
    native = with_standard_keys(document.fields)
    fields = {key: native.pop(key) for key in KEYS if key in native}
    body = document.body.replace(place.arguments or ARGUMENTS, ARGUMENTS).replace(_EXPLANATION, "")
    if (explanation := _NUMBERS_EXPLANATION.format(ARGUMENTS)) in body:
        body = _indexed(body.replace(explanation, ""), first=0)
    elif place.positional and not place.counts_from_zero:
        body = with_indexed_arguments(body)
    return SourceForm(Document(fields, body), native)
