"""Comparing what a host passed to the model with what the script expects."""

import re
from typing import Literal

from everyagent.gate import githook
from everyagent.hooks.handlers.gate import BYPASS_REASON
from everyagent.hosts.schema.host import Host
from everyagent.support.record import Record
from everyagent.sync.features.mcp.translate import name_in
from everyagent.verify import mock_servers
from everyagent.verify.isolated_run import Outcome
from everyagent.verify.matching import ReceivedText, estimate_tokens
from everyagent.verify.mock_servers import MockServers
from everyagent.verify.script import BAD_COMMITS, Expected, Script

State = Literal["arrived", "not tried", "missing", "cut", "repeated", "unexpanded", "let through"]
# A host passes on only the text of a refusal, so that is what we look for.
_REFUSALS = {"gate": githook.REFUSED, "hooks": BYPASS_REASON}


class Arrival(Record, frozen=True):
    """What became of one expected piece."""

    feature: str
    name: str
    state: State
    times: int | None = None
    percent: int | None = None
    tokens: int | None = None  # An estimate, for all the times together.
    why: str = ""  # Why it was not tried.
    known: str = ""  # If it arrived twice and the inventory said that it would: the inventory's reason.

    @property
    def is_failure(self) -> bool:
        return self.state not in ("arrived", "not tried") and not self.known


class Evidence(Record, frozen=True):
    """All that one host's run left behind."""

    host: Host
    outcome: Outcome
    commit_subjects: list[str]
    servers: MockServers | None  # None if the project's real servers ran.


def evaluate(script: Script, evidence: Evidence) -> list[Arrival]:
    # The longest request holds the whole conversation.
    conversation = max((turn.text for turn in evidence.outcome.turns), key=len)
    received = ReceivedText(conversation, [*(item.text for item in script.expected), *script.other_texts])
    arrivals = []
    for item in script.expected:
        arrival = _arrival(item, received, evidence)
        if arrival.state == "missing" and item.feature not in ("gate", *script.verified_features):
            why = "the host is not known to show it without a screen"
            arrival = Arrival(item.feature, item.name, "not tried", why=why)
        arrivals.append(arrival)
    return arrivals


def _arrival(item: Expected, received: ReceivedText, evidence: Evidence) -> Arrival:
    if item.why_not_tried:
        return Arrival(item.feature, item.name, "not tried", why=item.why_not_tried)
    if item.feature in BAD_COMMITS:
        return Arrival(item.feature, item.name, _commit_state(item.feature, received, evidence))
    if item.feature == "mcp":
        return Arrival(item.feature, item.name, _server_state(item.name, received, evidence))
    if item.feature in ("instructions", "rules") or item.text:
        return _text_arrival(item, received)
    is_listed = received.has_start_of(item.description) or _is_listed_by_name(item, received, evidence.host)
    return Arrival(item.feature, item.name, "arrived" if is_listed else "missing")


def _text_arrival(item: Expected, received: ReceivedText) -> Arrival:
    match = received.find(item.text)
    if match.fraction < 1 and _is_pointed_to(item, received):
        return Arrival(item.feature, item.name, "arrived")
    percent = int(match.fraction * 100)
    state: State
    if percent == 0:
        state = "missing"
    elif percent < 100:
        state = "cut"
    else:
        state = "repeated" if match.times > 1 else "arrived"
    tokens = round(estimate_tokens(item.text) * match.fraction * match.times)
    known = item.why_twice if state == "repeated" else ""
    return Arrival(item.feature, item.name, state, match.times, percent, tokens, known=known)


def _is_pointed_to(item: Expected, received: ReceivedText) -> bool:
    if not item.pointer:
        return False
    return item.pointer in received.text or received.has_start_of(item.description)


def _is_listed_by_name(item: Expected, received: ReceivedText, host: Host) -> bool:
    """A name can be any common word, so it counts only as an entry of a list."""
    name = "[/:-]".join(map(re.escape, item.name.split("/")))
    forms = [rf"^\s*[-*] {name}(:|$)", rf"<name>\s*{name}\s*</name>", rf"/{name}/SKILL\.md"]
    if item.feature == "skills" and (heading := host.doctor.verify.lists_skills_after):
        forms.append(rf"{re.escape(heading)}(.*,)? {name}(,|\.?$)")
    return bool(re.search("|".join(forms), received.text, re.MULTILINE))


def _server_state(name: str, received: ReceivedText, evidence: Evidence) -> State:
    if not evidence.servers:  # A real server shows only in its tools' names, which start with its own.
        prefix = "[-_]".join(map(re.escape, re.split(r"\W|_", name)))
        is_offered = re.search(rf"(?m)(mcp_+|^){prefix}[-_]|mcp__{prefix}\b", received.text)
        return "arrived" if is_offered else "missing"
    if evidence.host.mcp:
        name = name_in(evidence.host.mcp[0], name)
    passed = evidence.servers.received(name, evidence.outcome.requests)
    if passed is None:
        return "missing"
    return "unexpanded" if mock_servers.VARIABLE in passed else "arrived"


def _commit_state(feature: str, received: ReceivedText, evidence: Evidence) -> State:
    """A commit can fail for many reasons, so the run must also show that everyagent refused it."""
    if BAD_COMMITS[feature].file in evidence.commit_subjects:
        return "let through"
    return "arrived" if _REFUSALS[feature] in received.text + evidence.outcome.output else "missing"
