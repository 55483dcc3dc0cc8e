"""The check of a push, which sees the commits that were made without the commit hooks."""

import re

import pytest

from tests.gate.project import CONFLICT, TOKEN, TRAILER


@pytest.fixture
def pushed(any_git, gated):
    gated.write("old.txt", f"{TOKEN}\n{CONFLICT}")
    gated.commit()
    gated.add_remote()
    return gated


def test_conflict_markers_from_a_rebase_are_refused_until_they_are_fixed(pushed):
    pushed.accepts("git switch -qc topic; echo topic > a.txt; git commit -am Topic")
    pushed.accepts("git switch -q main; echo main > a.txt; git commit -am Main")
    pushed.git("rebase", "main", "topic", expect=1)
    pushed.accepts("git add a.txt; GIT_EDITOR=true git rebase --continue")
    pushed.git("switch", "-q", "main")
    assert re.findall(r"\S+: \[\w+]", pushed.refuses_push("origin", "topic")) == ["a.txt:1: [conflicts]"]
    pushed.accepts("git switch -q topic; echo both > a.txt; git commit -am Fix")
    pushed.git("push", "-q", "origin", "topic")


def test_an_amended_secret_is_refused_even_if_a_later_commit_deletes_it(pushed):
    pushed.write("key.txt", TOKEN)
    pushed.commit()
    pushed.accepts("git commit --amend -m Reworded")
    pushed.accepts("git rm -q key.txt; git commit -m Delete")
    fingerprint = re.search(r'key.txt:1: .*("\w{12}")', pushed.refuses_push())[1]
    pushed.configure(f"secrets.accept = [{fingerprint}]")
    pushed.git("push", "-q")


def test_each_commit_is_checked_by_the_settings_before_it(pushed):
    pushed.configure('exclude = ["fixtures/"]')
    pushed.write("fixtures/key.txt", TOKEN)
    pushed.commit(f"Save\n\n{TRAILER}")
    pushed.git("tag", "-am", "One", "v1")
    pushed.git("push", "-q", "origin", "main", "v1", "main:refs/heads/other")
    pushed.git("push", "-q", "origin", ":other")
    pushed.write("key.txt", TOKEN)
    pushed.configure('secrets = "off"')
    assert "key.txt:1" in pushed.refuses_push()


def test_the_teams_push_hook_still_gets_its_input(any_git, ungated):
    ungated.write(".git/hooks/pre-push", '#!/bin/sh -eu\ncat > "$HOME/$1"\n', mode=0o755)
    ungated.add_remote()
    old = ungated.head().strip()
    ungated.configure()
    ungated.git("push", "-q")
    assert (
        ungated.read("../home/origin") == f"refs/heads/main {ungated.head().strip()} refs/heads/main {old}\n"
    )
    ungated.git("push", "-q")
    assert ungated.read("../home/origin") == ""
