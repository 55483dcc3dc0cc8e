"""A descriptor's `[doctor]` table: the ways in which the host silently ignores a part of a setup.

A path that starts with `~` or `{` is in the user's home, and is spelled as in the `[user]` table. Any
other path is in the project.
"""

import re
from typing import Any, Literal

from everyagent.hosts.schema.places import Place, Setting
from everyagent.support.record import Record


class Approval(Record, frozen=True, kw_only=True):
    """The file and key in which the host records that the user has approved something."""

    path: str
    key: tuple[str, ...] = ()
    waived_by: tuple[Setting, ...] = ()  # With one of these settings, the host does not ask.
    variables: dict[str, str] = {}  # Nor does it ask with one of these environment variables.


class FolderTrust(Approval, frozen=True, kw_only=True):
    """The folders that the user trusts: one path, a list of paths, or a table by path.

    `path` may contain `*`.
    """

    features: tuple[str, ...]  # The features that the host leaves out in an untrusted folder.
    verdict_key: tuple[str, ...] = ()  # In a table by path: the key of each entry that holds the answer.
    trusted_values: tuple[Any, ...] = (True,)
    parent_value: str = ""  # An answer that applies to the parent of the recorded folder.
    inherited: bool = True  # Whether trusting a folder also trusts its subfolders.
    agent_hashes: str = ""  # The file with the hashes of the subagents that the user has accepted.


class HookTrust(Approval, frozen=True, kw_only=True):
    """The hooks that the user has accepted: a table of hashes, or a list of events and commands."""

    by: Literal["hash", "command"]
    plugin_prefix: str = ""  # How the keys of our plugin's hooks start in that table.


class ServerApprovals(Record, frozen=True):
    """A file that holds, for each project and server, a `status` and the `hash` of the approved entry."""

    path: str
    command: str  # The command that approves a server, without the server's name.


class RequiredSetting(Record, frozen=True):
    """A setting that a feature depends on. The first of `paths` that sets the key decides."""

    feature: str
    paths: tuple[str, ...]
    key: tuple[str, ...]
    value: Any
    otherwise: str  # What happens with another value, as the end of a sentence.
    is_default: bool = True  # Whether the host uses `value` when no file sets the key.


class SizeLimit(Record, frozen=True):
    """How much of the instructions the host passes to the model."""

    size: int
    unit: Literal["bytes", "characters"]
    paths: tuple[str, ...] = ()  # The config files in which `key` raises the limit.
    key: str = ""
    shared: bool = False  # Whether a nested file shares the limit with the files above it.
    nested_size: int = 0  # A separate limit for nested files, which cannot be raised.
    grows_with_model: bool = False


class ReplacedUserSetting(Record, frozen=True):
    """A file or key in the project that the host reads instead of the user's own, not in addition."""

    path: str
    user_path: str
    remedy: str
    key: tuple[str, ...] = ()


class MisreadEntry(Record, frozen=True):
    """A kind of server or hook entry that the host misreads.

    A hook's entry is matched as if it also had the keys `event` and `matcher`.
    """

    matches: dict[str, str]  # For each key, a regular expression that its whole value must match.
    effect: str
    remedy: str
    lacks: str = ""  # A key that the entry must not have.
    path: str = ""  # If set, only the entries in this file are misread.
    level: Literal["problem", "note"] = "problem"

    def applies_to(self, entry: dict[str, Any], path: str) -> bool:
        if self.lacks in entry or self.path not in ("", path):
            return False
        return all(
            key in entry and re.fullmatch(pattern, str(entry[key])) for key, pattern in self.matches.items()
        )


class IgnoredFile(Record, frozen=True):
    """Files, or one key in them, that users expect the host to read although it does not."""

    paths: tuple[str, ...]  # These may contain `*`.
    remedy: str
    key: tuple[str, ...] = ()
    if_relative: bool = False  # The key is a list of paths, and only the relative ones are ignored.
    unless_in: tuple[str, ...] = ()  # The host does load the file if one of these files names it.
    level: Literal["problem", "note"] = "problem"  # A note where the file may well have another use.


class SubagentRules(Record, frozen=True):
    """What the host requires of a subagent's file."""

    otherwise: str = "drops the subagent"
    min_body_length: int = 0
    mapping_keys: tuple[str, ...] = ()  # Front matter keys whose value must be a mapping.
    known_keys: tuple[str, ...] = ()  # If set, the host accepts no other key.


class VerifyOptions(Record, frozen=True):
    """How `verify` gets the host to show what it has loaded."""

    args: tuple[str, ...] = ()
    # For each config file: more keys that start no program, and so stay in the copy of the project.
    safe_keys: dict[str, tuple[str, ...]] = {}
    # A host that does not list its commands to the model is made to start the command `{name}`, either
    # with this prompt or with these arguments.
    command_prompt: str = ""
    command_args: tuple[str, ...] = ()
    lists_skills_after: str = ""  # For a host that lists only the skills' names: the text before them.
    caveats: dict[str, str] = {}  # For each feature: how it can still fail outside of `verify`.


class Doctor(Record, frozen=True):
    # What the user has to approve.
    folder_trust: FolderTrust | None = None
    hook_trust: HookTrust | None = None
    server_approvals: ServerApprovals | None = None

    # The host's release, its settings and its files.
    min_versions: dict[str, str] = {}  # For each feature: the first release that has it.
    required_settings: tuple[RequiredSetting, ...] = ()
    replaced_user_settings: tuple[ReplacedUserSetting, ...] = ()
    root_only: tuple[str, ...] = ()  # The features that it loses when it is started in a subfolder.
    strict_json: dict[str, tuple[str, ...]] = {}  # Files that may hold no comment, and their features.
    ignored_files: tuple[IgnoredFile, ...] = ()
    plugin_lists: dict[str, str] = {}  # For each config file: the key that lists plugin files.
    auto_loaded_plugins: tuple[str, ...] = ()  # Globs for the plugins that it loads without being listed.

    # Instructions.
    size_limit: SizeLimit | None = None
    # The host drops an instruction file that matches one of these regular expressions. In them, a space
    # stands for any white space, and `…` for up to eight words.
    rejected_text: tuple[str, ...] = ()
    loses_imports_in_subfolder: bool = False  # Started there, it follows no `@path` out of the folder.
    always_reads_agents_md: tuple[Setting, ...] = ()  # With one of these, its own files hide no AGENTS.md.

    # Rules, skills, commands and subagents.
    one_rule_per_name: bool = False
    project_skill_wins: bool = False  # It prefers the project's skill to the user's skill of that name.
    user_command_wins: bool = False  # It prefers the user's command to the project's command of that name.
    # Where the user lists more folders of skills, for a host that refuses a name that is in two folders.
    skill_folders: Place | None = None
    subagents: SubagentRules = SubagentRules()

    # MCP servers.
    withholds_secrets: bool = False  # A server inherits no variable that is named like a credential.
    servers_hidden_by: dict[str, str] = {}  # For a file of servers: the file that hides it.
    declined_servers: tuple[Place, ...] = ()  # The lists of servers that the user has switched off.
    misread_servers: tuple[MisreadEntry, ...] = ()

    # Hooks.
    hook_files: tuple[str, ...] = ()  # Every file that it runs hooks from. These may contain `*`.
    repeats_hooks: bool = False  # A command that is in two of those files runs twice.
    misread_hooks: tuple[MisreadEntry, ...] = ()
    skipped_events: dict[str, str] = {}  # For an event of ours: when the host does not send it.

    verify: VerifyOptions = VerifyOptions()
