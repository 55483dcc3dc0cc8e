"""Finding and redacting the secrets in a text. No function here returns a secret's value."""

from functools import lru_cache

from everyagent.secrets import assigned, engine, prefilter
from everyagent.support.light_record import LightRecord

# Once a process has prefiltered this much text, loading all rules is quicker than going on with that.
_PREFILTER_BUDGET_BYTES = 2**20
_COST_PER_TEXT_BYTES = 2000  # Going through the rules takes as long as this much more text.
_prefiltered_bytes = 0


class Secret(LightRecord):
    rule: str
    line: int
    fingerprint: str  # A hash of the value, which `accept` in the config can list.
    # Where the value is in the text. For one in Base64 or UTF-16, these say nothing.
    start: int = 0
    end: int = 0


def is_clear(data: bytes, path: str = "") -> bool:
    """A quick test. True means that `find` would find nothing; False only means that it might."""
    return _candidate_rules(data, path) == []


def find(data: bytes, path: str = "") -> list[Secret]:
    """Returns the secrets by line. A value that several rules match is listed once, under a provider's."""
    from hashlib import sha256

    matches = engine.scan(data, path, _candidate_rules(data, path))
    # Some rules include the quotes in the value.
    provider_values = {match.secret.strip("\"'") for match in matches if match.rule_id not in assigned.IDS}
    secrets: dict[tuple[int, str], Secret] = {}
    for match in sorted(matches, key=lambda match: match.rule_id):
        is_assigned, place = match.rule_id in assigned.IDS, match.location
        if is_assigned and any(value in match.secret or match.secret in value for value in provider_values):
            continue
        rule, line = assigned.NAME if is_assigned else match.rule_id.split(".", 1)[1], place["line"]
        fingerprint = sha256(match.secret.encode()).hexdigest()[:12]
        secrets.setdefault(
            (line, fingerprint), Secret(rule, line, fingerprint, place["start_offset"], place["end_offset"])
        )
    return [secrets[key] for key in sorted(secrets)]


def redact(text: str) -> str:
    """Replaces each secret with `[redacted]`. Raises ImportError if the scanner is not installed."""
    data = text.encode(errors="surrogatepass")
    # The scanner's offsets must fit `data`. With a NUL it would try UTF-16, and it would skip a BOM.
    scanned = data.replace(b"\0", b" ").replace("\ufeff".encode(), b"   ")
    if is_clear(scanned):
        return text
    locations = [match.location for match in engine.scan(scanned, "", _candidate_rules(scanned, ""))]
    parts, position = [], 0
    for start, end in sorted((location["start_offset"], location["end_offset"]) for location in locations):
        if start >= position:  # Otherwise it overlaps the previous secret.
            parts += [data[position:start], b"[redacted]"]
        position = max(position, end)
    return b"".join([*parts, data[position:]]).decode(errors="replace")


@lru_cache(1)  # Callers ask `is_clear` first, and then scan the same text.
def _candidate_rules(data: bytes, path: str) -> list[str] | None:
    global _prefiltered_bytes
    _prefiltered_bytes += len(data) + _COST_PER_TEXT_BYTES
    return prefilter.candidate_rules(data, path) if _prefiltered_bytes < _PREFILTER_BUDGET_BYTES else None
