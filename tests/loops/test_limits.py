"""Usage limits. The wordings are those in the hosts' programs and in their public bug reports."""

from datetime import datetime

import pytest

from everyagent.headless import host_errors
from everyagent.loops import scheduling
from everyagent.loops.model import Loop, Round
from tests.loops.project import FINISH, outcomes, start_arguments

NOW = datetime.fromisoformat("2026-12-30T22:10:20Z").timestamp()


@pytest.mark.parametrize(
    ("message", "reset"),
    [
        ("You're out of extra usage · resets 9am (UTC)", "2026-12-31T09:01Z"),
        ("You've hit your 5-hour limit · resets 8:30pm (Asia/Tokyo)", "2026-12-31T20:31+09:00"),
        ("You've hit your limit · resets 12am (Europe/Berlin)", "2026-12-31T00:01+01:00"),
        ("Weekly limit reached · resets Jan 2, 10:59am (America/New_York)", "2027-01-02T11:00-05:00"),
        ("Claude AI usage limit reached|1798761600", "2027-01-01T00:00Z"),
        ("You've hit your usage limit. Upgrade, or try again at Jan 5th, 2027 8:19 PM.", "2027-01-05T20:20"),
        ("You've hit your usage limit. Try again in 4 days 2 hours 46 minutes.", "2027-01-04T00:56:20Z"),
        ('{"type":"usage_limit_reached","resets_at":1798761600}', "2027-01-01T00:00Z"),
        ("You have exhausted your capacity. Your quota will reset after 8h44m7s.", "2026-12-31T06:54:27Z"),
        ("Usage limit reached for gemini-3. Access resets at 10:57 PM GMT-3.", "2026-12-30T22:58-03:00"),
        ("Quota exceeded for metric. Please retry in 15.5s.", "2026-12-30T22:10:35.5Z"),
        ('"statusCode":429,"responseHeaders":{"retry-after":"100"}', "2026-12-30T22:12Z"),
        ("You've hit your limit · resets 10pm (UTC)", None),  # It is overdue, and does not mean tomorrow.
        ("You've hit your limit · resets 7pm (Europe/Barcelona)", None),
        ("You've hit your limit · resets Feb 30, 25:00 (UTC)", None),
        ("You're out of usage credits. /model to switch models.", None),
        ("You hit your spend cap set by the owner of your workspace.", None),
        ("Resource has been exhausted. Please try again later.", None),
    ],
)
def test_a_limit_and_its_reset_are_read(message, reset):
    assert host_errors.kind_of(message) == "usage limit"
    assert host_errors.reset_time(message, NOW) == (reset and datetime.fromisoformat(reset).timestamp())


def test_without_a_stated_reset_the_waits_grow_and_use_up_no_rounds():
    empty = dict.fromkeys(["name", "goal", "until", "protect", "setup", "place", "created", "marker"])
    rounds, now, waits = [Round(1, "codex", 0, 0, "not logged in")], 0, []
    for _ in range(12):
        rounds.append(Round(len(rounds) + 1, "claude", now, now, "usage limit"))
        loop = Loop(**empty, hosts=("codex", "claude"), rounds=tuple(rounds))
        assert scheduling.reason_to_give_up(loop, rounds, 1) is None
        host, start = scheduling.next_turn(loop, rounds, now)
        waits.append((host, (start - now) / 60))
        now = start
    assert waits == [("claude", minutes) for minutes in [1, 2, 4, 8, 16, *[30] * 7]]


def limit(wait):
    return f'echo "You\'ve hit your usage limit. Try again in {wait}."; exit 1'


def test_it_waits_for_the_earliest_reset(project):
    project.script_turns(limit("1 hour"), limit("2 seconds"), FINISH)
    report = project.start("--host=claude,codex", "--rounds=1")
    assert outcomes(report) == [("claude", "usage limit"), ("codex", "usage limit"), ("codex", "ended")]
    assert report["rounds"][1]["resets_at"] <= report["rounds"][2]["started"]


def test_a_wait_is_shown_can_be_stopped_and_stays_within_the_time(project):
    project.script_turns(limit("1 hour"), limit("3 hours"))
    runner = project.spawn()
    while "Waiting for a usage limit, until" not in project.run("loop", "status", expect=None).stdout:
        assert runner.poll() is None
    stopped = project.report("loop", "stop")
    assert (runner.wait(60), stopped["state"], stopped["waiting_until"]) == (1, "stopped", None)
    shown = project.run(*start_arguments("--name=late"), expect=1).stdout
    assert "Loop late: no host." in shown and "which is beyond --time" in shown
