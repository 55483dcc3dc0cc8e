"""A host whose start takes more tokens than the config allows."""

from collections.abc import Iterator

from everyagent.config.gate import Budget, as_table
from everyagent.context import budget
from everyagent.doctor.context import Setup
from everyagent.doctor.finding import Finding


def exceeded(setup: Setup) -> Iterator[Finding]:
    policy = as_table(setup.config.gate.context, Budget)
    if policy.mode == "off" or not policy.max_tokens:
        return
    for host_id, tokens in budget.tokens_at_start(setup.outcome).items():
        if tokens > policy.max_tokens:
            problem = f"It starts with {tokens:,} tokens, and the budget is {policy.max_tokens:,}."
            yield Finding(problem, budget.remedy(host_id), "over-budget", host_id)
