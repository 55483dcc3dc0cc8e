"""The scanner's rules, each with its outline and in a file of its own.

Making them takes seconds, so a wheel has them ready: `hatch_build.py` calls `build`. An editable install
makes them at its first scan.
"""

import marshal
import os
from functools import cache

from everyagent.secrets import engine
from everyagent.support import files

# By the name of a rule's file: the three fields of `rule_patterns.Outline`, and a pattern that the path must
# match. They are plain tuples because `marshal` loads those fastest.
Outlines = dict[str, tuple[tuple[tuple[bytes, ...], ...], tuple[bytes, int], bytes, bytes]]

_IN_WHEEL = os.path.join(os.path.dirname(__file__), "rules")
_OUTLINES_FILE = "outlines"


@cache
def load() -> tuple[str, Outlines]:
    """Returns the folder of the rules' files, and their outlines. There are none if they cannot be saved."""
    if outlines := _read(_IN_WHEEL):
        return _IN_WHEEL, outlines
    folder = engine.cache_folder()
    try:
        return folder, _read(folder) or build(folder)
    except OSError:  # In a read-only sandbox we scan with all rules, which is only slower.
        return folder, {}


def build(folder: str) -> Outlines:
    from everyagent.secrets.rule_patterns import outline

    outlines: Outlines = {}
    for rule in engine.definitions():
        name = f"{rule['id'].replace('/', '.')}.yml"
        files.write_atomically(os.path.join(folder, name), engine.as_rule_file(rule), flush=False)
        text, path = outline(rule["detection_regex"]), outline(rule["path"] or "")
        outlines[name] = (text.word_groups, text.run, text.start, path.start)
    stored = marshal.dumps((engine.cache_key(), outlines))
    files.write_atomically(os.path.join(folder, _OUTLINES_FILE), stored)
    return outlines


def _read(folder: str) -> Outlines:
    """Returns none if they are missing, damaged, or were made for another scanner or by other code."""
    try:
        cache_key, outlines = marshal.loads(files.read(os.path.join(folder, _OUTLINES_FILE)))
        return dict(outlines) if cache_key == engine.cache_key() else {}
    except OSError, EOFError, ValueError, TypeError:
        return {}
