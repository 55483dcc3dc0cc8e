"""Text as the full-text index takes it, and a person's query in that index's syntax."""

import re
import unicodedata

# Scripts that put no spaces between words: Thai, Lao, kana, Han, and Hangul, whose particles attach.
_UNSPACED = "[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0003134f]"
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "æ": "ae", "œ": "oe", "ё": "е"})  # noqa: RUF001
MOST_TERMS = 32


def indexed(text: str) -> str:
    """Each character of an unspaced script becomes a word, so that any run of them is a phrase."""
    if text.isascii():
        return text
    return re.sub(
        _UNSPACED, r" \g<0> ", unicodedata.normalize("NFKC", text).casefold().translate(_PLAIN_LETTERS)
    )


def terms(query: str) -> list[str]:
    """Its words and quoted phrases."""
    found = (phrase or word for phrase, word in re.findall(r'["“]([^"“”]*)["”]|([^\s"]+)', query))
    return [term for term in dict.fromkeys(found) if re.search(r"[^\W_]", term)][:MOST_TERMS]


def attempts(query: str) -> list[str]:
    """Queries from strict to loose: every term, every term as a word's start, any term."""
    quoted = [_quoted(term) for term in terms(query)]
    runs = re.findall(f"{_UNSPACED}{{5,}}", query)
    pairs = [_quoted(run[at : at + 2]) for run in runs for at in range(len(run) - 1)][:MOST_TERMS]
    tries = " ".join(quoted), " ".join(f"{term}*" for term in quoted), " OR ".join(quoted + pairs)
    return list(dict.fromkeys(filter(None, tries)))


def _quoted(term: str) -> str:
    return '"' + re.sub('["\0\ud800-\udfff]', " ", indexed(term)) + '"'
