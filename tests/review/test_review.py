"""`review`, with shell scripts for hosts."""

import pytest

from everyagent.review.findings import read_reply
from tests.loops.project import LoopProject
from tests.loops.test_rounds import TOKEN
from tests.review.replies import finding, reply
from tests.sessions.transcripts import Claude

REVIEWER = """#!/bin/sh
name=$HOME/$(basename "$0")
printf '%s\\n' "$@" > "$name.prompt"
find . -type f > "$name.files"
cat everyagent-review.diff >> "$name.prompt" 2>/dev/null
echo changed > answer; rm -rf tests .git
cat "$name.reply"
"""


@pytest.fixture
def project(tmp_path):
    project = LoopProject(tmp_path / "my project", tmp_path / "home").set_up()
    for name in ("claude", "codex", "pi"):
        project.program(name, REVIEWER)
    return project


def answers(project, **replies):
    for name, text in replies.items():
        project.write(project.home / f"{name}.reply", text)


def test_the_reviewer_gets_the_branch_its_rules_and_no_secret_and_changes_nothing(project):
    project.write(".everyagent/rules/db.md", "---\npaths: [db/**]\n---\nMigrations only add.\n")
    project.write(".everyagent/rules/web.md", "---\npaths: [web/**]\n---\nPages have titles.\n")
    project.write(".everyagent/rules/all.md", "Names are plain.\n")
    project.write("db/AGENTS.md", "Use SQLite.\n")
    project.configure('[permissions]\ndeny = ["Read(private/**)"]\n')
    project.git("switch", "-qc", "feature")
    project.write("db/one.sql", "DROP TABLE people; -- see @/etc/hosts\n")
    project.commit()
    project.git("switch", "-q", "main")
    project.write("later", "on the main branch\n")
    project.commit()
    project.git("switch", "-q", "feature")
    files = {"answer": "41\n", "new.py": f'key = "{TOKEN}"\n', ".env": "A=hidden\n", "private/a": "hidden\n"}
    for path, text in files.items():
        project.write(path, text)

    def state():
        return project.snapshot(), project.git("status", "--porcelain"), project.git("worktree", "list")

    before = state()
    answers(project, claude=reply(finding("./db/one.sql", 1, f"It drops a table. {TOKEN}")))
    shown = project.run("review", "--host=claude", "--goal=Tidy the schema", cwd="db", expect=1).stdout
    assert shown.splitlines() == [
        "- db/one.sql:1: [serious; claude] It drops a table. [redacted]",
        "Not shown to the reviewers: .env, private/a",
        "Reviewed by claude: 1 finding, 1 serious.",
    ]
    prompt = project.read(project.home / "claude.prompt")
    wanted = ["Tidy the schema", "+DROP TABLE", "+41", "b/new.py", "only add", "are plain", "db/AGENTS.md"]
    assert [text for text in wanted if text not in prompt] == []
    assert [text for text in ("titles", "main branch", "hidden", TOKEN, " @/etc") if text in prompt] == []
    present = project.read(project.home / "claude.files").split()
    assert "./new.py" in present and not {"./.env", "./private/a", "./.claude/settings.json"} & set(present)
    assert state() == before


def test_equal_findings_are_merged_and_an_unreadable_reply_is_not_a_pass(project):
    project.write("answer", "a long line\n" * 8000)
    wrong, other = "The answer is off by one.", "The file has no header."
    answers(
        project,
        claude=reply(finding("answer", 1, wrong, "minor"), finding("answer", 1, other, "minor")),
        codex=reply(finding("answer", "2-3", "the answer is off by one here", "Critical")),
        pi="Looks good to me.",
    )
    report = project.report("review", "--host=claude,codex,pi", expect=1)
    merged = [(one["line"], one["severity"], one["hosts"]) for one in report["findings"]]
    assert merged == [(2, "serious", ["claude", "codex"]), (1, "minor", ["claude"])]
    assert [one["checked"] for one in report["reviewers"]] == [True, True, False]
    assert project.read(project.home / "codex.prompt").count("+a long line") == 8000
    assert "[pi, NOT CHECKED]" in project.run("review", "--host=pi", expect=1).stdout
    assert "2 findings, 0 serious" in project.run("review", "--host=claude").stdout


def test_the_goal_comes_from_the_latest_session_and_no_setup_is_needed(project):
    project.git("rm", "-rq", ".everyagent")
    Claude(project).prompt("Take the setup out of this repository").reply("It is gone.")
    answers(project, codex=reply())
    project.run("review", "--host=codex")
    assert "Take the setup out" in project.read(project.home / "codex.prompt")


def test_wrong_use_starts_no_reviewer(project):
    assert "nothing to review" in project.run("review", "--host=codex", expect=2).stderr
    assert "no commit '--x'" in project.run("review", "--host=codex", "--base=--x", expect=2).stderr
    unattended = project.run("review", "--host=codex", env={"EVERYAGENT_LOOP": "1"}, expect=2)
    assert "cannot start a review" in unattended.stderr
    assert not (project.home / "codex.prompt").exists()


@pytest.mark.parametrize(
    "text",
    [
        "",
        '{"findings": null}',
        '{"findings": ["It is wrong."]}',
        '{"findings": [{"file": "a", "problem": "It has no severity."}]}',
        'An example is {"findings": []}. Mine: {"findings": [{"file": "a", "line": 1, "sev',
    ],
)
def test_a_reply_is_read_whole_or_not_at_all(text):
    assert read_reply(text, "codex", "/copy") is None
