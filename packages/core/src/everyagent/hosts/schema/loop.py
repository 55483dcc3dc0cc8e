"""A descriptor's `[loop]` table: how `loop` and `review` run the host without a terminal.

The program, its subcommand, the way to pass a prompt and the two grants come from `[run]`.
"""

from everyagent.hosts.schema.run import Grant
from everyagent.support.record import Record


class Usage(Record, frozen=True):
    """Token counts in the JSON lines of one `type`. The values at the dotted keys are added up."""

    type: str
    input: tuple[str, ...]
    output: tuple[str, ...]


class OwnSandbox(Record, frozen=True):
    # Arguments that put the agent's tools in the sandbox, and stop the host from asking questions.
    args: tuple[str, ...]
    # The host's arguments that run any other command in the same sandbox.
    wrap: tuple[str, ...]


class Approvals(Record, frozen=True):
    """For a host that asks before any edit or command that is not allowed: what else can allow them."""

    # Files with Claude Code's `permissions.allow` and `permissions.defaultMode`. `{folder}` is the user's.
    settings: tuple[str, ...]
    # The rules that each `defaultMode` amounts to.
    modes: dict[str, tuple[str, ...]]
    # The beginnings of the options that may allow more.
    options: tuple[str, ...]
    # By user-level file in another format: a regular expression for text that may allow more.
    other_settings: dict[str, str] = {}


class ReadOnly(Record, frozen=True):
    """How the host runs as a reviewer: it can change nothing, and prints its reply as plain text."""

    args: tuple[str, ...]
    # Globs, in lower case, of the project files that could make it run a command or lift the restriction.
    # They are left out of its worktree.
    hides: tuple[str, ...]
    env: dict[str, str] = {}
    # By name: the text of a file that `args` refers to. It is put into the folder that the host starts in.
    files: dict[str, str] = {}


class Headless(Record, frozen=True):
    args: tuple[str, ...] = ()
    # These replace a grant of `[run]` that the host would store, or that allows too much.
    # `{project}` is filled in as a JSON string.
    trust: Grant | None = None
    approve: Grant | None = None
    # By option: a project file to pass with it, if the file exists.
    trust_files: dict[str, str] = {}
    # Why the host cannot work under the project's permissions, if it cannot.
    needs_approvals_off: str = ""
    approvals: Approvals | None = None
    read_only: ReadOnly | None = None
    sandbox: OwnSandbox | None = None
    # More arguments for a sandbox, where git's folder is read-only.
    sandboxed_args: tuple[str, ...] = ()
    # Globs of the files that the host leaves in a project. They are not committed.
    own_files: tuple[str, ...] = ()
    # What it writes outside its `[user]` folder. A folder ends with `/`.
    state: tuple[str, ...] = ()
    # Regular expressions for lines of output. Text that the model quotes cannot match them in JSON, because
    # its quotation marks are escaped there.
    # A request to the model failed. The group that matched says why.
    failure_pattern: str = ""
    # The model answered.
    answer_pattern: str = ""
    usage: Usage | None = None
