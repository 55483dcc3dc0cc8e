"""The secrets check: the scanner's results, less those that the team has accepted."""

from contextlib import suppress
from functools import cache

import msgspec

from everyagent import project
from everyagent.config.gate import Secrets
from everyagent.gate import state
from everyagent.gate.contents import Content
from everyagent.gate.finding import ALLOW_COMMENT, NotChecked, Violation
from everyagent.gate.scope import Scope
from everyagent.secrets import development, engine, scan
from everyagent.support.errors import printable

# A secret on a line with one of these comments is accepted.
_ALLOW_COMMENTS = (
    ALLOW_COMMENT,
    "gitleaks:allow",
    "betterleaks:allow",
    "kingfisher:ignore",
    "pragma: allowlist secret",
)
_MAX_CACHED_SCANS = 2000
# For the hash of a file's path and content: the fields of each secret.
_Scans = dict[str, list[tuple[str, int, str, int, int]]]


class SecretCheck:
    """Caches the scanner's results, because a file is scanned when it is written and at each commit attempt.

    Close it to save the cache.
    """

    def __init__(self, scope: Scope, policy: Secrets) -> None:
        self._scope = scope
        self._policy = policy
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
        lines = file.data.decode(errors="replace").split("\n")
        violations = (
            self._violation(file, secret, "".join(lines[secret.line - 1 : secret.line])) for secret in secrets
        )
        return [violation for violation in violations if violation]

    def close(self) -> None:
        if self._has_new_scans and not self._scope.revision:  # An old commit is seldom checked twice.
            newest = dict(list(_saved_scans(self._scope.root).items())[-_MAX_CACHED_SCANS:])
            with suppress(OSError):  # A sandbox may keep git's folder read-only.
                project.clone_store(self._scope.root).write_lines(
                    state.SCANS, [engine.cache_key(), msgspec.json.encode(newest).decode()]
                )

    def _violation(self, file: Content, secret: scan.Secret, line: str) -> Violation | None:
        """An accepted secret is listed, without blocking, by the change that makes the exception."""
        from everyagent.gate import allow_lists

        root, value = self._scope.root, file.data[secret.start : secret.end].decode(errors="replace")
        if secret.fingerprint in self._policy.accept or development.is_development_login(value, line):
            return None
        if f'"hashed_secret": "{value}"' in line:  # This is how detect-secrets' baseline lists a finding.
            return None
        top = project.checkout(root) or root
        found = allow_lists.Found(secret, project.from_top(root, file.version.path), value, line)
        if allow_lists.accepting_file(top, self._scope.base, found):
            return None
        has_comment = any(comment in line for comment in _ALLOW_COMMENTS)
        accepted_by = "a comment" if has_comment else allow_lists.accepting_file(top, None, found)
        if not accepted_by:
            return Violation(secret.fingerprint, _problem(secret), secret.line)
        if self._scope.on_disk:
            return None
        note = f"New exception: {accepted_by} accepts this secret ({secret.rule})."
        return Violation(("accepted", secret.fingerprint), note, secret.line, "report")

    def _scan(self, data: bytes, path: str) -> list[scan.Secret]:
        from hashlib import sha256

        scans = _saved_scans(self._scope.root)
        key = sha256(f"{path}\0".encode() + data).hexdigest()[:32]
        if key not in scans:
            scans[key] = [
                (each.rule, each.line, each.fingerprint, each.start, each.end)
                for each in scan.find(data, path)
            ]
            self._has_new_scans = True
        return [scan.Secret(*fields) for fields in scans[key]]


@cache  # A range of commits has a `SecretCheck` for each, and they add to the same dict.
def _saved_scans(root: str) -> _Scans:
    match project.clone_store(root).read_lines(state.SCANS):
        case [cache_key, scans] if cache_key == engine.cache_key():
            with suppress(msgspec.DecodeError):
                return msgspec.json.decode(scans, type=_Scans)
    return {}


def _problem(secret: scan.Secret) -> str:
    return (
        f"Remove this secret ({secret.rule}), and replace it if it was ever shared."
        f' If it is not a secret, add "{secret.fingerprint}" to `accept` in [gate.secrets].'
    )
