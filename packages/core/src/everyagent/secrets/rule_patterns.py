"""Turning a rule's regular expression into a cheap test that all of its matches pass.

An outline is for lower-cased text. Every step here may only widen what matches: case is folded, anchors are
dropped, and the expression is cut at its first unbounded repeat, which also keeps the search linear.
"""

import re
import warnings
from re import _parser  # type: ignore[attr-defined]
from typing import Any, NamedTuple

from everyagent.secrets import LONG_WORD

Tree = list[tuple[Any, Any]]
Words = tuple[bytes, ...]

_ALL = frozenset(range(256))
_CATEGORIES = {"DIGIT": rb"\d", "SPACE": rb"\s", "WORD": rb"\w"}
_REPEATS = ("MAX_REPEAT", "MIN_REPEAT")
_LONGEST_REPEAT = 300
_MOST_WORDS = 16


class Outline(NamedTuple):
    needs: tuple[Words, ...]
    """A match holds one word of each group. The rarest group is first."""
    stretch: tuple[bytes, int]
    """A match holds this many of these bytes in a row, all within one long word."""
    start: bytes
    """An expression for the way that a match begins."""


def outline(pattern: str) -> Outline:
    """A pattern that Python cannot read gets the outline that every text passes."""
    # Rust's syntax where Python's differs. `(?i)` can go, because case is folded anyway.
    source = pattern.replace("(?i)", "").replace(r"\z", r"\Z").replace("[:alnum:]", "a-zA-Z0-9")
    try:
        with warnings.catch_warnings(action="error"):  # Nested sets only warn.
            tree = _flatten(_parser.parse(source.encode()))
    except (re.error, Warning, KeyError):
        tree = []
    return Outline(tuple(sorted(_needs(tree), key=_rarity, reverse=True)), _stretch(tree), _start(tree)[0])


def _flatten(tree: Tree) -> Tree:
    """Leaves three kinds of node: `SET` of bytes, `BRANCH` and `REPEAT`."""
    flat: Tree = []
    for operator, value in tree:
        if operator.name == "SUBPATTERN":
            flat += _flatten(value[-1])
        elif operator.name == "BRANCH":
            flat.append(("BRANCH", [_flatten(branch) for branch in value[1]]))
        elif operator.name in _REPEATS:
            flat.append(("REPEAT", (value[0], value[1], _flatten(value[2]))))
        elif operator.name != "AT":
            flat.append(("SET", bytes(sorted(set(bytes(_members(operator.name, value)).lower())))))
    return flat


def _members(kind: str, value: Any) -> frozenset[int]:
    match kind:
        case "LITERAL":
            return frozenset([value])
        case "NOT_LITERAL":
            return _ALL - {value}
        case "ANY":
            return _ALL
        case "RANGE":
            return frozenset(range(value[0], value[1] + 1))
        case "CATEGORY":
            inside = frozenset(b"".join(re.findall(_CATEGORIES[value.name.split("_")[-1]], bytes(_ALL))))
            return _ALL - inside if "_NOT_" in value.name else inside
        case "IN":
            parts = [_members(operator.name, part) for operator, part in value if operator.name != "NEGATE"]
            inside = frozenset().union(*parts)
            return _ALL - inside if len(parts) < len(value) else inside
    raise KeyError(kind)


def _stretch(tree: Tree) -> tuple[bytes, int]:
    stretches = []
    for kind, value in tree:
        if kind == "REPEAT" and [kind for kind, _ in value[2]] == ["SET"]:
            stretches.append((value[2][0][1], value[0]))
        elif kind == "BRANCH":
            members, lengths = zip(*map(_stretch, value), strict=True)
            stretches.append((bytes(sorted(set(b"".join(members)))), min(lengths)))
    usable = [(members, n) for members, n in stretches if n >= LONG_WORD and members.split() == [members]]
    return max(usable, key=lambda stretch: stretch[1], default=(b"", 0))


def _start(tree: Tree) -> tuple[bytes, bool]:
    """The expression up to the first unbounded repeat, and whether that is all of it."""
    source = b""
    for kind, value in tree:
        whole = True
        if kind == "SET":
            source += _set_source(value)
        elif kind == "BRANCH":
            branches = [_start(branch) for branch in value]
            source += b"(?:%s)" % b"|".join(branch for branch, _ in branches)
            whole = all(whole for _, whole in branches)
        else:
            low, high, body = value
            inner, inner_whole = _start(body)
            whole = inner_whole and high <= _LONGEST_REPEAT
            if not whole:
                low = high = low if inner_whole else min(low, 1)
            source += b"(?:%s){%d,%d}" % (inner, low, high)
        if not whole:
            return source, False
    return source, True


def _set_source(members: bytes) -> bytes:
    if len(members) == 1:
        return re.escape(members)
    firsts = [byte for byte in members if byte == 0 or byte - 1 not in members]
    lasts = [byte for byte in members if byte == 255 or byte + 1 not in members]
    spans = [re.escape(bytes([a])) + b"-" + re.escape(bytes([z])) for a, z in zip(firsts, lasts, strict=True)]
    return b"[%s]" % b"".join(spans)


def _needs(tree: Tree) -> list[Words]:
    groups: list[Words] = []
    run: Words = (b"",)
    for node in tree:
        spellings = _spellings([node])
        if spellings and len(run) * len(spellings) <= _MOST_WORDS:
            run = tuple(word + more for word in run for more in spellings)
            continue
        groups += [run] if spellings else [run, *_needs_within(*node)]
        run = spellings or (b"",)
    return [_shortest(group) for group in [*groups, run] if all(group)]


def _needs_within(kind: str, value: Any) -> list[Words]:
    if kind == "REPEAT":
        return _needs(value[2]) if value[0] else []
    if kind == "BRANCH":
        rarest = [max(_needs(branch), key=_rarity, default=(b"",)) for branch in value]
        return [tuple(word for group in rarest for word in group)]
    return []


def _spellings(tree: Tree) -> Words:
    """Every text that `tree` matches, if they are few; else none."""
    words: Words = (b"",)
    for kind, value in tree:
        more: Words = ()
        if kind == "SET" and len(value) <= 2:
            more = tuple(bytes([byte]) for byte in value)
        elif kind == "BRANCH" and all(branches := [_spellings(branch) for branch in value]):
            more = tuple(word for branch in branches for word in branch)
        words = tuple(word + ending for word in words for ending in more)
        if len(words) > _MOST_WORDS:
            return ()
    return words


def _shortest(words: Words) -> Words:
    """A word that holds another of its group adds nothing."""
    return tuple(sorted({word for word in words if not any(other in word for other in set(words) - {word})}))


def _rarity(words: Words) -> tuple[int, int]:
    return min(map(len, words)), -len(words)
