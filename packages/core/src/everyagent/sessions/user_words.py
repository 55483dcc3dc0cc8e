"""Telling which of the user's messages say something about the work."""

_GREETINGS = ("hi", "hello", "hey", "thanks", "thank you", "where were we", "where did we leave off")
_GO_ON = ("continue", "go on", "carry on", "keep going", "resume", "try again")
_AGREEMENTS = ("", "go ahead", "proceed")  # what is left without the words below
_POLITE_WORDS = ("", "please", "let's", "ok", "okay", "yes", "yeah", "yep", "sure")
_MAX_FILLER_LENGTH = 40
_QUESTION_WORDS = ("what", "why", "how", "where", "which", "who", "when", "is", "are", "does", "explain")


def is_filler(message: str) -> bool:
    """Whether a message, such as "continue" or "yes", says nothing about the work by itself."""
    return _plain_words(message) in (*_GREETINGS, *_GO_ON, *_AGREEMENTS)


def is_agreement(message: str) -> bool:
    """Such a filler is a request if it answers the agent."""
    return _plain_words(message) in _AGREEMENTS or message.lower().startswith("ye")


def is_question(message: str) -> bool:
    return message.endswith("?") or message.partition(" ")[0].lower() in _QUESTION_WORDS


def slash_command(message: str) -> str:
    """Returns `review` for `/review the diff`, and an empty string for a message that is not a command."""
    name = message.split(maxsplit=1)[0][1:] if message.startswith("/") else ""
    return name if all(character.isalnum() or character in "_:-" for character in name) else ""


def goal_and_corrections(messages: list[str]) -> tuple[str, list[str]]:
    """Returns the first message that is no filler, and then each later one once, at its last position."""
    meaningful = [message for message in messages if not is_filler(message)] or messages[:1] or [""]
    goal = meaningful[0]
    newest_first = dict.fromkeys(message for message in reversed(meaningful) if message != goal)
    return goal, list(reversed(newest_first))


def _plain_words(message: str) -> str:
    if len(message) > _MAX_FILLER_LENGTH:
        return message
    words = (word.strip(".,!?") for word in message.lower().split())
    return " ".join(word for word in words if word not in _POLITE_WORDS)
