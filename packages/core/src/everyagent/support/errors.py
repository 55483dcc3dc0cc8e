"""The one kind of failure that is the user's to mend, and the phrases that messages share."""


class UserError(Exception):
    """Wrong use or unusable input. The message names the cause and the remedy; the exit status is 2."""


def did_you_mean(word: str, known: list[str]) -> str:
    """A sentence to append to the message about a mistyped word."""
    from difflib import get_close_matches

    close = get_close_matches(word.lower(), known, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(sorted(known))}."


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
