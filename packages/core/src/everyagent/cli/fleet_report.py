"""Showing the rows of `fleet`."""

import re
from collections.abc import Iterator

from msgspec.structs import asdict

from everyagent.cli.output import MOST_LISTED, print_json, print_table, say
from everyagent.fleet.repository import Policy, Row
from everyagent.support.errors import counted, printable

_HEADERS = ["repository", "hosts", "policy", "behind", "drift", "departures", "problems"]


def show_json(rows: list[Row]) -> None:
    print_json({"repositories": list(map(_as_data, rows))})


def show_table(rows: list[Row]) -> None:
    print_table(_HEADERS, map(_cells, rows))
    for row in rows:
        if details := list(_details(row)):
            say(f"\n{row.repository}", "yellow" if row.needs_attention else None)
        for line in details:
            say(f"  {line}")
    say(f"\n{_summary(rows)}")


def show_markdown(rows: list[Row]) -> None:
    for cells in [_HEADERS, ["---"] * len(_HEADERS), *map(_cells, rows)]:
        say(f"| {' | '.join(map(_escaped, cells))} |")
    for row in rows:
        if details := list(_details(row)):
            say(f"\n**{_escaped(row.repository)}**\n")
        for line in details:
            say(f"- {_escaped(line)}")
    say(f"\n{_summary(rows)}")


def _as_data(row: Row) -> dict[str, object]:
    policies = [asdict(one.standing) | {"commits_behind": one.commits_behind} for one in row.policies]
    return asdict(row) | {"policies": policies, "needs_attention": row.needs_attention}


def _cells(row: Row) -> list[str]:
    if row.error:
        return [row.repository, "NOT CHECKED", *[""] * (len(_HEADERS) - 2)]
    versions = ", ".join(map(_version, row.policies))
    behind = ", ".join(map(_distance, row.policies))
    counts = (str(len(found) or "-") for found in (row.drift, row.departures, row.problems))
    return [row.repository, ", ".join(row.hosts), versions or "-", behind or "-", *counts]


def _version(policy: Policy) -> str:
    standing = policy.standing
    return " ".join(filter(None, [standing.name, standing.ref[:20], standing.pinned[:7]]))


def _distance(policy: Policy) -> str:
    if policy.standing.state != "behind":
        return "no" if policy.standing.state == "current" else "NOT CHECKED"
    distance = counted(policy.commits_behind, "commit") if policy.commits_behind else "yes"
    return f"{distance} ({policy.standing.newer_tag})" if policy.standing.newer_tag else distance


def _details(row: Row) -> Iterator[str]:
    if row.error:
        yield f"not checked: {row.error}"
    for standing in (policy.standing for policy in row.policies):
        if standing.reason:
            yield f"not checked: {standing.name}: {standing.reason}"
        elif standing.newer_tag:
            yield f"behind: run `everyagent pack update --project {standing.name} --ref {standing.newer_tag}`"
    for label, lines in (("drift", row.drift), ("departure", row.departures), ("problem", row.problems)):
        yield from (f"{label}: {line}" for line in lines[:MOST_LISTED])
        if len(lines) > MOST_LISTED:
            yield f"{label}: and {len(lines) - MOST_LISTED} more; --json lists all"


def _summary(rows: list[Row]) -> str:
    summary = f"Need attention: {sum(row.needs_attention for row in rows)} of {len(rows)}."
    standings = (policy.standing for row in rows for policy in row.policies)
    if any(standing.state == "behind" and not standing.newer_tag for standing in standings):
        summary += " In one that is behind, run `everyagent pack update --project`."
    return summary


def _escaped(text: str) -> str:
    """A repository's own text must stay text in the page."""
    return re.sub(r"[\\`*_\[\]<>|&~@]", r"\\\g<0>", printable(text))
