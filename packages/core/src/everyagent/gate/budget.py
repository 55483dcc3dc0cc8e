"""The context check: a change that makes a host's start larger, when that is over the config's budget."""

from contextlib import closing, suppress

from everyagent.config.gate import Budget, as_table
from everyagent.gate.finding import level
from everyagent.gate.scope import Scope
from everyagent.support.errors import UserError
from everyagent.support.finding import Finding
from everyagent.sync.precheck import concerns_setup


def findings(scope: Scope, paths: list[str]) -> list[Finding]:
    policy = as_table(scope.gate.context, Budget)
    if policy.mode == "off" or not policy.max_tokens or not concerns_setup(scope.root, paths):
        return []
    from everyagent.context.budget import remedy

    try:
        now = _tokens(scope.root, scope.revision, on_disk=scope.on_disk)
    except UserError as error:
        return [Finding("context", level(policy.mode), str(error), checked=False)]
    over = {host_id: tokens for host_id, tokens in now.items() if tokens > policy.max_tokens}
    for parent in scope.parents if over and not scope.on_disk else ():
        with suppress(UserError):  # There is no commit yet, or it has no setup.
            before = _tokens(scope.root, parent, on_disk=False)
            over = {host_id: tokens for host_id, tokens in over.items() if tokens > before.get(host_id, 0)}
    if not over:
        return []
    sizes = ", ".join(f"{host_id} with {tokens:,}" for host_id, tokens in over.items())
    problem = (
        f"The budget is {policy.max_tokens:,} tokens, and this starts {sizes}. {remedy(next(iter(over)))}"
    )
    return [Finding("context", level(policy.mode), problem)]


def _tokens(root: str, revision: str | None, *, on_disk: bool) -> dict[str, int]:
    from everyagent.context.budget import tokens_at_start
    from everyagent.sync import engine
    from everyagent.sync.tree.git_snapshot import Snapshot
    from everyagent.sync.tree.staging import Tree
    from everyagent.sync.tree.stores import Disk

    with closing(Disk(root) if on_disk else Snapshot(root, revision)) as store:
        return tokens_at_start(engine.stage(Tree(store), checking=True))
