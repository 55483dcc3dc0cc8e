"""What the words around a reference say: that it is an example, is yet to be made, or is known to be gone."""

import re

_FLAGS = re.IGNORECASE
# Each of these says that the thing need not exist now.
_GONE = re.compile(
    r"\b(remov|delet|renam|replac|migrat|deprecat|retir|supersed|dropp|mov)(ed|ing|al|ion)\b"
    r"|\b(former|previous)(ly)?\b"
    r"|\b(legacy|old|obsolete|gone|was|were|no longer|used to|instead of|historical)\b"
    r"|\b(there is|there's|there are|has|have) no\b|\b(not|n't|never) (\w+ )?(exist|create|use|add|re\w+)"
    r"|\b(not|no|never) [`*]|❌",
    _FLAGS,
)
_OPTIONAL = re.compile(
    r"\b(if|when|where|unless|whether)\b[^.]{0,80}\b(exists?|present|available|missing|absent|found|has|have|any)\b"
    r"|\b(optional(ly)?|git-?ignored|untracked|not committed)\b",
    _FLAGS,
)
_EXAMPLE = re.compile(
    r"\b(e\.g|eg|i\.e|examples?|such as|like|for instance|samples?|templates?|etc|say|or similar|typically"
    r"|good|bad|wrong|correct|naming|patterns?|conventions?|upstream|external|their|\w+'s)\b|例|→|✅|->",
    _FLAGS,
)
_TO_BE_MADE = re.compile(
    r"\b(creat|generat|writ|sav|produc|scaffold|add|output|emit|stor|propos|plann)(e|es|ed|s|ing|ten)?\b"
    r"|\b(new|will|would|future|todo|put|place|copy|mkdir|touch|tee)\b|\s>>?\s|作成|生成|创建",
    _FLAGS,
)
_PLACEHOLDER = re.compile(
    r"(?<![a-z])(foo|bar|baz|qux|xxx+|xyz|abc|my|your|some|example|sample|specific|thing|placeholder|nnn+|yyyy\w*)(?![a-z])"
    r"|(?-i:\b(my|your|My|Your)[A-Z]|\b[XYN]\b)|path/to|\.\.\.|…|[-_]name\b"
    r"|(^|/)(url|link|path|name|file|filename|script|command|target|task)(\.\w+)?$",
    _FLAGS,
)
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?。]\s+(?=[A-Z*`])")


def sentence_with(reference: str, paragraph: str) -> str:
    """Returns the sentences of the paragraph that have the reference, without the reference itself."""
    sentences = [one for one in _SENTENCE_END.split(paragraph) if reference in one] or [paragraph]
    return re.sub(r"[\w.@-]*/[\w./@-]*", "", " ".join(sentences).replace(reference, ""))


def is_placeholder(reference: str) -> bool:
    return bool(_PLACEHOLDER.search(reference))


def says_optional(words: str) -> bool:
    return bool(_OPTIONAL.search(words))


def says_gone(words: str) -> bool:
    return bool(_GONE.search(words))


def says_example(words: str) -> bool:
    return bool(_EXAMPLE.search(words))


def says_to_be_made(words: str) -> bool:
    return bool(_TO_BE_MADE.search(words))


def raises_doubt(words: str) -> bool:
    """Whether anything in the words suggests that the thing need not exist."""
    return says_optional(words) or says_gone(words) or says_example(words) or says_to_be_made(words)
