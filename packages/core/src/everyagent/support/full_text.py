"""SQLite's full-text search (FTS5), for documents and sessions: texts, queries and excerpts."""

import re
import unicodedata
from functools import lru_cache

from everyagent.support.errors import UserError

TOKENIZER = "porter unicode61 remove_diacritics 2"

# Scripts that put no spaces between words: Thai, Lao, kana, Han, and Hangul, whose particles attach.
_UNSPACED = "[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f]"
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ё": "е"})  # noqa: RUF001
MAX_TERMS = 32
MAX_QUERY_LENGTH = 2000
_EXCERPT_LENGTH = 160
_MAX_PLACES_TRIED = 20  # for each term, as the start of an excerpt
# A question in plain words is full of these, and they say nothing about its subject.
_STOP_WORDS = (
    "a about an and are as at be by can could did do does for from had has have how i if in into is it its me"
    " my of on or our should so that the their there these they this to us was we were what when where which"
    " who why will with would you your all any but each every everything happen happened happens instead just"
    " may must need needs once only own some still than then up"
)


def normalise(text: str) -> str:
    """Folds case and accents. In a script without spaces, each character becomes a word of its own.

    Any run of such characters can then be searched as a phrase.
    """
    if text.isascii():
        return text
    folded = unicodedata.normalize("NFKC", text).casefold().translate(_PLAIN_LETTERS)
    return re.sub(_UNSPACED, r" \g<0> ", folded)


def terms(query: str) -> list[str]:
    """Splits a query into its words and quoted phrases. Stop words stay only if there is nothing else."""
    found = (
        phrase or word.strip("?!,")
        for phrase, word in re.findall(r'"([^"]*)"|([^\s"]+)', _plain_quotes(query))
    )
    words = [term for term in dict.fromkeys(found) if any(map(str.isalnum, term))]
    stop_words = _STOP_WORDS.split()
    return ([word for word in words if word.lower() not in stop_words] or words)[:MAX_TERMS]


def attempts(query: str) -> list[list[str]]:
    """Returns the lists of FTS5 phrases to try in turn: the terms, and then the words that start with one.

    No word is required, because a long text has them all by chance. BM25 puts the best match first.
    """
    if len(query) > MAX_QUERY_LENGTH or not terms(query):
        raise UserError(f"A query needs a word, and at most {MAX_QUERY_LENGTH:,} characters.")
    quoted = [_quoted(term) for term in terms(query)]
    # A long run without spaces is probably several words, so the looser query also has each pair in it.
    runs = [] if query.isascii() else re.findall(f"{_UNSPACED}{{5,}}", query)
    pairs = [_quoted(run[at : at + 2]) for run in runs for at in range(len(run) - 1)][:MAX_TERMS]
    return [quoted, [*(f"{term}*" for term in quoted), *pairs]]


def excerpt(text: str, query: str) -> str:
    """Returns the stretch of the text with the most terms, on one line."""
    text = " ".join(text.split())
    lowered, stems = text.lower(), _stems(query)
    starts = [max(place - 40, 0) for stem in stems for place in _places_of(stem, lowered)]
    start = max(
        sorted(starts),
        key=lambda start: sum(stem in lowered[start : start + _EXCERPT_LENGTH - 20] for stem in stems),
        default=0,
    )
    start = max(text.rfind(" ", 0, start) + 1, start - 20)  # at a word, if one starts nearby
    end = start + _EXCERPT_LENGTH
    return ("…" if start else "") + text[start:end] + ("…" if len(text) > end else "")


def count_terms(text: str, query: str) -> int:
    return sum(stem in text.lower() for stem in _stems(query))


@lru_cache(maxsize=1)  # Every excerpt of a search asks for the same ones.
def _stems(query: str) -> tuple[str, ...]:
    """Drops the usual English endings, roughly as the index does."""
    return tuple(re.sub(r"(?<=....)(?:ing|ed|es|s|e|y)$", "", term.lower()) for term in terms(query))


def _places_of(stem: str, text: str) -> list[int]:
    places = [text.find(stem)]
    while places[-1] >= 0 and len(places) <= _MAX_PLACES_TRIED:
        places.append(text.find(stem, places[-1] + 1))
    return places[:-1]


def _plain_quotes(query: str) -> str:
    return query.replace("“", '"').replace("”", '"')


def _quoted(term: str) -> str:
    return '"' + re.sub('["\0\ud800-\udfff]', " ", normalise(term)) + '"'
