"""The exception for mistakes that the user can fix, and helpers for wording messages."""


class UserError(Exception):
    """Wrong use or unusable input. The message names the cause and the remedy; the exit status is 2."""

    @property
    def reason(self) -> str:
        """The message, for a report that goes on after the error."""
        return str(self).removesuffix(" Nothing was changed.")


def did_you_mean(word: str, known: list[str]) -> str:
    """Returns a sentence to append to the message about a mistyped word."""
    from difflib import get_close_matches

    close = get_close_matches(word.lower(), known, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(sorted(known))}."


def too_new(path: str) -> UserError:
    return UserError(f"{path} has a format version from a newer everyagent. Upgrade yours.")


def counted(number: int, noun: str) -> str:
    """Returns "1 file" or "2 files"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def printable(text: str) -> str:
    """Escapes the characters that could start a new line, control a terminal, or fail to encode."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
