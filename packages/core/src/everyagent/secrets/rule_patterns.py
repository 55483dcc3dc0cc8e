"""Turning a rule's regular expression into an outline: cheap tests that all of its matches pass.

An outline is applied to lower-cased text. Each step here may only widen what matches, never narrow it: case
is folded, anchors are dropped, and the expression is cut at its first unbounded repeat. The cut also keeps
the search linear.
"""

import re
import warnings

# Python has no public parser for regular expressions. `tests/gate/test_scanner.py` would notice a change.
from re import _parser  # type: ignore[attr-defined]
from typing import Any

from everyagent.secrets import LONG_WORD
from everyagent.support.light_record import LightRecord

# A parsed expression is a list of nodes. After `_simplify`, each is one of:
#   ("SET", the bytes that match)
#   ("BRANCH", a Tree for each alternative)
#   ("REPEAT", (minimum, maximum, Tree))
Tree = list[tuple[Any, Any]]
Words = tuple[bytes, ...]

_ALL_BYTES = frozenset(range(256))
_CATEGORIES = {"DIGIT": rb"\d", "SPACE": rb"\s", "WORD": rb"\w"}
_REPEATS = ("MAX_REPEAT", "MIN_REPEAT")
_MAX_REPEAT_COUNT = 300  # A repeat that can be longer counts as unbounded.
_MAX_WORDS_IN_GROUP = 16


class Outline(LightRecord):
    # A match contains at least one word of each group. The rarest group comes first.
    word_groups: tuple[Words, ...]
    # A set of bytes and a length: a match contains that many of them in a row, inside one long word.
    run: tuple[bytes, int]
    # A regular expression for how a match begins.
    start: bytes


def outline(pattern: str) -> Outline:
    """A pattern that Python cannot parse gets an outline that every text passes."""
    # The rules are in Rust's syntax. `(?i)` can be dropped, because case is folded anyway.
    source = pattern.replace("(?i)", "").replace(r"\z", r"\Z").replace("[:alnum:]", "a-zA-Z0-9")
    try:
        with warnings.catch_warnings(action="error"):  # Python misreads nested sets, and only warns.
            tree = _simplify(_parser.parse(source.encode()))
    except re.error, Warning, KeyError:
        tree = []
    word_groups = tuple(sorted(_word_groups(tree), key=_rarity, reverse=True))
    start, _ = _start_pattern(tree)
    return Outline(word_groups, _longest_run(tree), start)


def _simplify(parsed: Tree) -> Tree:
    """Converts the parser's output to a Tree, without groups and anchors."""
    tree: Tree = []
    for operator, value in parsed:
        if operator.name == "SUBPATTERN":
            tree += _simplify(value[-1])
        elif operator.name == "BRANCH":
            tree.append(("BRANCH", [_simplify(branch) for branch in value[1]]))
        elif operator.name in _REPEATS:
            minimum, maximum, body = value
            tree.append(("REPEAT", (minimum, maximum, _simplify(body))))
        elif operator.name != "AT":
            lower_case = bytes(_members(operator.name, value)).lower()
            tree.append(("SET", bytes(sorted(set(lower_case)))))
    return tree


def _members(kind: str, value: Any) -> frozenset[int]:
    """Returns the bytes that a one-character node of the parser matches. Raises KeyError for other nodes."""
    match kind:
        case "LITERAL":
            return frozenset([value])
        case "NOT_LITERAL":
            return _ALL_BYTES - {value}
        case "ANY":
            return _ALL_BYTES
        case "RANGE":
            return frozenset(range(value[0], value[1] + 1))
        case "CATEGORY":
            category = _CATEGORIES[value.name.split("_")[-1]]
            members = frozenset(b"".join(re.findall(category, bytes(_ALL_BYTES))))
            return _ALL_BYTES - members if "_NOT_" in value.name else members
        case "IN":
            is_negated = any(operator.name == "NEGATE" for operator, _ in value)
            parts = [_members(operator.name, part) for operator, part in value if operator.name != "NEGATE"]
            members = frozenset().union(*parts)
            return _ALL_BYTES - members if is_negated else members
    raise KeyError(kind)


