"""Detecting that an agent's last message asks the user for a design decision.

A false positive costs the user an extra turn, so a doubtful message counts as no question.
"""

import re

MAX_CHARACTERS = 2000  # Only the end of the message is searched.
_CODE_OR_QUOTATION = (
    r'(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|^[ \t]*>[^\n]*|"[^"\n]*\?"|“[^”\n]*”|`[^`\n]*\?`'
)
_LIST_ITEM = r"(?i)\s*(?:[-*•|]\s|\(?(?:\d|[a-d])[.)]\s|option \w\b)"
_CLAUSE_START = r"(?:^|[:;—–] *|, )(?:so |and |but )?"  # noqa: RUF001
_AGENT_OFFERS = (
    rf"{_CLAUSE_START}(?:(?:should|shall) i|(?:do you |would you )?(?:want|like|prefer) (?:me to|that i)) "
)
# "Should I ...?" usually offers a next step. With one of these verbs, it asks how something is to be built.
_DESIGN_VERB = (
    r"(?:use|keep|store|switch|replace|migrate|adopt|drop|model|go with|stick with|standardi[sz]e|support"
    r"|treat|name|rename|split|vendor|pin|expose|return|make (?:it|them|the))\b"
)
_ASKS_FOR_DECISION = (
    rf"{_CLAUSE_START}(?:(?:how|where|what|when) )?(?:should|shall|do we)\b"
    rf"|{_CLAUSE_START}(?:do you (?:want|prefer)|would you (?:like|prefer|rather))\b"
)
_ASKS_WHICH = (
    r"\bwhich\b.{0,60}\b(?:you(?:'d)? (?:prefer|want|like|choose|pick)|should (?:we|i|the|it)|shall we)\b"
    r"|\bwhat(?:'s| is) your preference"
)
_TELLS_TO_CHOOSE = (
    rf"{_CLAUSE_START}(?:please )?(?:pick one|choose (?:one|between)|decide\b|your call|i need a decision"
    r"|(?:let me know|tell me) (?:which|whether)\b.{0,30}\byou(?:'d)? (?:prefer|want|like))"
)
# Questions about what to do next in this session, whose answer no later agent needs.
_ABOUT_THE_SESSION = (
    r"\b(?:commit(?:s|ting)?|push|merge (?:it|this|now)|squash|pull request|pr|branch|diff|continue|carry on"
    r"|go ahead|keep \w+ing|move on|stop|pause|wait|proceed with|next|first|later|today|tomorrow|now or"
    r"|for now|myself|yourself|review|look|see|show|explain|explanation|walk|summary|example|help|details?"
    r"|start with|work on|me to do|tackle|run|rerun|retry|try|deploy|tests?|docs|readme|any|anything|else"
    r"|also|too|more|further|done|enough|or not|as (?:it )?is|leave (?:it|that|them|this))\b"
)
_ALREADY_DECIDED = (
    r"\bi(?:'ve| have)? (?:went|gone|chose|chosen|picked|kept|used|made|wrote|decided)\b"
    r"|\b(?:since|because)\b"
)
_STOP_WORDS = (
    "the and for you want should shall would like prefer rather which what how where with use this that one"
    " option let know are does please our its"
)


def find_question(message: str) -> str:
    """Returns the question, with its options if they are listed separately, or an empty string."""
    ending = message[-MAX_CHARACTERS:].lower()
    if not any(sign in ending for sign in ("?", " or ", "which", "choose", "pick")):
        return ""  # This saves compiling the regular expressions for most messages.
    text = re.sub(_CODE_OR_QUOTATION, "", message)[-MAX_CHARACTERS:]
    text = text.replace("**", "").replace("\u2019", "'")
    parts = [part.strip() for line in text.splitlines() for part in _split_line(line) if part.strip()]
    sentences = [position for position, part in enumerate(parts) if not re.match(_LIST_ITEM, part)]
    for position in reversed(sentences[-3:]):
        following = " ".join(parts[later] for later in sentences if later > position)
        if re.search(_ALREADY_DECIDED, following.lower()):
            continue
        sentence, options = parts[position], _options_near(parts, position)
        if _is_design_choice(sentence.lower(), " ".join(options).lower()):
            return sentence if " or " in sentence else " ".join([*options, sentence])
    return ""


def keywords(text: str) -> set[str]:
    """Returns rough stems of the significant words, which stay the same when a question is reworded."""
    return {word[:5] for word in re.findall(r"\w{3,}", text.lower()) if word not in _STOP_WORDS.split()}


def is_covered(question: str, document_text: str) -> bool:
    """Whether the document has most of the question's keywords."""
    wanted = keywords(question)
    return len(wanted & keywords(document_text)) >= 0.6 * len(wanted)


def _split_line(line: str) -> list[str]:
    """Splits a line into sentences. A list item stays whole."""
    return [line] if re.match(_LIST_ITEM, line) else re.split(r"(?<=[.?!])\s+(?=[A-Z`])", line)


def _options_near(parts: list[str], position: int) -> list[str]:
    """Returns the items of a list next to the sentence, or else an either-or in the sentences before it."""

    def list_items(before: int, after: int) -> list[str]:
        nearby = parts[max(position - before, 0) : position + after + 1]
        return [part for part in nearby if re.match(_LIST_ITEM, part)]

    items = list_items(before=7, after=5)
    if len(items) > 1 and list_items(before=2, after=1):
        return items
    preceding = parts[max(position - 2, 0) : position]
    return preceding if re.search(r"(?i) or |option \w\b", " ".join(preceding)) else []


def _is_design_choice(sentence: str, options: str) -> bool:
    """Both texts are in lower case."""
    if re.search(_ABOUT_THE_SESSION, sentence):
        return False
    has_alternatives = bool(re.search(r" or |between .* and ", sentence))
    if re.search(_TELLS_TO_CHOOSE, sentence) or (sentence.endswith("?") and re.search(_ASKS_WHICH, sentence)):
        return has_alternatives or bool(options and not re.search(_ABOUT_THE_SESSION, options))
    if not sentence.endswith("?"):
        return False
    if offer := re.search(_AGENT_OFFERS, sentence):
        return has_alternatives and bool(re.match(_DESIGN_VERB, sentence[offer.end() :]))
    is_open_question = bool(
        re.match(r"(?:how|where|what) should", sentence) and re.match(_LIST_ITEM, options)
    )
    return bool(re.search(_ASKS_FOR_DECISION, sentence)) and (has_alternatives or is_open_question)
