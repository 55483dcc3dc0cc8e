"""The team's hooks and denials that do not apply in this clone, and why."""

from collections.abc import Iterator

from everyagent import project
from everyagent.gate import state, trust
from everyagent.hooks import clone_files
from everyagent.hosts import catalog
from everyagent.support import programs
from everyagent.support.record import Record
from everyagent.sync.engine import Outcome
from everyagent.sync.inventory.model import Inventory

_NOT_FOUND = "the hosts' hooks cannot find everyagent in this clone. Run `everyagent sync`."
_NOT_TRUSTED = "not trusted in this clone. Run `everyagent sync`, which shows it and trusts it."


class NotInForce(Record, frozen=True):
    name: str  # `hook NAME` or `deny RULE`
    reason: str


def find(outcome: Outcome, inventory: Inventory) -> list[NotInForce]:
    in_clone = (
        _untrusted(outcome) if _launcher_finds_program(outcome.tree.root) else _needing_program(outcome)
    )
    return list(dict.fromkeys([*in_clone, *_not_delivered(inventory)]))


def inputs(root: str) -> list[object]:
    """What `find` depends on besides its arguments."""
    return [_launcher_finds_program(root), project.clone_store(root).read_lines(state.TRUST)]


def _launcher_finds_program(root: str) -> bool:
    """It may not, although we are running: `uvx` and `pipx run` put nothing on the PATH."""
    commands = ["everyagent", *(f"everyagent-{host_id}" for host_id in catalog.ids())]
    return clone_files.has_script(root) or any(map(programs.find, commands))


def _untrusted(outcome: Outcome) -> Iterator[NotInForce]:
    if not outcome.config.has("hooks"):
        return
    for name, hook in outcome.config.hooks.items():
        if not trust.is_trusted(outcome.tree.root, trust.describe_hook(hook.event, hook.command)):
            yield NotInForce(f"hook {name}", _NOT_TRUSTED)


def _needing_program(outcome: Outcome) -> Iterator[NotInForce]:
    for delivery in outcome.plan.deliveries:
        if delivery.feature == "hooks" and delivery.name:
            yield NotInForce(f"hook {delivery.name}", _NOT_FOUND)
        elif delivery.feature == "permissions" and not delivery.places:  # It is in none of the host's files.
            yield NotInForce(delivery.name, f"in {delivery.host}: {_NOT_FOUND}")


def _not_delivered(inventory: Inventory) -> Iterator[NotInForce]:
    for item in inventory.not_delivered():
        is_denial = item.feature == "permissions" and item.name.startswith("deny ")
        if not item.is_source or not (is_denial or item.feature == "hooks"):
            continue
        for host_id, in_host in item.hosts.items():
            if not in_host.arrives and in_host.code != "other-audience":
                yield NotInForce(
                    item.name if is_denial else f"hook {item.name}", f"in {host_id}: {in_host.reason}"
                )
