"""Refusing a tool call that the config's permissions deny."""

import re

from everyagent import project
from everyagent.config import path_rules, permissions
from everyagent.config.permissions import Rule
from everyagent.hook_protocol.event import Event, Reply
from everyagent.hooks import actions
from everyagent.hooks.actions import Action


def refuse_denied(event: Event) -> Reply | None:
    rules = _rules_that_may_apply(event)
    if not rules:
        return None
    for action in actions.of_event(event):
        if rule := matching_rule(event, rules, action):
            return Reply(
                deny="everyagent refused this call, and none of it ran: the permissions deny"
                f" {rule.text}. Do not work around that; if the task needs it, ask the user."
            )
    return None


def matching_rule(event: Event, rules: list[Rule], action: Action, decision: str = "deny") -> Rule | None:
    rules = [rule for rule in rules if rule.kind == action.kind]
    if action.kind not in permissions.PATH_KINDS:
        return next((rule for rule in rules if permissions.matches(rule, action.target)), None)
    root = project.find_root(event.cwd) if event.host.is_personal else event.root
    return path_rules.covering(rules, action.target, root, decision)


def _rules_that_may_apply(event: Event) -> list[Rule]:
    """A plain search of the call's text rules out most commands, which then need no parsing."""
    text = re.sub(r"[\"'\\]", "", str(event.commands))
    rules = filter(None, map(permissions.parse, event.host.denials))
    return [rule for rule in rules if rule.kind != "command" or permissions.trigger_word(rule) in text]
