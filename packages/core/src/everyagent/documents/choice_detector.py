"""Whether an agent's last message leaves a lasting choice to the user.

A false yes costs the user a turn, so doubt is no.
"""

import re

LOOKED_AT = 2000  # characters from the end
_NOT_SAID = r'(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|^[ \t]*>[^\n]*|"[^"\n]*\?"|“[^”\n]*”|`[^`\n]*\?`'
_OPTION = r"(?i)\s*(?:[-*•|]\s|\(?(?:\d|[a-d])[.)]\s|option \w\b)"
_START = r"(?:^|[:;—–] *|, )(?:so |and |but )?"  # noqa: RUF001
_BY_AGENT = rf"{_START}(?:(?:should|shall) i|(?:do you |would you )?(?:want|like|prefer) (?:me to|that i)) "
# What an agent offers to do is mostly a next step, unless it settles how something is built.
_SHAPING = (
    r"(?:use|keep|store|switch|replace|migrate|adopt|drop|model|go with|stick with|standardi[sz]e|support"
    r"|treat|name|rename|split|vendor|pin|expose|return|make (?:it|them|the))\b"
)
_DECIDING = (
    rf"{_START}(?:(?:how|where|what|when) )?(?:should|shall|do we)\b"
    rf"|{_START}(?:do you (?:want|prefer)|would you (?:like|prefer|rather))\b"
)
_WHICH = (
    r"\bwhich\b.{0,60}\b(?:you(?:'d)? (?:prefer|want|like|choose|pick)|should (?:we|i|the|it)|shall we)\b"
    r"|\bwhat(?:'s| is) your preference"
)
_URGING = (
    rf"{_START}(?:please )?(?:pick one|choose (?:one|between)|decide\b|your call|i need a decision"
    r"|(?:let me know|tell me) (?:which|whether)\b.{0,30}\byou(?:'d)? (?:prefer|want|like))"
)
# The course of the session, which no later agent needs to know.
_PROCEDURE = (
    r"\b(?:commit(?:s|ting)?|push|merge (?:it|this|now)|squash|pull request|pr|branch|diff|continue|carry on"
    r"|go ahead|keep \w+ing|move on|stop|pause|wait|proceed with|next|first|later|today|tomorrow|now or"
    r"|for now|myself|yourself|review|look|see|show|explain|explanation|walk|summary|example|help|details?"
    r"|start with|work on|me to do|tackle|run|rerun|retry|try|deploy|tests?|docs|readme|any|anything|else"
    r"|also|too|more|further|done|enough|or not|as (?:it )?is|leave (?:it|that|them|this))\b"
)
_ANSWERED = (
    r"\bi(?:'ve| have)? (?:went|gone|chose|chosen|picked|kept|used|made|wrote|decided)\b"
    r"|\b(?:since|because)\b"
)
_COMMON = (
    "the and for you want should shall would like prefer rather which what how where with use this that one"
    " option let know are does please our its"
)


def choice(message: str) -> str:
    """The sentence that asks, with its options where they stand apart; else nothing."""
    if not any(sign in message[-LOOKED_AT:].lower() for sign in ("?", " or ", "which", "choose", "pick")):
        return ""
    text = re.sub(_NOT_SAID, "", message)[-LOOKED_AT:].replace("**", "").replace("\u2019", "'")
    parts = [part.strip() for line in text.splitlines() for part in _sentences(line) if part.strip()]
    spoken = [at for at, part in enumerate(parts) if not re.match(_OPTION, part)]
    for at in reversed(spoken[-3:]):
        after = " ".join(parts[later] for later in spoken if later > at).lower()
        options = _options(parts, at)
        if not re.search(_ANSWERED, after) and _asks(parts[at].lower(), " ".join(options).lower()):
            return " ".join([*options, parts[at]] if " or " not in parts[at] else [parts[at]])
    return ""


def gist(text: str) -> set[str]:
    """The starts of its telling words, by which a question is known again in another wording."""
    return {word[:5] for word in re.findall(r"\w{3,}", text.lower()) if word not in _COMMON.split()}


def is_covered(question: str, record: str) -> bool:
    wanted = gist(question)
    return len(wanted & gist(record)) >= 0.6 * len(wanted)


def _sentences(line: str) -> list[str]:
    return [line] if re.match(_OPTION, line) else re.split(r"(?<=[.?!])\s+(?=[A-Z`])", line)


def _options(parts: list[str], at: int) -> list[str]:
    """A list beside the sentence, or an either-or just before it."""
    listed = [part for part in parts[max(at - 7, 0) : at + 6] if re.match(_OPTION, part)]
    is_beside = any(re.match(_OPTION, part) for part in parts[max(at - 2, 0) : at + 2])
    before = parts[max(at - 2, 0) : at]
    if len(listed) > 1 and is_beside:
        return listed
    return before if re.search(r"(?i) or |option \w\b", " ".join(before)) else []


def _asks(sentence: str, options: str) -> bool:
    if re.search(_PROCEDURE, sentence):
        return False
    has_both = bool(re.search(r" or |between .* and ", sentence))
    if re.search(_URGING, sentence) or (sentence.endswith("?") and re.search(_WHICH, sentence)):
        return has_both or bool(options and not re.search(_PROCEDURE, options))
    if not sentence.endswith("?"):
        return False
    if offer := re.search(_BY_AGENT, sentence):
        return has_both and bool(re.match(_SHAPING, sentence[offer.end() :]))
    is_open = bool(re.match(r"(?:how|where|what) should", sentence) and re.match(_OPTION, options))
    return bool(re.search(_DECIDING, sentence)) and (has_both or is_open)
