"""The secrets check: the scanner's results, less those that the team has accepted."""

from contextlib import suppress

import msgspec

from everyagent import project
from everyagent.config.gate import Secrets
from everyagent.gate import state
from everyagent.gate.contents import Content
from everyagent.gate.finding import NotChecked, Violation
from everyagent.secrets import engine, scan
from everyagent.support.errors import printable

# A secret on a line with one of these comments is accepted.
_ALLOW_COMMENTS = (b"everyagent:allow", b"gitleaks:allow", b"kingfisher:ignore", b"pragma: allowlist secret")
_MAX_CACHED_SCANS = 2000
# For the hash of a file's path and content: the rule, the line and the fingerprint of each secret.
_Scans = dict[str, list[tuple[str, int, str]]]


class SecretCheck:
    """Caches the scanner's results, because a file is scanned when it is written and at each commit attempt.

    Close it to save the cache.
    """

    def __init__(self, root: str, policy: Secrets) -> None:
        self._store = project.clone_store(root)
        self._policy = policy
        self._scans: _Scans | None = None
        self._has_new_scans = False

    def violations(self, file: Content) -> list[Violation]:
        path = printable(file.version.path)
        try:
            secrets = [] if scan.is_clear(file.data, path) else self._scan(file.data, path)
        except ImportError as error:
            raise NotChecked(
                f"The scanner cannot be loaded ({error}). Install everyagent again,"
                ' or set `secrets = "off"` in [gate].'
            ) from None
        if not secrets:
            return []
        allowed_lines = _lines_with_allow_comment(file.data)
        return [
            Violation(secret.fingerprint, _problem(secret), secret.line)
            for secret in secrets
            if secret.fingerprint not in self._policy.accept and secret.line not in allowed_lines
        ]

    def close(self) -> None:
        if self._scans and self._has_new_scans:
            newest = dict(list(self._scans.items())[-_MAX_CACHED_SCANS:])
            with suppress(OSError):  # A sandbox may keep git's folder read-only.
                self._store.write_lines(
                    state.SCANS, [engine.cache_key(), msgspec.json.encode(newest).decode()]
                )

    def _scan(self, data: bytes, path: str) -> list[scan.Secret]:
        from hashlib import sha256

        if self._scans is None:
            self._scans = self._load_scans()
        key = sha256(f"{path}\0".encode() + data).hexdigest()[:32]
        if key not in self._scans:
            self._scans[key] = [(each.rule, each.line, each.fingerprint) for each in scan.find(data, path)]
            self._has_new_scans = True
        return [scan.Secret(*fields) for fields in self._scans[key]]

    def _load_scans(self) -> _Scans:
        match self._store.read_lines(state.SCANS):
            case [cache_key, scans] if cache_key == engine.cache_key():
                with suppress(msgspec.DecodeError):
                    return msgspec.json.decode(scans, type=_Scans)
        return {}


def _lines_with_allow_comment(data: bytes) -> set[int]:
    lines = enumerate(data.split(b"\n"), 1)
    return {number for number, line in lines if any(comment in line for comment in _ALLOW_COMMENTS)}


def _problem(secret: scan.Secret) -> str:
    return (
        f"Remove this secret ({secret.rule}), and replace it if it was ever shared."
        f' If it is not a secret, add "{secret.fingerprint}" to `accept` in [gate.secrets].'
    )
