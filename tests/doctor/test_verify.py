"""`verify` with hosts that are missing or misbehave. tests/real/test_verify.py runs the real ones."""

import os
import shutil
import subprocess
import time

import pytest

from everyagent.verify.matching import Match, ReceivedText
from tests.doctor.helpers import program
from tests.scratch import PROGRAMS

needs_flock = pytest.mark.skipif(not shutil.which("flock"), reason="a lock shows whether the host lives on")
HANG = '[ "$1" = --version ] && exec echo 9.0.0; exec 9>{}; flock 9; echo >&9; sleep 60 & wait'


def test_nothing_installed_is_not_a_pass(healthy):
    said = healthy.run("verify", expect=1).stdout
    assert said == "NOT CHECKED, not installed: claude, codex.\nNo host was run, so nothing is verified.\n"


def test_an_unselected_host_or_a_folder_outside_the_project_is_refused(healthy):
    assert "init --host pi" in healthy.run("verify", "--host=pi", expect=2).stderr
    assert "folder of the project" in healthy.run("verify", "--from=..", expect=2).stderr


@needs_flock
def test_a_host_that_hangs_is_stopped_and_one_that_fails_is_quoted(healthy):
    lock, scratch = healthy.home / "lock", healthy.home / "tmp"
    scratch.mkdir()
    program(healthy, "claude", HANG.format(lock))
    env = program(healthy, "codex", 'echo "no such option, key: ${MY_KEY:-none}"; exit 3')
    env |= {"TMPDIR": str(scratch), "MY_KEY": "real"}
    report = healthy.report("verify", "--timeout=1", "--host=claude,codex", env=env, expect=1)
    hung, failed = (host["failures"][0]["problem"] for host in report["hosts"])
    assert [host["failures"][0]["code"] for host in report["hosts"]] == ["host-timed-out", "host-failed"]
    assert "was stopped" in hung
    assert "status 3: no such option, key: none" in failed
    assert "not trusted" in report["trust"][0]["problem"]
    assert not os.listdir(scratch)
    healthy.call("flock", "--wait=30", lock, "true")


@needs_flock
def test_a_host_ends_when_verify_is_killed(healthy):
    lock = healthy.home / "lock"
    env = healthy.env | program(healthy, "claude", HANG.format(lock)) | {"TMPDIR": str(healthy.home)}
    with subprocess.Popen([PROGRAMS / "everyagent", "verify"], cwd=healthy.root, env=env) as verify:
        while not (lock.exists() and lock.read_text()):
            assert verify.poll() is None
            time.sleep(0.05)
        verify.kill()
    healthy.call("flock", "--wait=30", lock, "true")


def test_a_text_is_found_although_the_host_has_reformatted_it():
    text = "# Rules\r\n<!-- x -->\r\nUse <b> & never edit the dist folder by hand.\r\nSee @docs/a.md\r\n"
    passed_on = (
        "<rules>\n  # Rules\n  Use &lt;b&gt; &amp; never edit the dist folder by hand.\n  See A.</rules>"
    )
    assert ReceivedText(passed_on, [text]).find(text) == Match(1, 1)
    assert ReceivedText(passed_on * 2, [text]).find(text) == Match(1, 2)
    assert ReceivedText(passed_on * 2, [text, text]).find(text) == Match(1, 1)
    assert 0 < ReceivedText(passed_on[:65], [text]).find(text).fraction < 1
    assert ReceivedText("Be brief. Or do not.\nBe brief.\n", []).find("Be brief.\n") == Match(1, 1)
