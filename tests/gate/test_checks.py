"""Each check's findings and settings, and `everyagent check`."""

import json
import re

import pytest

from everyagent.gate import unchecked_commits, written_files
from tests.gate.project import CONFLICT, OTHER_TOKEN, TOKEN, TRAILER, Project


def test_conflict_markers_are_found_but_lookalikes_are_not(gated):
    gated.run("sync")
    gated.write("bom-crlf", "\ufeff" + CONFLICT.replace("\n", "\r\n"))
    gated.write("twice", f"{CONFLICT}between\n{CONFLICT}")
    gated.write("leftover", f"kept\n{'>' * 7} topic\n")
    gated.write("heading.rst", f"Heading\n{'=' * 7}\n{'<' * 20}\n  {'<' * 7} quoted\n")
    gated.write("binary", f"\0\n{CONFLICT}")
    places = [("bom-crlf", 1), ("leftover", 2), ("twice", 1), ("twice", 7)]
    assert gated.findings("--all") == [("conflicts", *place) for place in places]


def test_size_junk_modes_and_excludes(gated):
    gated.configure(
        'exclude = ["docs/", "*.{snap,golden}"]\nconflicts = { mode = "report", exclude = ["/top.txt"] }\n'
        'oversized = { max_kb = 1 }\njunk = { mode = "block", files = ["*.sqlite"] }'
    )
    for path in ("docs/deep/a.md", "x/.b.snap", "top.txt", "sub/top.txt"):
        gated.stage(path, CONFLICT)
    assert "sub/top.txt:1: [conflicts, does not block]" in gated.accepts()
    for path, size in {"fits": 1024, "big": 1025, "uv.lock": 2000, "a.sqlite": 1, "x/Thumbs.DB": 1}.items():
        gated.stage(path, " " * size)
    assert gated.findings() == [
        ("junk", "a.sqlite", None),
        ("oversized", "big", None),
        ("junk", "x/Thumbs.DB", None),
    ]


def test_a_file_too_large_to_scan_is_not_checked(gated):
    gated.configure('oversized = "off"')
    with open(gated.root / "huge", "wb") as file:
        file.truncate(101 * 2**20)
    assert "huge: [secrets, NOT CHECKED] It is over 100 MB" in gated.run("check", "huge", expect=1).stdout


def test_a_secret_is_reported_without_its_value_and_can_be_accepted(gated):
    gated.stage("app.py", f"\nkey = '{TOKEN}'\nsample = '{OTHER_TOKEN}'  # everyagent:allow\n")
    output = gated.refuses()
    assert re.findall(r"app.py:\d.*?\)", output) == [
        "app.py:2: [secrets] Remove this secret (github-pat)",
        "app.py:3: [secrets, does not block] New exception: a comment accepts this secret (github-pat)",
    ]
    assert TOKEN[4:12] not in output + gated.run("check", "--json", expect=1).output
    assert TOKEN[4:12] not in gated.read(".git/everyagent/scans")
    fingerprint = re.search(r'"\w{12}"', output)[0]
    gated.write(".everyagent/config.toml", f"[gate.secrets]\naccept = [{fingerprint}]\n")
    assert f"New exception: the secret {fingerprint} is accepted" in gated.accepts()


def test_secrets_are_found_in_any_kind_of_file_and_in_the_message(gated):
    gated.run("sync")
    for path in ("package-lock.json", "vendor/github.com/x/y.go", "logo.svg"):
        gated.write(path, f"{TOKEN}\n")
    gated.write("wide.txt", f"\n{TOKEN}\n".encode("utf-16"))
    gated.write("main.tf", 'password = "q8zr2lmv7xtb4kd"\n')  # A rule that goes by the path.
    places = [(path, line) for _, path, line in gated.findings("--all")]
    assert places == [
        *[(path, 1) for path in ("logo.svg", "main.tf", "package-lock.json", "vendor/github.com/x/y.go")],
        ("wide.txt", 2),
    ]
    assert "commit message:1: [secrets]" in gated.refuses(f"git commit --allow-empty -m 'Use {TOKEN}'")


def test_without_the_scanner_secrets_are_not_checked(gated):
    gated.write("../broken/kingfisher_sdk/__init__.py", "raise ImportError('no wheel')")
    gated.stage("a.txt", "fine\n")
    done = gated.run("check", env={"PYTHONPATH": str(gated.root.parent / "broken")}, expect=1)
    assert "[secrets, NOT CHECKED] The scanner cannot be loaded (no wheel)" in done.stdout


def test_drift_is_checked_in_the_index(ungated):
    skill = "---\nname: ship\ndescription: Ship it\n---\nSteps.\n"
    ungated.write(".agents/skills/ship/SKILL.md", skill)
    ungated.write("AGENTS.md", "Rules.\n")
    ungated.run("init", "--host", "claude")
    ungated.accepts("git add -A; git commit -m Init")
    ungated.stage(".agents/skills/ship/SKILL.md", skill + "More.\n")
    ungated.run("sync")
    assert ".claude/skills/ship/SKILL.md: [drift] This is out of date" in ungated.refuses()
    ungated.accepts("git commit -am Save")
    ungated.stage(".claude/skills/ship/SKILL.md", "Mine.\n")
    assert "edited by hand" in ungated.refuses()
    ungated.commit("Drift that is now old")
    ungated.accepts("echo '# note' >> .everyagent/config.toml; git commit -am Save")


