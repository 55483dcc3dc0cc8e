from pathlib import Path

import pytest

from everyagent.formats import structured
from tests.company import CONFIG, change_policy, configure, extend, new_repo
from tests.sync import replace


@pytest.fixture
def projects(policy, tmp_path):
    made = [new_repo(tmp_path / "clones" / name) for name in ("api", "app", "web")]
    for project in made:
        extend(project, policy.url)
    return made


def rows(repo, *places, expect):
    report = repo.report("fleet", *places, expect=expect)
    return {Path(row["repository"]).name: row for row in report["repositories"]}


def test_it_names_those_behind_and_one_command_makes_each_current(policy, projects):
    assert [*rows(policy, "../clones", expect=0)] == ["api", "app", "web"]
    change_policy(policy)
    policy.commit("Once more")
    found = rows(policy, "../clones", expect=1)
    assert [row["policies"][0]["commits_behind"] for row in found.values()] == [2, 2, 2]
    assert "| 2 commits |" in policy.run("fleet", "../clones", "--markdown", expect=1).stdout
    for project in projects:
        project.run("pack", "update", "--project")
    assert "Need attention: 0 of 3" in policy.run("fleet", "../clones").stdout


def test_drift_departures_and_failures_from_a_file_of_clones_and_urls(policy, projects, tmp_path):
    api, app, web = projects
    configure(api, 'skip = ["permissions:deny Bash(touch denied:*)", "gate:licence", "commands:ship"]')
    api.run("sync")
    replace(app, ".agents/skills/review/SKILL.md", "one", "mine")
    app.commit()
    replace(web, CONFIG, "version = 1", "version = [")
    listed = [
        "# All of ours",
        "clones/api",
        f"file://{app.root}",
        "clones/web",
        "file:///no/such/gone",
        "typo",
    ]
    (tmp_path / "list.txt").write_bytes(b"\xef\xbb\xbf" + "\r\n".join(listed).encode())
    found = rows(policy, "../list.txt", expect=1)
    departures = " ".join(found["api"]["departures"])
    assert all(text in departures for text in ("no longer denied", "`licence` is gone", "commands:ship"))
    assert [name for name, row in found.items() if not row["needs_attention"]] == ["api"]
    assert "review/SKILL.md is edited by hand" in " ".join(found["app"]["drift"])
    assert found["app"]["departures"] == []
    assert [name for name, row in found.items() if row["error"]] == ["web", "gone", "typo"]


def test_it_runs_nothing_and_writes_nothing(policy, tmp_path):
    ran = tmp_path / "ran"
    replace(policy, CONFIG, "test ! -e unlicensed", f"touch {ran}")
    policy.commit()
    project = new_repo(tmp_path / "api")
    extend(project, policy.url)
    project.git("config", "core.fsmonitor", f"touch {ran}")
    before = project.snapshot()
    policy.run("fleet", project.root, f"file://{project.root}")
    assert not ran.exists() and project.snapshot() == before


def test_the_github_actions_steps(repo, policy):
    """Runs the step that checks, as GitHub would. The step that installs needs GitHub's own actions."""
    action = Path(__file__).parents[2] / "action.yml"
    script = structured.read(action.read_bytes(), "action.yml")["runs"]["steps"][-1]["run"]
    extend(repo, policy.url)
    base = repo.git("rev-parse", "HEAD").strip()
    repo = repo.clone()  # CI's clone trusts no command yet.

    def check(base, expect):
        return repo.call("bash", "-ec", script, env={"BASE": base, "CI": "true"}, expect=expect).output

    repo.write("notes.md", "Fine.\n")
    repo.commit()
    check(base, 0)
    repo.write("notes.bak", "x")
    repo.commit()
    assert "notes.bak" in check(base, 1)
    assert "only HEAD" in check("0" * 40, 1)
