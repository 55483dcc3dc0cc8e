"""The driver and the descriptors' `[run]` tables, on each real host."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from everyagent.verify import isolated_run
from everyagent.verify.steps import edit, fail, read, say, shell, write
from tests.real.hosts import able_to, run_host
from tests.scratch import Repo


@pytest.mark.parametrize("host", able_to("shell"))
def test_each_step_has_its_effect(repo, drive, host):
    repo.write("old.txt", "one\ntwo\n")
    outcome = drive(
        host,
        shell("echo $((6 * 7))-answer"),
        read("old.txt"),
        edit("old.txt", "two", "three"),
        write("new.txt", "a {path}\nb\n"),
        say("All finished."),
    )
    assert "42-answer" in outcome.results[0]
    assert "two" in outcome.results[1]
    assert (repo.read("old.txt"), repo.read("new.txt")) == ("one\nthree\n", "a {path}\nb\n")
    assert "All finished." in outcome.output


def test_aider_edits_by_text(repo, drive):
    repo.write("old.txt", "one\ntwo\n")
    repo.commit()
    drive("aider", edit("old.txt", "two", "three"), say("Count on"), args=("--file=old.txt",))
    assert repo.read("old.txt") == "one\nthree\n"
    assert repo.git("log", "-1", "--format=%s") == "Count on\n"


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "pi"])  # one for each protocol
def test_an_http_error_reaches_the_host(drive, host):
    outcome = drive(host, *[fail(400, "Scripted refusal")] * 20, expect=None)
    assert outcome.status not in (0, None)
    assert "Scripted refusal" in outcome.output


def test_a_rate_limit_is_retried(drive):
    assert "Second try." in drive("claude", fail(429, "Slow down"), say("Second try.")).output


def test_the_host_sees_only_what_the_launch_gives(repo, drive, monkeypatch):
    monkeypatch.setenv("CALLERS_OWN", "leaked")
    repo.write("sub/keep", "")
    step = shell('echo "[$CALLERS_OWN|$GIVEN|$HOME|$(pwd)]"')
    outcome = drive("pi", step, cwd="sub", env={"GIVEN": "yes"})
    assert f"[|yes|{repo.home}|{repo.root}/sub]" in outcome.results[0]


def test_git_status_does_not_write_the_index(repo, drive):
    repo.write("a.txt", "a\n")
    repo.commit()
    os.utime(repo.root / "a.txt", (1, 1))  # Git would record the new time in the index.
    before = (repo.root / ".git/index").read_bytes()
    drive("pi", shell("git status"))
    assert (repo.root / ".git/index").read_bytes() == before


def test_the_host_has_a_network_of_its_own(drive):
    if not isolated_run.namespace_command():
        pytest.skip("this system allows no network namespace")
    listing = drive("pi", shell("readlink /proc/self/ns/net")).results[0]
    assert listing.startswith("net:")
    assert os.readlink("/proc/self/ns/net") not in listing


@pytest.mark.parametrize("trust", [True, False])
def test_trust_covers_codex_hooks(repo, drive, trust):
    hook = {"type": "command", "command": "touch hooked"}
    repo.write(".codex/hooks.json", json.dumps({"hooks": {"SessionStart": [{"hooks": [hook]}]}}))
    drive("codex", trust=trust)
    assert repo.exists("hooked") == trust


@pytest.mark.parametrize("trust", [True, False])
def test_trust_reaches_copilot_in_a_subfolder(repo, drive, trust):
    hooks = {"sessionStart": [{"type": "command", "bash": "touch hooked"}]}
    repo.write(".github/hooks/own.json", json.dumps({"version": 1, "hooks": hooks}))
    repo.write("sub/keep", "")
    drive("copilot", cwd="sub", trust=trust)
    assert repo.exists("hooked") == trust


def test_a_home_carries_a_session_to_the_next_run(drive):
    drive("claude", say("The word is walnut."))
    assert "walnut" in drive("claude", args=("--continue",)).heard


def test_hosts_run_in_parallel(repo):
    """Each host waits for the other's file, so one after the other they would never end."""

    def meet(mine, theirs):
        step = shell(f"touch {mine}; until [ -e {theirs} ]; do sleep 0.1; done")
        return run_host(Repo(repo.root, repo.home / mine), "pi", step).status

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(meet, "ab", "ba")) == [0, 0]
