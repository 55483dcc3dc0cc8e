"""Preparing texts and search queries for SQLite's full-text search (FTS5)."""

import re
import unicodedata

# Scripts that put no spaces between words: Thai, Lao, kana, Han, and Hangul, whose particles attach.
_UNSPACED = "[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f]"
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ё": "е"})  # noqa: RUF001
MAX_TERMS = 32


def normalise(text: str) -> str:
    """Folds case and accents. In a script without spaces, each character becomes a word of its own.

    Any run of such characters can then be searched as a phrase.
    """
    if text.isascii():
        return text
    folded = unicodedata.normalize("NFKC", text).casefold().translate(_PLAIN_LETTERS)
    return re.sub(_UNSPACED, r" \g<0> ", folded)


def terms(query: str) -> list[str]:
    """Splits a query into its words and quoted phrases."""
    found = (phrase or word for phrase, word in re.findall(r'["“]([^"“”]*)["”]|([^\s"]+)', query))
    return [term for term in dict.fromkeys(found) if re.search(r"[^\W_]", term)][:MAX_TERMS]


def strict_to_loose(query: str) -> list[str]:
    """Returns the FTS5 queries to try in turn: all terms, all terms as prefixes, and any term."""
    quoted = [_quoted(term) for term in terms(query)]
    # A long run without spaces is probably several words, so the loosest query also queries each pair in it.
    runs = re.findall(f"{_UNSPACED}{{5,}}", query)
    pairs = [_quoted(run[at : at + 2]) for run in runs for at in range(len(run) - 1)][:MAX_TERMS]
    queries = " ".join(quoted), " ".join(f"{term}*" for term in quoted), " OR ".join(quoted + pairs)
    return list(dict.fromkeys(filter(None, queries)))


def _quoted(term: str) -> str:
    return '"' + re.sub('["\0\ud800-\udfff]', " ", normalise(term)) + '"'
