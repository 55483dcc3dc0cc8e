"""What has become of an adopted hook in its host's settings. The lockfile has its command as `keyword`."""

from everyagent.config.hooks import Hook
from everyagent.config.load import parse
from everyagent.formats import structured
from everyagent.hook_protocol import native_hooks
from everyagent.project import CONFIG
from everyagent.sync.adoption import private
from everyagent.sync.features.hooks import adopt
from everyagent.sync.lockfile.entries import ReadOnlyOriginal
from everyagent.sync.paths import HOOK_PREFIX
from everyagent.sync.tree.staging import Tree


def is_still_there(tree: Tree, entry: ReadOnlyOriginal) -> bool:
    commands = [str(hook.get("command")) for _, _, hook in native_hooks.all_hooks(tree.table(entry.path))]
    hook = _hooks(tree).get(entry.source.removeprefix(HOOK_PREFIX))
    if hook and any(native_hooks.same_command(command, hook.command) for command in commands):
        return True
    if hook and native_hooks.same_command(entry.keyword, hook.command):
        return False
    # The config's command was edited, or the lockfile is from a release that kept only one word of it.
    return any(entry.keyword in command for command in commands)


def edited_command(tree: Tree, entry: ReadOnlyOriginal) -> str:
    """Returns the command that has taken the original's place: the only new one of its event and matcher."""
    hooks = _hooks(tree)
    old = hooks.get(entry.source.removeprefix(HOOK_PREFIX))
    events = next(
        (host.events for host in tree.catalog.every() if host.events and host.events.path == entry.path), None
    )
    if not old or not events or old.event not in events.names:
        return ""
    new = [
        hook["command"]
        for matcher, hook in native_hooks.command_hooks(tree.table(entry.path), events.names[old.event])
        if adopt.covers(old, matcher, events) and "everyagent" not in hook["command"]
        if not any(native_hooks.same_command(hook["command"], other.command) for other in hooks.values())
    ]
    is_shareable = len(new) == 1 and not private.in_commands(tree, new) and not structured.encoding_error(new)
    return new[0] if is_shareable else ""


def _hooks(tree: Tree) -> dict[str, Hook]:
    return parse(tree.data(CONFIG), tree.catalog).hooks
