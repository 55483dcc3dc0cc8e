"""Showing in a few milliseconds which rules cannot match a text, so that they need not be loaded.

It never finds a secret: the scanner judges with the rules that are left.
"""

import binascii
import marshal
import os
import re
from functools import cache

from everyagent.secrets import LONG_WORD, engine
from everyagent.support.files import write_atomically

Outlines = dict[str, tuple[tuple[tuple[bytes, ...], ...], tuple[bytes, int], bytes, bytes]]

_FORMAT = 2
_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_WIDE_MARKS = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")


def suspects(data: bytes, path: str = "") -> list[str] | None:
    """The rules that may match; None if any may."""
    if _may_be_wide(data) or not outlines():
        return None
    text = b"\n".join([data, *_decoded(data)]).lower()
    holds = cache(text.__contains__)
    long_words = {word for word in text.split() if len(word) >= LONG_WORD}
    joined, longest = b" ".join(long_words), max(map(len, long_words), default=0)
    shape = cache(lambda members: joined.translate(_marking(members)))
    has_stretch = cache(lambda members, length: bytes(length) in shape(members))
    return [
        rule_id
        for rule_id, (needs, stretch, start, place) in outlines().items()
        if stretch[1] <= longest
        and has_stretch(*stretch)
        and all(any(map(holds, words)) for words in needs)
        and re.search(place, os.fsencode(path).lower())
        and re.search(start, text)
    ]


@cache
def outlines() -> Outlines:
    """One for each rule, worked out once for each installation; empty where nothing can be stored."""
    file = os.path.join(engine.cache_folder(), f"outlines-{_FORMAT}")
    try:
        with open(file, "rb") as opened:
            edition, stored = marshal.loads(opened.read())
        if edition == engine.edition():
            return dict(stored)
    except (OSError, EOFError, ValueError, TypeError):
        pass
    from everyagent.secrets.rule_patterns import outline

    made: Outlines = {}
    try:
        for rule in engine.definitions():
            engine.store(rule)
            made[rule["id"]] = (*outline(rule["detection_regex"]), outline(rule["path"] or "").start)
        write_atomically(file, marshal.dumps((engine.edition(), made)))
    except OSError:  # In a read-only sandbox it is only slower.
        return {}
    return made


def _may_be_wide(data: bytes) -> bool:
    """The scanner decodes UTF-16 and UTF-32 after a mark, or if most odd or even bytes are NUL."""
    return data.startswith(_WIDE_MARKS) or (
        b"\0" in data and any(half.count(0) * 2 > len(half) for half in (data[::2], data[1::2]))
    )


@cache
def _marking(members: bytes) -> bytes:
    """A table that turns these bytes, and no others, into NUL."""
    return bytes(byte not in members for byte in range(256))


def _decoded(data: bytes) -> list[bytes]:
    """The ASCII texts inside runs of Base64, which the scanner also reads."""
    runs = re.findall(rb"[A-Za-z0-9+/]{30,}", data.translate(_URL_SAFE))
    texts = [binascii.a2b_base64(run + b"==") for run in runs if len(run) % 4 != 1]
    return [text for text in texts if text.isascii()]
