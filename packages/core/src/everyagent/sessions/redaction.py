"""Making a transcript's text safe to store, to show and to pass to another host."""

import os
import re
from functools import cache

from everyagent.secrets.names import SECRET_WORD, is_secret_variable
from everyagent.secrets.scan import redact
from everyagent.support.errors import UserError

# `excerpt` scans this much beyond what it keeps, so that it also recognises a secret that the cut splits.
_SCAN_MARGIN = 16_000
CUT_MARK = " […] "
_CONTROL_CHARACTERS = r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e]"
# The scanner recognises tokens by their shape. These secrets are recognised by what comes before them: a
# password in a URL, an Authorization header, and a value with a digit after a name such as `password=`.
_SECRET_BY_CONTEXT = (
    r"(?i)(://[^\s:/@]{0,100}:)[^\s/@]+(?=@)"
    r"|(\bauthorization[\"']?:\s*[\"']?(?:bearer|basic|token) )[\w.~+/=-]{8,}"
    rf"|({SECRET_WORD}[\"']?(?: ?[=:] ?| is )[\"']?)"
    r"(?=[^\s\"'(\[]{0,60}\d)[^\s\"'()\[\],;]{6,}+(?![(\[])"
)
# It is slow to compile and to run, and matches only a text with one of these.
_SIGNS_OF_CONTEXT = ("@", "authorization", "passw", "secret", "token", "key")


def clean(text: str) -> str:
    """Removes terminal control sequences, and replaces secrets with `[redacted]`."""
    if not text.isprintable():
        text = re.sub(_CONTROL_CHARACTERS, "", text.replace("\r\n", "\n").replace("\r", "\n"))
    try:
        text = redact(text)
    except ImportError as error:
        raise UserError(f"Secrets cannot be redacted ({error}). Install everyagent again.") from None
    for value in _secrets_in_environment():
        text = text.replace(value, "[redacted]")
    return "\n\n".join(map(_redact_by_context, text.split("\n\n")))


def excerpt(text: str, size: int, head: float = 0.7) -> str:
    """Cleans a text and cuts out its middle, to at most `size` bytes. Its start gets the share `head`."""
    scanned = size + _SCAN_MARGIN
    if len(text) > 2 * scanned:
        text = f"{text[:scanned]}\n{text[-scanned:]}"
    data = clean(text).strip().encode()
    if len(data) <= size:
        return data.decode()
    room = size - len(CUT_MARK.encode())
    head_size = int(room * head)
    tail_size = room - head_size
    start, end = data[:head_size], data[len(data) - tail_size :]
    return start.decode(errors="ignore") + CUT_MARK + end.decode(errors="ignore")


def one_line(text: str, size: int = 160) -> str:
    """Returns the cleaned start of a text, on one line."""
    return " ".join(excerpt(text, size, head=1).split())


def _redact_by_context(paragraph: str) -> str:
    lowered = paragraph.casefold()
    if not any(sign in lowered for sign in _SIGNS_OF_CONTEXT):
        return paragraph
    return re.sub(
        _SECRET_BY_CONTEXT, lambda found: f"{found[1] or found[2] or found[3]}[redacted]", paragraph
    )


@cache
def _secrets_in_environment() -> list[str]:
    """Returns the values of the user's secret variables, which tools often print."""
    values = (value for name, value in os.environ.items() if is_secret_variable(name))
    return sorted((value for value in values if len(value) >= 12), key=len, reverse=True)
