"""Ruling out, in a few milliseconds, the rules that cannot match a text, so that they need not be loaded.

This never reports a secret by itself. The scanner does that, with the rules that are left.
"""

import binascii
import os
import re
from functools import cache

from everyagent.secrets import LONG_WORD, rule_index

_FROM_URL_SAFE_BASE64 = bytes.maketrans(b"-_", b"+/")
_UTF_16_AND_32_BOMS = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")


def candidate_rules(data: bytes, path: str = "") -> list[str] | None:
    """Returns the files of the rules that may match, or None if none can be ruled out."""
    folder, outlines = rule_index.load()
    if _may_be_utf_16_or_32(data) or not outlines:
        return None
    text = b"\n".join([data, *_decoded_base64(data)]).lower()
    long_words = {word for word in text.split() if len(word) >= LONG_WORD}
    long_text, longest_word = b" ".join(long_words), max(map(len, long_words), default=0)

    # Many rules ask the same questions, so the answers are cached.
    @cache
    def has_word(word: bytes) -> bool:
        return word in text

    @cache
    def with_members_as_nul(members: bytes) -> bytes:
        return long_text.translate(_nul_table(members))

    @cache
    def has_run(members: bytes, length: int) -> bool:
        return b"\0" * length in with_members_as_nul(members)

    # The cheapest tests come first.
    return [
        os.path.join(folder, name)
        for name, (word_groups, (members, length), start, path_pattern) in outlines.items()
        if length <= longest_word
        and has_run(members, length)
        and all(any(map(has_word, words)) for words in word_groups)
        and re.search(path_pattern, os.fsencode(path).lower())
        and re.search(start, text)
    ]


def _may_be_utf_16_or_32(data: bytes) -> bool:
    """The scanner decodes text as one of those after a BOM, or if most odd or most even bytes are NUL."""
    if data.startswith(_UTF_16_AND_32_BOMS):
        return True
    return b"\0" in data and any(half.count(0) * 2 > len(half) for half in (data[::2], data[1::2]))


@cache
def _nul_table(members: bytes) -> bytes:
    """Returns a table for `bytes.translate` that turns these bytes, and no others, into NUL."""
    return bytes.maketrans(b"\0" + members, b"\1" + bytes(len(members)))


def _decoded_base64(data: bytes) -> list[bytes]:
    """Returns the ASCII texts inside runs of Base64, because the scanner looks into those too."""
    runs = re.findall(rb"[A-Za-z0-9+/]{30,}", data.translate(_FROM_URL_SAFE_BASE64))
    texts = [binascii.a2b_base64(run + b"==") for run in runs if len(run) % 4 != 1]
    return [text for text in texts if text.isascii()]
