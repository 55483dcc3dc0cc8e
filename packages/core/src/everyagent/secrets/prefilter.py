"""Ruling out, in a few milliseconds, the rules that cannot match a text, so that they need not be loaded.

This never reports a secret by itself. The scanner does that, with the rules that are left.
"""

import binascii
import marshal
import os
import re
from functools import cache

from everyagent.secrets import LONG_WORD, engine
from everyagent.support.files import write_atomically

# For each rule's id: the three fields of `rule_patterns.Outline`, and a pattern that the path must match.
# They are plain tuples because `marshal` loads those fastest.
Outlines = dict[str, tuple[tuple[tuple[bytes, ...], ...], tuple[bytes, int], bytes, bytes]]

_FORMAT_VERSION = 2
_FROM_URL_SAFE_BASE64 = bytes.maketrans(b"-_", b"+/")
_UTF_16_AND_32_BOMS = (b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")


def candidate_rules(data: bytes, path: str = "") -> list[str] | None:
    """Returns the ids of the rules that may match, or None if none can be ruled out."""
    if _may_be_utf_16_or_32(data) or not outlines():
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
        rule_id
        for rule_id, (word_groups, (members, length), start, path_pattern) in outlines().items()
        if length <= longest_word
        and has_run(members, length)
        and all(any(map(has_word, words)) for words in word_groups)
        and re.search(path_pattern, os.fsencode(path).lower())
        and re.search(start, text)
    ]


@cache
def outlines() -> Outlines:
    """Returns an outline of each rule, computed once for each installation; none if they cannot be saved."""
    file = os.path.join(engine.cache_folder(), f"outlines-{_FORMAT_VERSION}")
    try:
        with open(file, "rb") as opened:
            cache_key, stored = marshal.loads(opened.read())
        if cache_key == engine.cache_key():
            return dict(stored)
    except OSError, EOFError, ValueError, TypeError:
        pass
    try:
        return _compute_and_save_outlines(file)
    except OSError:  # In a read-only sandbox we scan with all rules, which is only slower.
        return {}


def _compute_and_save_outlines(file: str) -> Outlines:
    from everyagent.secrets.rule_patterns import outline

    computed: Outlines = {}
    for rule in engine.definitions():
        engine.save_rule(rule)
        text, path = outline(rule["detection_regex"]), outline(rule["path"] or "")
        computed[rule["id"]] = (text.word_groups, text.run, text.start, path.start)
    write_atomically(file, marshal.dumps((engine.cache_key(), computed)))
    return computed


def _may_be_utf_16_or_32(data: bytes) -> bool:
    """The scanner decodes text as one of those after a BOM, or if most odd or most even bytes are NUL."""
    if data.startswith(_UTF_16_AND_32_BOMS):
        return True
    return b"\0" in data and any(half.count(0) * 2 > len(half) for half in (data[::2], data[1::2]))


@cache
def _nul_table(members: bytes) -> bytes:
    """Returns a table for `bytes.translate` that turns these bytes, and no others, into NUL."""
    return bytes(0 if byte in members else 1 for byte in range(256))


def _decoded_base64(data: bytes) -> list[bytes]:
    """Returns the ASCII texts inside runs of Base64, because the scanner looks into those too."""
    runs = re.findall(rb"[A-Za-z0-9+/]{30,}", data.translate(_FROM_URL_SAFE_BASE64))
    texts = [binascii.a2b_base64(run + b"==") for run in runs if len(run) % 4 != 1]
    return [text for text in texts if text.isascii()]