def _longest_run(tree: Tree) -> tuple[bytes, int]:
    """Finds the longest repeat of one set, such as `[a-f0-9]{40}`, that every match must contain."""
    runs = []
    for kind, value in tree:
        if kind == "REPEAT":
            minimum, _, body = value
            if len(body) == 1 and body[0][0] == "SET":
                runs.append((body[0][1], minimum))
        elif kind == "BRANCH":
            sets, lengths = zip(*map(_longest_run, value), strict=True)
            runs.append((bytes(sorted(set(b"".join(sets)))), min(lengths)))
    usable = [(members, length) for members, length in runs if length >= LONG_WORD and _is_one_word(members)]
    return max(usable, key=lambda run: run[1], default=(b"", 0))


def _is_one_word(members: bytes) -> bool:
    """Whether a run of these bytes can never contain white space."""
    return members.split() == [members]


def _start_pattern(tree: Tree) -> tuple[bytes, bool]:
    """Returns the expression up to its first unbounded repeat, and whether that is the complete one."""
    pattern = b""
    for kind, value in tree:
        is_complete = True
        if kind == "SET":
            pattern += _set_pattern(value)
        elif kind == "BRANCH":
            branches = [_start_pattern(branch) for branch in value]
            pattern += b"(?:%s)" % b"|".join(branch for branch, _ in branches)
            is_complete = all(complete for _, complete in branches)
        else:
            minimum, maximum, body = value
            inner, inner_is_complete = _start_pattern(body)
            is_complete = inner_is_complete and maximum <= _MAX_REPEAT_COUNT
            if not inner_is_complete:
                minimum = min(minimum, 1)  # We know only how the first round begins.
            pattern += b"(?:%s){%d,%d}" % (inner, minimum, maximum if is_complete else minimum)
        if not is_complete:
            return pattern, False
    return pattern, True


def _set_pattern(members: bytes) -> bytes:
    """Returns a character class such as `[0-9a-f]`."""
    if len(members) == 1:
        return re.escape(members)
    firsts = [bytes([byte]) for byte in members if byte == 0 or byte - 1 not in members]
    lasts = [bytes([byte]) for byte in members if byte == 255 or byte + 1 not in members]
    ranges = [re.escape(first) + b"-" + re.escape(last) for first, last in zip(firsts, lasts, strict=True)]
    return b"[%s]" % b"".join(ranges)


def _word_groups(tree: Tree) -> list[Words]:
    """Returns groups of words such that every match contains a word of each group."""
    groups: list[Words] = []
    current: Words = (b"",)  # All spellings of the nodes since the last group ended.
    for kind, value in tree:
        spellings = _spellings([(kind, value)])
        if spellings and len(current) * len(spellings) <= _MAX_WORDS_IN_GROUP:
            current = tuple(word + ending for word in current for ending in spellings)
            continue
        groups.append(current)
        if not spellings:
            groups += _word_groups_inside(kind, value)
        current = spellings or (b"",)
    groups.append(current)
    # A group with the empty word rules nothing out.
    return [_without_redundant(group) for group in groups if b"" not in group]


def _word_groups_inside(kind: str, value: Any) -> list[Words]:
    if kind == "REPEAT":
        minimum, _, body = value
        return _word_groups(body) if minimum else []
    if kind == "BRANCH":
        rarest = [max(_word_groups(branch), key=_rarity, default=(b"",)) for branch in value]
        return [tuple(word for group in rarest for word in group)]
    return []


def _spellings(tree: Tree) -> Words:
    """Returns every text that the tree matches, or none if there are many."""
    words: Words = (b"",)
    for kind, value in tree:
        endings: Words = ()
        if kind == "SET" and len(value) <= 2:
            endings = tuple(bytes([byte]) for byte in value)
        elif kind == "BRANCH":
            branches = [_spellings(branch) for branch in value]
            if all(branches):
                endings = tuple(word for branch in branches for word in branch)
        words = tuple(word + ending for word in words for ending in endings)
        if len(words) > _MAX_WORDS_IN_GROUP:
            return ()
    return words


def _without_redundant(words: Words) -> Words:
    """Drops each word that contains another word of its group."""
    return tuple(sorted({word for word in words if not any(other in word for other in set(words) - {word})}))


def _rarity(words: Words) -> tuple[int, int]:
    """A sort key: a group of few, long words is less likely to occur by chance."""
    return min(map(len, words)), -len(words)
