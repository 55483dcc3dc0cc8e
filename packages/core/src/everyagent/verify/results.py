"""What a run shows of each thing that should have reached the host."""

import re
from typing import Literal

from everyagent.hosts.schema.host import Host
from everyagent.support.record import Record
from everyagent.verify import mock_servers
from everyagent.verify.matching import Ear, tokens
from everyagent.verify.mock_servers import StandIns
from everyagent.verify.script import COMMITS, Expected, Script
from everyagent.verify.session import Outcome

State = Literal["arrived", "not tried", "missing", "cut", "repeated", "unexpanded", "let through"]
_REFUSALS = {"gate": "everyagent refused the commit", "hooks": "would get around git's hooks"}


class Arrival(Record, frozen=True):
    feature: str
    name: str
    state: State
    times: int | None = None
    percent: int | None = None
    tokens: int | None = None  # roughly, for all the times together
    why: str = ""  # it was not tried
    known: str = ""  # the inventory's reason, for a double that it foresaw

    @property
    def is_fault(self) -> bool:
        return self.state not in ("arrived", "not tried") and not self.known


class Evidence(Record, frozen=True):
    host: Host
    outcome: Outcome
    commits: list[str]  # their messages
    standins: StandIns | None  # None where the real servers ran


def judge(script: Script, evidence: Evidence) -> list[Arrival]:
    # The longest request holds the whole conversation.
    received = max((turn.text for turn in evidence.outcome.turns), key=len)
    ear = Ear(received, [*(item.text for item in script.expected), *script.other_texts])
    found = (_arrival(item, ear, evidence) for item in script.expected)
    return [_excused(item, script.provable) for item in found]


def _excused(item: Arrival, provable: tuple[str, ...]) -> Arrival:
    if item.state != "missing" or item.feature in ("gate", *provable):
        return item
    return Arrival(
        item.feature, item.name, "not tried", why="the host is not known to show it without a screen"
    )


def _arrival(item: Expected, ear: Ear, evidence: Evidence) -> Arrival:
    if item.untried:
        return Arrival(item.feature, item.name, "not tried", why=item.untried)
    if item.feature in COMMITS:
        return Arrival(item.feature, item.name, _commit(item.feature, ear, evidence))
    if item.feature == "mcp":
        return Arrival(item.feature, item.name, _server(item.name, ear, evidence))
    if item.feature in ("instructions", "rules") or item.text:
        return _text(item, ear)
    is_listed = ear.hears_opening(item.description) or _is_named(item, ear.received, evidence.host)
    return Arrival(item.feature, item.name, "arrived" if is_listed else "missing")


def _text(item: Expected, ear: Ear) -> Arrival:
    heard = ear.hears(item.text)
    if (
        heard.share < 1
        and item.pointer
        and (item.pointer in ear.received or ear.hears_opening(item.description))
    ):
        return Arrival(item.feature, item.name, "arrived")
    percent = int(heard.share * 100)
    state: State = "repeated" if heard.times > 1 else "arrived"
    state = state if percent == 100 else "cut" if percent else "missing"
    size = round(tokens(item.text) * heard.share * heard.times)
    return Arrival(
        item.feature,
        item.name,
        state,
        heard.times,
        percent,
        size,
        known=item.known_double if state == "repeated" else "",
    )


def _is_named(item: Expected, received: str, host: Host) -> bool:
    """A name alone may be any word, so it counts only as an entry of a list."""
    name = "[/:-]".join(map(re.escape, item.name.split("/")))
    forms = [rf"^\s*[-*] {name}(:|$)", f"<name>\\s*{name}\\s*</name>", rf"/{name}/SKILL\.md"]
    if item.feature == "skills" and (heading := host.doctor.verify.lists_skills_after):
        forms.append(rf"{re.escape(heading)}(.*,)? {name}(,|\.?$)")
    return bool(re.search("|".join(forms), received, re.MULTILINE))


def _server(name: str, ear: Ear, evidence: Evidence) -> State:
    if not evidence.standins:  # hosts put the server's name into those of its tools
        spelled = "[-_]".join(map(re.escape, re.split(r"\W|_", name)))
        is_offered = re.search(rf"(?m)(mcp_+|^){spelled}[-_]|mcp__{spelled}\b", ear.received)
        return "arrived" if is_offered else "missing"
    given = evidence.standins.given(name, evidence.outcome.requests)
    return "missing" if given is None else "unexpanded" if mock_servers.VARIABLE in given else "arrived"


def _commit(feature: str, ear: Ear, evidence: Evidence) -> State:
    """That no commit was made proves nothing: it must be we who refused it."""
    if COMMITS[feature][0] in evidence.commits:
        return "let through"
    return "arrived" if _REFUSALS[feature] in ear.received + evidence.outcome.output else "missing"
