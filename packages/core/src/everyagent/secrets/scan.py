"""The secrets in a text, without their values."""

from functools import lru_cache
from typing import NamedTuple

from everyagent.secrets import assigned, engine, prefilter

# Past this much text in one run, loading all rules is quicker than sifting.
_SIFTING_BUDGET = 2**20
_sifted = 0


class Secret(NamedTuple):
    rule: str
    line: int
    fingerprint: str


def is_clear(data: bytes, path: str = "") -> bool:
    """True only if `find` would find nothing, and far quicker than it."""
    return _suspects(data, path) == []


def find(data: bytes, path: str = "") -> list[Secret]:
    """In the order of the text. A value that several rules match counts once, under its provider's."""
    from hashlib import sha256

    found: dict[tuple[int, str], Secret] = {}
    findings = engine.scan(data, path, _suspects(data, path))
    # Some rules take the quotes for a part of the value.
    named = {each.secret.strip("\"'") for each in findings if each.rule_id != assigned.ID}
    for finding in sorted(findings, key=lambda finding: finding.rule_id):
        if finding.rule_id != assigned.ID or finding.secret not in named:
            fingerprint = sha256(finding.secret.encode()).hexdigest()[:12]
            line = finding.location["line"]
            found.setdefault((line, fingerprint), Secret(finding.rule_id.split(".", 1)[1], line, fingerprint))
    return [found[place] for place in sorted(found)]


def redact(text: str) -> str:
    """`text` with `[redacted]` in the place of each secret. Raises `ImportError` without the scanner."""
    # NUL would make the scanner try UTF-16, and report places in its own decoding. It also skips a BOM.
    data = text.encode(errors="surrogatepass")
    scanned = data.replace(b"\0", b" ").replace("\ufeff".encode(), b"   ")
    if is_clear(scanned):
        return text
    places = [finding.location for finding in engine.scan(scanned, "", _suspects(scanned, ""))]
    parts, done = [], 0
    for start, end in sorted((place["start_offset"], place["end_offset"]) for place in places):
        if start >= done:
            parts += [data[done:start], b"[redacted]"]
        done = max(done, end)
    return b"".join([*parts, data[done:]]).decode(errors="replace")


@lru_cache(1)
def _suspects(data: bytes, path: str) -> list[str] | None:
    global _sifted
    _sifted += len(data) + 2000  # Each text also costs a walk through the rules.
    return prefilter.suspects(data, path) if _sifted < _SIFTING_BUDGET else None
