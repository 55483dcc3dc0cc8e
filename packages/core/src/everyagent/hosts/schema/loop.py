"""A descriptor's `[loop]` table: what a real headless run needs beyond `[run]`.

From `[run]` come the program, its subcommand, the way to pass a prompt, and the two grants.
"""

from everyagent.hosts.schema.run import Grant
from everyagent.support.record import Record


class Usage(Record, frozen=True):
    """Token counts in the JSON lines of one `type`. The values at the dotted keys are added up."""

    type: str
    input: tuple[str, ...]
    output: tuple[str, ...]


class OwnSandbox(Record, frozen=True):
    args: tuple[str, ...]  # confine the agent's tools, and ask no questions
    wrap: tuple[str, ...]  # run the command that follows in the same way


class Headless(Record, frozen=True):
    args: tuple[str, ...] = ()
    # These replace the grants of `[run]` that would be stored, or say too much. `{project}` is a JSON string.
    trust: Grant | None = None
    approve: Grant | None = None
    trust_files: dict[str, str] = {}  # by option: a project file to pass, where there is one
    unapproved: str = ""  # why it cannot work under the project's permissions
    sandbox: OwnSandbox | None = None
    confined: tuple[str, ...] = ()  # options for when git's folder is read-only
    leaves: tuple[str, ...] = ()  # globs of its own files in a project, which are no part of the work
    state: tuple[str, ...] = ()  # what it writes besides its `[user]` folder; a folder ends with `/`
    # Patterns of output lines. In JSON, quoted text cannot match them, as its quotation marks are escaped.
    failed: str = ""  # a request to the model failed; the group that matched says why
    answered: str = ""  # the model answered
    usage: Usage | None = None
