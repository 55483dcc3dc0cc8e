"""The names of variables, keys and options that suggest that their value is a secret.

`assigned.yml` has a shorter list of its own: Kingfisher reads it, and it blocks commits of source code, where
a name such as `next_token` is seldom a secret.
"""

import re

# A regular expression for the words that mean a secret in any text.
SECRET_WORD = r"(?:password|passwd|secret|token|api[_-]?key|access[_-]?key|private[_-]?key)"
# These are too common in prose and code, but they mean a secret in the settings of a program.
_SETTING_WORD = r"(?:(?:\b|_)(?:pass|pat|key|auth|pwd|sig)|authorization|cookie|credentials?)"


def is_secret_variable(name: str) -> bool:
    """Whether the name ends in one of the words that always mean a secret, as `GITHUB_TOKEN` does."""
    return bool(re.search(rf"(?i){SECRET_WORD}$", name))


def is_secret_setting(name: str) -> bool:
    """The same for a variable, header or option in a config file, where `--key` or `Cookie` counts too."""
    return is_secret_variable(name) or bool(re.search(rf"(?i){_SETTING_WORD}$", name))


def is_env_file(path: str) -> bool:
    """Whether it is a file such as `.env` or `.env.production`, and not a template for one."""
    name = path.rpartition("/")[2].lower()
    is_template = name.endswith((".example", ".sample", ".template", ".dist"))
    return (name == ".env" or name.startswith(".env.")) and not is_template
