"""A descriptor's `[doctor]` table: the ways in which the host ignores a setup without a word.

A path that starts with `~` or `{` is the user's own, spelled as in `[user]`; any other is the project's.
"""

import re
from typing import Any, Literal

from everyagent.hosts.schema.places import Place, Setting
from everyagent.support.record import Record


class Consent(Record, frozen=True, kw_only=True):
    """Where the host records the user's yes."""

    path: str
    key: tuple[str, ...] = ()
    waived_by: tuple[Setting, ...] = ()
    variables: dict[str, str] = {}  # these waive it too


class Trust(Consent, frozen=True, kw_only=True):
    """Trusted folders: as one path, a list, or a table of verdicts by path. `path` may hold `*`."""

    covers: tuple[str, ...]  # the features that wait for it
    verdict_key: tuple[str, ...] = ()
    grants: tuple[Any, ...] = (True,)
    grants_parent: str = ""  # a verdict that is about the folder above
    inherited: bool = True  # by the folders below
    agent_hashes: str = ""  # the file with each subagent's own trust


class HookTrust(Consent, frozen=True, kw_only=True):
    """Each hook's own: a table of hashes by its place, or a list of events and commands."""

    by: Literal["hash", "command"]
    plugin_prefix: str = ""  # of the places of our plugin's hooks


class ServerApprovals(Record, frozen=True):
    """By project and server: a `status`, and the `hash` of the entry that it was given for."""

    path: str
    command: str  # takes a server's name


class Want(Record, frozen=True):
    """A value that a feature depends on. The first of `paths` that sets the key decides."""

    feature: str
    paths: tuple[str, ...]
    key: tuple[str, ...]
    value: Any
    otherwise: str
    is_default: bool = True


class Budget(Record, frozen=True):
    """How much of the instructions the host takes."""

    size: int
    unit: Literal["bytes", "characters"]
    paths: tuple[str, ...] = ()  # where `key` raises it
    key: str = ""
    shared: bool = False  # by a nested file and those above it
    nested_size: int = 0
    grows_with_model: bool = False


class Shadow(Record, frozen=True):
    """A file or key of the project's that replaces the user's own."""

    path: str
    own: str
    remedy: str
    key: tuple[str, ...] = ()


class Slip(Record, frozen=True):
    """An entry of a server or hook that the host misreads. A hook's also has `event` and `matcher`."""

    has: dict[str, str]  # regular expressions for the whole values of these keys
    effect: str
    remedy: str
    lacks: str = ""
    path: str = ""  # only in this file

    def fits(self, entry: dict[str, Any], path: str) -> bool:
        has_all = all(key in entry and re.fullmatch(sign, str(entry[key])) for key, sign in self.has.items())
        return has_all and self.lacks not in entry and self.path in ("", path)


class Stray(Record, frozen=True):
    """Files, or a key in them, that users expect the host to read."""

    paths: tuple[str, ...]  # may hold `*`
    remedy: str
    key: tuple[str, ...] = ()
    if_relative: bool = False  # the key is a list of paths, and only relative ones are lost
    unless_in: tuple[str, ...] = ()  # files through which it loads such a file, if they name it


class Agents(Record, frozen=True):
    """What the host demands of a subagent's file."""

    otherwise: str = "drops the subagent"
    shortest_body: int = 0
    table_keys: tuple[str, ...] = ()
    known_keys: tuple[str, ...] = ()  # where it takes no others


class Probe(Record, frozen=True):
    """How `verify` gets the host to show what it has."""

    args: tuple[str, ...] = ()
    keeps: dict[str, tuple[str, ...]] = {}  # by config: further keys that start nothing, and stay in the copy
    # For a host that does not list commands to the model: how to start the command `{name}`.
    command_prompt: str = ""
    command_args: tuple[str, ...] = ()
    lists_skills_after: str = ""  # for a host that gives only their names: the words before those
    caveats: dict[str, str] = {}  # by feature: how it can fail in other runs than ours


class Doctor(Record, frozen=True):
    trust: Trust | None = None
    hook_trust: HookTrust | None = None
    server_approvals: ServerApprovals | None = None
    since: dict[str, str] = {}  # by feature: the first release that has it
    wants: tuple[Want, ...] = ()
    budget: Budget | None = None
    # Regular expressions for text over which it drops an instruction file. A space stands for any white
    # space, and `…` for up to eight words.
    refuses: tuple[str, ...] = ()
    loses_imports_in_subfolder: bool = False  # started there, it follows no `@path` that leaves the folder
    reads_both: Setting | None = None  # with it, the host's own files do not hide AGENTS.md
    shadows: tuple[Shadow, ...] = ()
    strays: tuple[Stray, ...] = ()
    lists_files: dict[str, str] = {}  # by config: a key that lists files, of which a missing one is skipped
    discovers: tuple[str, ...] = ()  # globs of the files of that kind that it loads unlisted, too
    # Where the user lists more folders of skills, if one name in two folders makes the host load neither.
    skill_folders: Place | None = None
    withholds_secrets: bool = False  # a server inherits no variable that is named like a credential
    root_only: tuple[str, ...] = ()  # features that it loses when started in a subfolder
    strict_json: dict[str, tuple[str, ...]] = {}  # files that may hold no comment, and the features in them
    servers_hidden_by: dict[str, str] = {}  # a file, and the file that hides it
    declined_servers: tuple[Place, ...] = ()  # lists of those that the user has said no to
    server_slips: tuple[Slip, ...] = ()
    hook_files: tuple[str, ...] = ()  # all that it runs hooks from; may hold `*`
    repeats_hooks: bool = False  # one command in two of those files runs twice
    hook_slips: tuple[Slip, ...] = ()
    unfired: dict[str, str] = {}  # by event of ours: when the host leaves it out
    one_rule_per_name: bool = False
    project_skill_wins: bool = False
    own_command_wins: bool = False
    agents: Agents = Agents()
    probe: Probe = Probe()
