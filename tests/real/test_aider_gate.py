"""aider has no hooks of its own: its commits meet the gate through git."""

import pytest

from everyagent.verify.steps import say, write
from tests.gate.project import TOKEN


@pytest.mark.parametrize("cwd", [".", "sub"])
def test_aider_commits_clean_work_unsigned_and_is_refused_a_secret(repo, drive, cwd):
    repo.write("sub/keep", "")
    repo.run("init", "--host", "aider")
    repo.commit()
    drive("aider", write("sub/good.txt", "fine\n"), say("Add a file"), cwd=cwd)
    assert repo.git("log", "-1", "--format=%an, %cn: %B").strip() == "Test, Test: Add a file"
    steps = write("sub/bad.txt", f"{TOKEN}\n"), *[say("Add a key")] * 3
    outcome = drive("aider", *steps, cwd=cwd, expect=None)
    assert "sub/bad.txt:1: [secrets]" in outcome.output
    assert repo.git("log", "-1", "--format=%s") == "Add a file\n"
