"""Making a transcript's text safe to store, to show and to pass to another host."""

import os
import re
from functools import cache

from everyagent.secrets.names import SECRET_WORD, is_secret_variable
from everyagent.secrets.scan import redact
from everyagent.support.errors import UserError

# Far more than is ever shown is scanned, so that a cut never leaves half a secret unrecognised.
_MARGIN = 16_000
CUT = " […] "
_CONTROLS = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\u202a-\u202e]")
# The scanner knows tokens by their shape. These have none, and are known by their place.
_BY_PLACE = re.compile(
    r"(?i)(://[^\s:/@]{0,100}:)[^\s/@]+(?=@)"
    r"|(\bauthorization[\"']?:\s*[\"']?(?:bearer|basic|token) )[\w.~+/=-]{8,}"
    rf"|({SECRET_WORD}[\"']?(?: ?[=:] ?| is )[\"']?)"
    r"(?=[^\s\"'(\[]{0,60}\d)[^\s\"'()\[\],;]{6,}+(?![(\[])"
)


def clean(text: str) -> str:
    text = _CONTROLS.sub("", text.replace("\r\n", "\n").replace("\r", "\n"))
    try:
        text = redact(text)
    except ImportError as error:
        raise UserError(f"Secrets cannot be redacted ({error}). Install everyagent again.") from None
    for value in _own_secrets():
        text = text.replace(value, "[redacted]")
    return _BY_PLACE.sub(lambda found: f"{found[1] or found[2] or found[3]}[redacted]", text)


def excerpt(text: str, size: int, head: float = 0.7) -> str:
    """The clean text in at most `size` bytes; `head` is the share that its start keeps."""
    reach = size + _MARGIN
    if len(text) > 2 * reach:
        text = f"{text[:reach]}\n{text[-reach:]}"
    data = clean(text).strip().encode()
    if len(data) <= size:
        return data.decode()
    room = size - len(CUT.encode())
    start = int(room * head)
    return (
        data[:start].decode(errors="ignore") + CUT + data[len(data) - room + start :].decode(errors="ignore")
    )


@cache
def _own_secrets() -> list[str]:
    """The values of the user's secret variables, which tools often print."""
    named = (value for name, value in os.environ.items() if is_secret_variable(name))
    return sorted((value for value in named if len(value) >= 12), key=len, reverse=True)
