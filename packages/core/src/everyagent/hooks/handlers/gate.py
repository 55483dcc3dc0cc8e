"""The gate's handlers. They make sure that git runs the gate, and tell the agent early what it would find."""

import os

from everyagent.hook_protocol.event import Event, Reply
from everyagent.hooks import state
from everyagent.hosts import tool_arguments

BYPASS_REASON = "would get around git's hooks"  # `verify` looks for this in what the model is told.
_BYPASS_REFUSAL = (
    f"everyagent refused this call, and none of it ran: {{}} {BYPASS_REASON}, which are this"
    " repository's commit gate. Commit the ordinary way and fix what the gate reports. If the gate is wrong,"
    " or the hooks must change, ask the user."
)


def refuse_bypass(event: Event) -> Reply | None:
    """Refuses a call that would keep git from running the gate. It does not look at what is committed."""
    from everyagent.hook_protocol import precheck

    for path in event.paths:
        if precheck.is_hook_file(path):
            return Reply(deny=_BYPASS_REFUSAL.format(f"changing {path}"))
    for command in event.commands:
        if precheck.may_bypass(command):
            from everyagent.hooks import bypass

            if description := bypass.find(_without_hooks_prefix(event, command), event.root):
                return Reply(deny=_BYPASS_REFUSAL.format(description))
    return None


def install_git_hooks(event: Event) -> None:
    """A fresh clone has no git hooks, and other tools may replace them. Only shell calls can commit."""
    if event.commands or not event.tool:
        from everyagent.gate.git_hooks import install

        install.ensure_installed(event.root)


def reenable_git_hooks(event: Event) -> Reply | None:
    """In a host whose shell switches all git hooks off, rewrites the command so that ours alone run."""
    if not (event.host.skips_git_hooks and event.commands and isinstance(event.arguments, dict)):
        return None
    from everyagent.hook_protocol import precheck
    from everyagent.hooks import commit_scripts

    command = event.commands[0]
    folder = os.path.join(event.cwd, tool_arguments.text(event.arguments, "dir_path"))
    # Other commands are left alone, because with the prefix they no longer match what the user has allowed.
    if not (precheck.may_commit(command) or commit_scripts.may_commit(command, folder)):
        return None
    from everyagent.gate.git_hooks import git_config

    if git_config.runs_hook(event.root, "commit-msg"):  # The host switches only hook files off.
        return None
    with_hooks = _hooks_prefix(event) + _without_hooks_prefix(event, command)
    return Reply(arguments=event.arguments | {"command": with_hooks})


def report_written_files(event: Event) -> Reply | None:
    """Tells the agent about new secrets, shortcuts and formatting problems in the files that it wrote."""
    paths = state.take_previous_writes(event) if event.host.writes_late else list(event.paths)
    if not paths:
        return None
    from everyagent.gate import written_files

    return Reply(message=written_files.report(event.root, paths))


def mark_turn_start(event: Event) -> None:
    from everyagent.gate import unchecked_commits

    if event.source != "compact":  # The session restarts after compacting, but it is still the same turn.
        unchecked_commits.mark_turn_start(event.root)


def report_unchecked_commits(event: Event) -> Reply | None:
    """Tells the agent about commits of this turn that the gate would have refused."""
    # Without an event at the start of a turn, the user's own commits would be taken for the agent's.
    if "prompt" not in event.host.names:
        return None
    from everyagent.gate import unchecked_commits

    return Reply(message=unchecked_commits.report(event.root))


def remember_config(event: Event) -> None:
    from everyagent.gate import config_edits

    if event.source != "compact":
        config_edits.remember(event.root)


def report_loosened_config(event: Event) -> Reply | None:
    """No reply reaches the user in every host, so the agent is asked to pass it on."""
    if "prompt" not in event.host.names:
        return None
    from everyagent.gate import config_edits

    return Reply(message=config_edits.report(event.root))


def _hooks_prefix(event: Event) -> str:
    """Returns shell code that points git at our hooks.

    It sets the variable that `git -c` uses, which overrides the host's setting and is inherited by scripts.
    """
    from everyagent.gate.git_hooks import hooks

    setting = _single_quoted(f"core.hooksPath={hooks.gate_only_folder(event.root)}")
    if os.name == "nt":
        return "$env:GIT_CONFIG_PARAMETERS='" + setting.replace("'", "''") + "'; "
    return f"export GIT_CONFIG_PARAMETERS={_single_quoted(setting)}; "


def _without_hooks_prefix(event: Event, command: str) -> str:
    """A second hook sees the rewritten command, and the model may copy our prefix into its next one."""
    return command.removeprefix(_hooks_prefix(event)) if event.host.skips_git_hooks else command


def _single_quoted(text: str) -> str:
    """Git needs the quotes even around a plain word, which `shlex.quote` would leave bare."""
    return "'" + text.replace("'", "'\\''") + "'"