def test_paths_are_relative_to_the_current_folder(gated):
    gated.write("sub/b.txt", CONFLICT)
    gated.write("a.txt", CONFLICT)
    assert gated.findings(".", cwd="sub") == [("conflicts", "sub/b.txt", 1)]
    gated.write(".git/info/exclude", "ignored.txt\n")
    gated.write("ignored.txt", CONFLICT)
    assert gated.findings("../ignored.txt", cwd="sub") == [("conflicts", "ignored.txt", 1)]
    assert gated.run("check").stdout == "No findings in 0 staged files.\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nowhere"], "no file nowhere"),
        ([".."], "outside the project"),
        (["--range", "HEAD"], "takes A..B"),
        (["--range=--output=x..HEAD"], "no commit '--output=x'"),
        (["--all", "a.txt"], "--all cannot be combined"),
    ],
)
def test_wrong_arguments_are_explained(gated, arguments, cause):
    assert cause in gated.run("check", *arguments, expect=2).stderr


def test_a_range_is_checked_per_commit_for_secrets_and_at_its_end_for_conflicts(gated):
    gated.write("old.txt", CONFLICT)
    gated.commit(f"Before\n\n{TRAILER}")
    for path, text in {"key.txt": TOKEN, "fixed.txt": CONFLICT, "left.txt": CONFLICT}.items():
        gated.write(path, text)
    gated.commit(f"Bad\n\n{TRAILER}")
    bad_commit = gated.head().strip()
    gated.git("rm", "-q", "key.txt", "fixed.txt")
    gated.commit()
    report = gated.report("check", "--range", "HEAD~2..", expect=1)
    assert [(finding["check"], finding["path"], finding["commit"]) for finding in report["findings"]] == [
        ("secrets", "key.txt", bad_commit),
        ("attribution", "commit message", bad_commit),
        ("conflicts", "left.txt", bad_commit),
    ]
    assert gated.findings("--range", "HEAD~1..HEAD") == []


def test_only_the_agents_unchecked_commit_is_reported_and_only_once(gated):
    root = str(gated.root)
    gated.write("persons.txt", CONFLICT)
    gated.commit()
    gated.call_in_process(unchecked_commits.mark_turn_start, root)
    gated.git("switch", "-qc", "left")
    gated.write("agents.txt", CONFLICT)
    gated.commit()
    gated.git("switch", "-q", "main")
    report = gated.call_in_process(unchecked_commits.report, root)
    assert "agents.txt:1: [conflicts]" in report and "persons.txt" not in report
    assert gated.call_in_process(unchecked_commits.report, root) == ""


def test_an_unchecked_first_commit_is_reported(repo):
    project = Project(repo.root, repo.home)
    project.call_in_process(unchecked_commits.mark_turn_start, str(repo.root))
    project.write("a.txt", CONFLICT)
    project.configure('drift = "off"', trust=False)
    assert "a.txt:1: [conflicts]" in project.call_in_process(unchecked_commits.report, str(repo.root))


def test_written_files_are_checked_for_new_secrets_unless_git_ignores_them(gated):
    gated.write(".gitignore", ".env\n")
    gated.write("old.txt", f"{TOKEN}\n")
    gated.commit()
    for path in (".env", "old.txt", "new.txt", "../outside.txt"):
        gated.write(path, f"edited\n{TOKEN}\n")
    paths = [".env", "old.txt", str(gated.root / "new.txt"), "../outside.txt", "gone.txt"]
    report = gated.call_in_process(written_files.report, str(gated.root), paths)
    assert re.findall(r"- (\S+) ", report) == ["new.txt:2:"]


def test_only_one_check_or_command_is_run(gated):
    gated.configure('junk = "off"\ncommands.lint.run = "false"\ncommands.test.run = "false"')
    gated.stage("a.txt", f"{CONFLICT}{TOKEN}\n")
    assert gated.findings("--only=conflicts") == [("conflicts", "a.txt", 1)]
    assert gated.findings("--all", "--only=lint") == [("lint", None, None)]
    gated.commit(f"Save\n\n{TRAILER}")
    assert gated.findings("--range=HEAD~..", "--only=attribution") == [("attribution", "commit message", 3)]
    assert "Did you mean 'secrets'?" in gated.run("check", "--only=secret", expect=2).stderr
    assert "`junk` is switched off" in gated.run("check", "--only=junk", expect=2).stderr


def test_findings_for_ci_have_paths_from_the_top_and_stay_text(ungated):
    ungated.configure(folder="sub")
    ungated.stage("sub/a,b\n::error::c", f"\n{CONFLICT}")
    annotation, _summary = ungated.run("check", "--format=github", cwd="sub", expect=1).stdout.splitlines()
    assert annotation.startswith(
        "::error file=sub/a%2Cb%0A%3A%3Aerror%3A%3Ac,line=2,title=everyagent%3A conf"
    )
    log = json.loads(ungated.run("check", "--format=sarif", cwd="sub", expect=1).stdout)
    (result,) = log["runs"][0]["results"]
    assert (log["version"], result["ruleId"], result["level"]) == ("2.1.0", "conflicts", "error")
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "sub/a%2Cb%0A%3A%3Aerror%3A%3Ac"},
        "region": {"startLine": 2},
    }
