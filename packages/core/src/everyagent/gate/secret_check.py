"""The secrets check: which findings are accepted, and which need not be looked for again."""

from contextlib import suppress

import msgspec

from everyagent import project
from everyagent.config.gate import Secrets
from everyagent.gate import state
from everyagent.gate.contents import Content
from everyagent.gate.finding import NotChecked, Violation
from everyagent.secrets import engine, scan
from everyagent.support.errors import printable

_ACCEPTING = (b"everyagent:allow", b"gitleaks:allow", b"kingfisher:ignore", b"pragma: allowlist secret")
_REMEMBERED = 2000
_Scans = dict[str, list[scan.Secret]]


class SecretCheck:
    """Remembers the scanner's results by content, as a file is scanned when written and at each attempt."""

    def __init__(self, root: str, policy: Secrets) -> None:
        self._store, self._policy = project.clone_store(root), policy
        self._scans: _Scans | None = None
        self._learned = False

    def __call__(self, file: Content) -> list[Violation]:
        path = printable(file.version.path)
        try:
            found = [] if scan.is_clear(file.data, path) else self._find(file.data, path)
        except ImportError as error:
            raise NotChecked(
                f"The scanner cannot be loaded ({error}). Install everyagent again,"
                ' or set `secrets = "off"` in [gate].'
            ) from None
        lines = file.data.split(b"\n") if found else []
        accepting = {
            number for number, line in enumerate(lines, 1) if any(map(line.__contains__, _ACCEPTING))
        }
        return [
            Violation(secret.fingerprint, _problem(secret), secret.line)
            for secret in found
            if secret.fingerprint not in self._policy.accept and secret.line not in accepting
        ]

    def close(self) -> None:
        if self._scans and self._learned:
            latest = dict(list(self._scans.items())[-_REMEMBERED:])
            with suppress(OSError):  # A sandbox may keep git's folder read-only.
                self._store.write_lines(state.SCANS, [engine.edition(), msgspec.json.encode(latest).decode()])

    def _find(self, data: bytes, path: str) -> list[scan.Secret]:
        from hashlib import sha256

        if self._scans is None:
            self._scans = self._stored()
        key = sha256(f"{path}\0".encode() + data).hexdigest()[:32]
        if key not in self._scans:
            self._scans[key], self._learned = scan.find(data, path), True
        return self._scans[key]

    def _stored(self) -> _Scans:
        match self._store.read_lines(state.SCANS):
            case [edition, scans] if edition == engine.edition():
                with suppress(msgspec.DecodeError):
                    return msgspec.json.decode(scans, type=_Scans)
        return {}


def _problem(secret: scan.Secret) -> str:
    return (
        f"Remove this secret ({secret.rule}), and replace it if it was ever shared."
        f' If it is none, add "{secret.fingerprint}" to `accept` in [gate.secrets].'
    )
