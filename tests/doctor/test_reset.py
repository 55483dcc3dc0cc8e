"""`doctor --fix` on a config that does not parse."""

import json
import os
import pty
import subprocess

import pytest

from tests.doctor.helpers import findings, write
from tests.hooks.agent import CONFLICT
from tests.scratch import PROGRAMS

SETTINGS, BROKEN = ".claude/settings.json", '{"env": {"KEY": "mine"\r\n'


def test_it_needs_consent_keeps_every_backup_from_git_and_writes_ours_again(healthy):
    healthy.write(SETTINGS, BROKEN, mode=0o600)
    write(healthy, {f"{SETTINGS}.bak": "earlier"})
    assert findings(healthy, "--fix")[-1]["problem"].startswith(f"{SETTINGS}:")
    assert healthy.read(SETTINGS) == BROKEN
    assert not findings(healthy, "--fix", "--yes")
    assert (healthy.read(f"{SETTINGS}.bak"), healthy.read(f"{SETTINGS}.2.bak")) == ("earlier", BROKEN)
    assert healthy.snapshot()[f"{SETTINGS}.2.bak"][1] == healthy.snapshot()[SETTINGS][1] == 0o600
    assert ".2.bak" not in healthy.git("status", "--short", "-uall")
    assert "PreToolUse" in json.loads(healthy.read(SETTINGS))["hooks"]


@pytest.mark.parametrize(("answer", "is_reset"), [(b"y\n", True), (b"\n", False)])
def test_on_a_terminal_it_asks(healthy, answer, is_reset):
    write(healthy, {".codex/config.toml": "[features\n"})
    ours, theirs = pty.openpty()
    os.write(ours, answer)
    argv = [PROGRAMS / "everyagent", "doctor", "--fix"]
    subprocess.run(
        argv, cwd=healthy.root, env=healthy.env, stdin=theirs, stdout=theirs, stderr=theirs, timeout=60
    )
    assert b"reset it?" in os.read(ours, 65536)
    os.close(ours), os.close(theirs)
    assert healthy.exists(".codex/config.toml.bak") == is_reset


def test_it_stops_where_git_would_take_the_backup(healthy):
    write(healthy, {SETTINGS: BROKEN, ".gitignore": "!*.bak\n"})
    before = healthy.snapshot()
    assert "git would not ignore" in healthy.run("doctor", "--fix", "--yes", expect=2).stderr
    assert healthy.snapshot() == before


@pytest.mark.parametrize(
    ("path", "content"),
    [
        (SETTINGS, CONFLICT),
        (SETTINGS, CONFLICT.encode("utf-16")),
        (".everyagent/config.toml", "hosts = [\n"),
        (".mcp.json", '// ours\n{"mcpServers": {},}'),
    ],
    ids=["conflict", "conflict in UTF-16", "our own", "comments"],
)
def test_what_is_never_reset(healthy, path, content):
    write(healthy, {path: content})
    before = healthy.snapshot()
    assert findings(healthy, "--fix", "--yes")
    assert healthy.snapshot() == before
