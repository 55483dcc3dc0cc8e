"""The config's budget for a host's start. It counts only the team's files, as `sync` would write them."""

from everyagent.context import loads
from everyagent.context.files import Files
from everyagent.context.model import tokens, total
from everyagent.sync.engine import Outcome


def tokens_at_start(outcome: Outcome) -> dict[str, int]:
    """Returns the tokens of each selected host."""
    files, config = Files(outcome.tree), outcome.config
    hosts = map(outcome.tree.catalog.find, config.hosts)
    return {host.id: tokens(total(loads.at_start(files, config, host))) for host in hosts}


def remedy(host_id: str) -> str:
    return (
        f"`everyagent context --host {host_id}` shows what is largest."
        " Move text into skills or into rules with `paths`, or raise `max_tokens` in `[gate.context]`."
    )
