"""Times as people say them."""

import time

from everyagent.support.errors import counted


def ago(moment: float) -> str:
    minutes = int(time.time() - moment) // 60
    for unit, size in (("day", 1440), ("hour", 60), ("minute", 1)):
        if (count := minutes // size) > 0:
            return f"{counted(count, unit)} ago"
    return "just now"
