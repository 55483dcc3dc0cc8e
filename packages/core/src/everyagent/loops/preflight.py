"""Telling, before the first round, whether approvals will keep a host from working."""

import os
import re

from everyagent.config import permissions
from everyagent.config.permissions import Rule
from everyagent.config.schema import Config
from everyagent.formats import structured
from everyagent.hosts import catalog, user_level
from everyagent.hosts.schema.host import Host
from everyagent.loops.model import Loop
from everyagent.support import files
from everyagent.support.errors import UserError

_REMEDY = "Add --sandbox or --approve-all, or"


def check(root: str, config: Config, loop: Loop, until: str) -> list[str]:
    """Raises if a host may not edit. Returns a warning for each that may not run `until`.

    That is only a warning, because the runner shows the host the command's output after each round.
    """
    if loop.sandbox or loop.approve_all:
        return []
    warnings = []
    for host in map(catalog.find, loop.hosts):
        rules = _rules(root, config, host, loop.host_args.get(host.id, []))
        refused = rules["ask"] + rules["deny"]
        if any(rule.kind == "write" and rule.pattern == "**" for rule in refused):
            raise UserError(f"[permissions] lets {host.name} edit no file unasked. Narrow its `Edit` rule.")
        if not any(rule.kind == "write" or rule.pattern == "*" for rule in rules["allow"]):
            raise UserError(
                f"{host.name} could not edit a file, since nobody would approve it. "
                f'{_REMEDY} add `allow = ["Edit(**)"]` to [permissions], run `everyagent sync` and commit.'
            )
        commands = [part.strip() for part in re.split(r"&&|\|\||[;|]", until) if part.strip()]
        if any(_matches(refused, one) or not _matches(rules["allow"], one) for one in commands):
            warnings.append(
                f"{host.name} may not run the --until command, so it will see the result only after a round. "
                f"{_REMEDY} allow the command in [permissions], as `Bash(COMMAND)`."
            )
    return warnings


def _matches(rules: list[Rule], command: str) -> bool:
    return any(rule.kind == "command" and permissions.matches(rule, command) for rule in rules)


def _rules(root: str, config: Config, host: Host, arguments: list[str]) -> dict[str, list[Rule]]:
    """Returns, by decision, the project's rules and what the host allows apart from them."""
    rules: dict[str, list[Rule]] = {decision: [] for decision in permissions.DECISIONS}
    for (decision, rule), hosts in config.permission_rules().items():
        if config.has("permissions", host.id) and (not hosts or host.id in hosts):
            rules[decision].append(rule)
    rules["allow"] += filter(None, map(permissions.parse, _allowed_by_host(root, host, arguments)))
    return rules


def _allowed_by_host(root: str, host: Host, arguments: list[str]) -> list[str]:
    """Where we cannot tell, everything counts as allowed, so that a loop that would work is not refused."""
    approvals = host.loop and host.loop.approvals
    if not (approvals and host.user) or any(word.startswith(approvals.options) for word in arguments):
        return ["Bash"]
    for name, pattern in approvals.other_settings.items():
        if re.search(pattern.encode(), files.read(user_level.locate(host.user, name))):
            return ["Bash"]
    allowed = []
    for name in approvals.settings:
        path = os.path.join(root, user_level.locate(host.user, name))
        settings = structured.read(files.read(path), path)
        mode = structured.lookup(settings, ("permissions", "defaultMode"))
        listed = structured.lookup(settings, ("permissions", "allow"))
        allowed += [
            *approvals.modes.get(str(mode), ()),
            *map(str, listed if isinstance(listed, list) else ()),
        ]
    return allowed
