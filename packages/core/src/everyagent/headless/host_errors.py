"""Reading a host's error message: what kind of error it is, and when a usage limit resets."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Literal
from zoneinfo import ZoneInfo

KnownError = Literal["usage limit", "not logged in"]

_WORDINGS: dict[KnownError, str] = {
    "usage limit": r"\b(?:429|402)\b|(?:rate|usage|spend).?(?:limit|cap)|(?:hit|reached) your .{0,40}limit"
    r"|limit reached|quota|too many requests|credit balance|billing"
    r"|out of (?:extra usage|usage|credits)|exhausted your capacity|resource.{0,10}exhausted",
    "not logged in": r"\b401\b|unauthori[sz]ed|authenticat|auth.?(?:error|method)|api.?key"
    r"|\blog(?:ged)? ?in\b",
}

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_SECONDS_PER_UNIT = {"d": 86400, "h": 3600, "m": 60, "s": 1, "ms": 0.001}
_LEAD = r"(?:resets?|try again|retry)"
_AMOUNT = r"(\d{1,9}(?:\.\d+)?) ?(ms|d|h|m|s)(?:ays?|ours?|rs?|in(?:ute)?s?|ec(?:ond)?s?)?(?![a-z])"
# `"resets_at":1777936568`, `usage limit reached|1777936568`
_TIMESTAMP = r"(?:resets_?at\W{1,5}|limit reached\|)(\d{10})\b"
# `"retry-after":"120"`
_SECONDS = r"(?:retry-after|resets_in_seconds)\W{1,6}(\d{1,8})\b"
# `try again in 3 hours 2 minutes`, `reset after 8h44m7s`
_DURATION = rf"{_LEAD} (?:in|after) ~?((?:{_AMOUNT}(?:,? |,? and )?)+)"
# `resets 9am (UTC)`, `resets Jan 12, 10:59am (Asia/Seoul)`, `try again at Jul 5th, 2026 8:19 PM`
_CLOCK = (
    rf"{_LEAD} (?:at |on )?"
    rf"(?:(?P<month>{'|'.join(_MONTHS)})[a-z]* (?P<day>\d\d?)(?:st|nd|rd|th)?,? "
    r"(?:(?P<year>\d{4}),? )?(?:at )?)?"
    r"(?P<hour>\d\d?)(?=:\d\d|\s?[ap]m)(?::(?P<minute>\d\d))?\s?(?P<half>[ap]m)?"
    r"(?: \((?P<zone>[\w/+-]+)\)| (?:GMT|UTC)(?P<offset>(?:[+-]\d\d?(?::\d\d)?)?))?"
)
# A limit may outlast its stated time a little. Then "resets 9am" does not mean tomorrow.
_LATE_RESET = timedelta(hours=1)


def kind_of(message: str) -> KnownError | None:
    return next((kind for kind, words in _WORDINGS.items() if re.search(words, message, re.IGNORECASE)), None)


def reset_time(message: str, now: float) -> float | None:
    """Returns when the limit resets, if a message that was printed at `now` states a time after it."""
    stated = _stated_time(message, now)
    return stated if stated and now < stated < now + 366 * 86400 else None


def _stated_time(message: str, now: float) -> float | None:
    if found := re.search(_TIMESTAMP, message, re.IGNORECASE):
        return float(found[1])
    if found := re.search(_DURATION, message, re.IGNORECASE):
        amounts = re.findall(_AMOUNT, found[1].lower())
        return now + sum(float(number) * _SECONDS_PER_UNIT[unit] for number, unit in amounts)
    if found := re.search(_CLOCK, message, re.IGNORECASE):
        with suppress(ValueError, KeyError, OSError):  # There is no such date or time zone.
            return _clock_time(found, now)
    if found := re.search(_SECONDS, message, re.IGNORECASE):
        return now + int(found[1])
    return None


def _clock_time(found: re.Match[str], now: float) -> float:
    """Returns the end of the stated minute, because hosts leave out the seconds."""
    today = datetime.fromtimestamp(now, _zone(found))
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].lower() == "pm" else 0)
    stated = today.replace(hour=hour, minute=int(found["minute"] or 0), second=0, microsecond=0)
    if found["month"]:
        month = _MONTHS.index(found["month"].lower()) + 1
        year = int(found["year"] or (today.year + 1 if month < today.month else today.year))
        stated = stated.replace(year=year, month=month, day=int(found["day"]))
    elif stated < today - _LATE_RESET:
        stated += timedelta(days=1)
    return stated.timestamp() + 60


def _zone(found: re.Match[str]) -> tzinfo | None:
    """Returns None for this machine's time zone."""
    if found["zone"]:
        return ZoneInfo(found["zone"])
    if not found["offset"]:
        return None if found["offset"] is None else UTC
    hours, _, minutes = found["offset"][1:].partition(":")
    distance = timedelta(hours=int(hours), minutes=int(minutes or 0))
    return timezone(-distance if found["offset"].startswith("-") else distance)
