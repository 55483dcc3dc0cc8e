"""Formatting a time as "5 minutes ago"."""

import time

from everyagent.support.errors import counted


def ago(timestamp: float) -> str:
    minutes = int(time.time() - timestamp) // 60
    for unit, length in (("day", 1440), ("hour", 60), ("minute", 1)):
        if minutes >= length:
            return f"{counted(minutes // length, unit)} ago"
    return "just now"
