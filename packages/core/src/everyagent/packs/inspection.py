"""Checking files from outside before they are installed."""

import re
from collections.abc import Container, Iterator, Mapping
from string import ascii_lowercase

from everyagent.formats import invisible
from everyagent.support.errors import UserError, counted
from everyagent.support.finding import Finding, Level
from everyagent.sync.tree.stores import Blob

_MOST_SHOWN = 20
_SCRIPT_PATH = re.compile(r".*\.(sh|bash|zsh|py|js|mjs|cjs|ts|rb|pl|ps1|bat|cmd|exe)")
_EMBEDDED_IMAGE = re.compile(rb"data:image/[\w+.-]+;base64,[\w+/=]+")
_DOWNLOAD = rb"\b(?:curl|wget|iwr|irm|Invoke-WebRequest|Invoke-RestMethod)\b"
# An interpreter that is given a program of its own, as in `python -m json.tool`, only reads data.
_INTERPRETER = (
    rb"(?:(?:ba|z|da)?sh|iex|Invoke-Expression)\b|(?:python3?|node|perl|ruby)(?: +-)? *(?:$|[;&)\"'])"
)
_RUNS_A_DOWNLOAD = re.compile(
    rb"%b[^\n|]{0,500}\| *(?:sudo +(?:-\w+ +)*)?(?:[\w/]{0,30}/)?(?:%b)" % (_DOWNLOAD, _INTERPRETER)
    + rb"|\b(?:(?:ba|z)?sh|source|eval|iex) +(?:-c +)?[\"']?[$<]?\( *%b" % _DOWNLOAD
    + rb"|%b[^\n]{0,500}(?:&&|;) *(?:(?:ba|z)?sh +[\w./$]|chmod +\+x)" % _DOWNLOAD
    + rb"|\b(?:exec|eval|iex) *\([^\n]{0,80}(?:urlopen\(|requests\.get\(|fetch\(|DownloadString\()",
    re.MULTILINE,
)


def is_script(path: str, blob: Blob) -> bool:
    return blob.executable or blob.data.startswith(b"#!") or bool(_SCRIPT_PATH.fullmatch(path))


def inspect(files: Mapping[str, Blob], accepted_secrets: Container[str] = ()) -> list[Finding]:
    """Hidden text and secrets block. A script that runs a download is only named, as installers do that."""
    findings = []
    for path, blob in files.items():
        for hidden in invisible.find(blob.data):
            level: Level = "report" if hidden.is_harmless else "block"
            findings.append(Finding("invisible", level, f"it holds {hidden.description}", path, hidden.line))
        findings += _secrets(path, blob.data, accepted_secrets)
        if is_script(path, blob) or path.endswith(".toml"):
            findings += _downloads(path, blob.data)
    return findings


def refuse_blocking(findings: list[Finding], source: str, remedy: str) -> None:
    blocking = [finding for finding in findings if finding.level == "block"]
    if blocking:
        lines = "".join(f"\n  {describe(finding)}" for finding in blocking[:_MOST_SHOWN])
        count = counted(len(blocking), "finding")
        raise UserError(f"{source} is refused, because of {count}:{lines}\nNothing was changed. {remedy}")


def describe(finding: Finding) -> str:
    place = f"{finding.path}:{finding.line}" if finding.line else finding.path
    return f"{place}: {finding.problem}"


def _secrets(path: str, data: bytes, accepted: Container[str]) -> Iterator[Finding]:
    from everyagent.secrets import development, scan

    data = _EMBEDDED_IMAGE.sub(b"", data)  # Given enough of them, random letters match some rule.
    try:
        found = [] if b"\0" in data[:8000] or scan.is_clear(data, path) else scan.find(data, path)
    except ImportError as error:
        problem = f"it was not checked for secrets, because the scanner does not load ({error})"
        yield Finding("secrets", "block", problem, path, checked=False)
        return
    for secret in found:
        value = data[secret.start : secret.end].decode(errors="replace")
        line = b"".join(data.split(b"\n")[secret.line - 1 : secret.line]).decode(errors="replace")
        is_made_up = development.is_development_login(value, line) or _is_example(value)
        if secret.fingerprint not in accepted and not is_made_up:
            yield Finding("secrets", "block", f"it holds a secret ({secret.rule})", path, secret.line)


def _is_example(value: str) -> bool:
    """Skills are full of examples, such as `YOUR_API_KEY` or a key whose letters follow the alphabet."""
    letters = re.sub("[^a-z]", "", value.lower())
    runs = (ascii_lowercase[start : start + 8] for start in range(19))
    return bool(re.search(r"(?i)your[-_]|example|x{6}|^pass(word)?$", value)) or any(
        run in letters for run in runs
    )


def _downloads(path: str, data: bytes) -> Iterator[Finding]:
    for match in _RUNS_A_DOWNLOAD.finditer(data):
        line_start = data.rfind(b"\n", 0, match.start()) + 1
        if not data[line_start : match.start()].lstrip().startswith((b"#", b"//")):
            line = data.count(b"\n", 0, line_start) + 1
            yield Finding("download", "report", "it downloads code and runs it", path, line)
            return
