"""The gate's part in a session: git must ask it, and the agent hears early what it would say."""

import os

from everyagent.hook_protocol.event import Event, Reply
from everyagent.hooks import state
from everyagent.hosts import tool_arguments


def wire(event: Event) -> None:
    """A fresh clone has no git hooks, and other tools may replace them."""
    if event.commands or not event.tool:
        from everyagent.gate.git_hooks import install

        install.ensure_installed(event.root)


def restore_hooks(event: Event) -> Reply | None:
    """Where the host's shell switches all git hooks off, ours alone are switched on again."""
    if not (event.host.skips_git_hooks and event.commands):
        return None
    from everyagent.hook_protocol import precheck
    from everyagent.hooks import commit_scripts

    # Not for every command: the host would no longer match it to what the user has allowed.
    command, folder = (
        event.commands[0],
        os.path.join(event.cwd, tool_arguments.text(event.arguments, "dir_path")),
    )
    if not (precheck.may_commit(command) or commit_scripts.commit(command, folder)):
        return None
    return Reply(command=restoring_prefix(event) + agents_own(event, command))


def restoring_prefix(event: Event) -> str:
    """Sets the variable behind `git -c`, which beats the host's setting and reaches nested calls."""
    from everyagent.gate.git_hooks import hooks

    setting = _quoted(f"core.hooksPath={hooks.gate_only_folder(event.root)}")
    if os.name == "nt":
        return "$env:GIT_CONFIG_PARAMETERS='" + setting.replace("'", "''") + "'; "
    return f"export GIT_CONFIG_PARAMETERS={_quoted(setting)}; "


def agents_own(event: Event, command: str) -> str:
    """The command without our prefix, which a second hook sees and a model may repeat."""
    return command.removeprefix(restoring_prefix(event)) if event.host.skips_git_hooks else command


def report_written(event: Event) -> Reply | None:
    if not (paths := state.earlier_writes(event) if event.host.writes_late else list(event.paths)):
        return None
    from everyagent.gate import written_files

    return Reply(say=written_files.report(event.root, paths))


def begin_turn(event: Event) -> None:
    from everyagent.gate import unchecked_commits

    if event.source != "compact":
        unchecked_commits.mark_turn_start(event.root)


def report_slipped(event: Event) -> Reply:
    from everyagent.gate import unchecked_commits

    # Where no event begins a turn, the person's own commits would pass for the agent's.
    return Reply(say=unchecked_commits.report(event.root) if "prompt" in event.host.names else "")


def _quoted(text: str) -> str:
    """Git wants the quotes even around a plain word, which `shlex.quote` would leave bare."""
    return "'" + text.replace("'", "'\\''") + "'"
