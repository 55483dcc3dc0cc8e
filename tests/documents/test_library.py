"""The `docs` commands, and the gate's check."""

import shutil

from tests.documents import DOCS, configure, decision_body, found_ids, write_decision

INDEX = ".git/everyagent/documents/index-v2.sqlite"


def test_a_document_is_written_read_and_updated(project):
    body = decision_body("Pool at most 20 connections.")
    made = project.report(
        "docs", "new", "decision", "Café: #1 pool", "--path=src/db/**", "--body=-", stdin=body
    )
    assert (made["id"], made["status"], made["findings"]) == ("cafe-1-pool", "accepted", [])
    assert project.read(made["path"]) == (
        f"---\ntype: decision\ntitle: 'Café: #1 pool'\nstatus: accepted\npaths:\n  - src/db/**\n---\n{body}"
    )
    assert "already" in project.run("docs", "new", "note", "cafe 1 pool", expect=2).output
    change = "docs", "update", "Cafe-1-Pool.md", "--revision", made["revision"], "--path="
    project.run(*change, cwd="src")
    assert "has changed since" in project.run(*change, expect=2).output
    shown = project.report("docs", "show", "cafe-1-pool")
    assert (shown["paths"], shown["body"]) == ([], body.strip())


def test_a_file_as_people_save_it_is_read_and_keeps_its_style(project):
    text = "\ufeff---\n# ours\nType: Decision\nTitle: Use this: always\nStatus: Approved\npaths: *.py\n---\n"
    saved = (text + decision_body("Yes.")).replace("\n", "\r\n")
    project.write(f"{DOCS}/Odd Name.MD", saved)
    (listed,) = project.report("docs", "list", "--path", "db/pool.py", cwd="src")["documents"]
    assert (listed["title"], listed["status"]) == ("Use this: always", "accepted")
    project.run("docs", "update", "odd name", "--revision", listed["revision"], "--status=deprecated")
    assert "# ours\r\nType: Decision\r\n" in project.read(listed["path"])
    assert "Status: deprecated\r\n" in project.read(listed["path"])
    assert project.read(listed["path"]).startswith("\ufeff")


def test_the_index_follows_the_files_and_may_be_lost(project):
    write_decision(project, "cache", "Use alpha.")
    project.commit()
    assert found_ids(project, "search", "alpha") == ["cache"]
    project.git("switch", "-qc", "other")
    write_decision(project, "cache", "Use omega.")
    project.commit()
    assert found_ids(project, "search", "omega") == ["cache"]
    project.git("switch", "-q", "main")
    assert found_ids(project, "search", "omega") == []
    project.write(INDEX, "no database" * 99)
    assert found_ids(project, "search", "alpha") == ["cache"]
    shutil.rmtree((project.root / INDEX).parent)
    assert found_ids(project, "search", "alpha") == ["cache"]
    assert project.git("status", "--porcelain") == ""


def test_an_added_folder_is_read_in_place(project):
    configure(project, '[docs]\nfolders = ["./docs/adr/"]')
    project.write("docs/adr/0001-mysql.md", "# 1. Use MySQL\n\n## Status\n\nSuperseded by [2](0002-pg.md)\n")
    project.write("docs/adr/0002-pg.md", "# 2. Use Postgres\n\n* **Status:** accepted\n")
    listed = project.report("docs", "list")["documents"]
    assert [(one["id"], one["type"], one["status"], one["title"]) for one in listed] == [
        ("docs/adr/0001-mysql", "decision", "superseded", "1. Use MySQL"),
        ("docs/adr/0002-pg", "decision", "accepted", "2. Use Postgres"),
    ]
    project.run("docs", "check")


# A record's text; and its type, its status and the number of its successor.
RECORDS = [
    ("## Status\n\nPartly superseded\n\n## Context\n", "decision accepted"),
    ("## Status\n\nAccepted\n\nSuperceded by [3. New](0003-record.md)\n", "decision superseded 0003"),
    ("## Status\n\nAmends [1. Old](0001-record.md)\n", "decision accepted"),
    ("---\nstatus: superseded by ADR-0005\n---\n# Old\n", "decision superseded 0005"),
    ("---\nstatus: on hold\n---\n# New\n", "decision open"),
    ("# MADR\n\n## Decision Outcome\n\n```\nstatus: rejected\n```\n", "decision superseded 0007"),
    ("| Status | Accepted. Supersedes [6](./0006-record.md) |\n", "decision accepted"),
    ("* Status: superseded in part by [7](0007-record.md)\n", "decision accepted"),
    ("# Index\n\nThe status of each record is below.\n", "note accepted"),
]


def test_statuses_and_successors_of_adr_tools_and_madr(project):
    configure(project, '[docs]\nfolders = ["adr"]')
    for number, (text, _) in enumerate(RECORDS, 1):
        project.write(f"adr/{number:04}-record.md", text)
    listed = project.report("docs", "list")["documents"]
    found = [f"{one['type']} {one['status']} {one.get('superseded-by', '')[4:8]}".strip() for one in listed]
    assert found == [expected for _, expected in RECORDS]
    project.run("docs", "check")


def test_a_question_finds_its_record_before_a_long_one_that_has_every_word(project):
    write_decision(project, "block-service-workers", "They hide requests from the tests.")
    write_decision(
        project, "handbook", "Why is the service down? A worker is blocked. " + "More text. " * 300
    )
    for name in "abc":
        write_decision(project, f"other-{name}")
    found = found_ids(project, "search", "why is the service worker blocked?")
    assert found == ["block-service-workers", "handbook"]


def test_a_word_that_most_documents_have_still_counts(project):
    write_decision(project, "invoice-numbers", "An invoice gets the next number. No invoice is skipped.")
    write_decision(project, "logging", "A line names the invoice.")
    write_decision(project, "backups", "Each invoice is copied.")
    write_decision(project, "releases", "A version is picked on Monday. " + "More text. " * 30)
    assert found_ids(project, "search", "how is an invoice picked?")[:2] == ["invoice-numbers", "releases"]


def test_nothing_outside_the_folders_is_reached(project, tmp_path):
    (tmp_path / "private.md").write_text("private")
    write_decision(project, "ours")
    (project.root / DOCS / "link.md").symlink_to(tmp_path / "private.md")
    (project.root / DOCS / "linked").symlink_to(tmp_path)
    assert found_ids(project, "list") == ["ours"]
    for reference in ("../../README.md", "link", tmp_path / "private.md"):
        assert "no document" in project.run("docs", "show", reference, expect=2).output
    assert "link" in project.run("docs", "new", "note", "link", "--body=x", expect=2).output
    assert project.report("docs", "new", "note", "../../up", "--body=x")["path"] == f"{DOCS}/up.md"
    configure(project, '[docs]\nfolders = ["docs/../.."]')
    assert "inside the project" in project.run("docs", "list", expect=2).output


def test_text_that_is_not_utf8_is_refused_by_name(project):
    for arguments in ("show", "\udcff"), ("new", "note", "A", "--body=\udcff"):
        assert "not UTF-8" in project.run("docs", *arguments, expect=2).output


def test_findings(project):
    write_decision(project, "bare", type="", status="acepted")
    project.write(f"{DOCS}/broken.md", "---\ntitle: [\n")
    project.write(
        f"{DOCS}/short.md", "---\ntype: spec\ntitle: Requirements\nstatus: accepted\n---\n# Requirements"
    )
    write_decision(project, "lost", paths="[gone/**, 'app/[id]/*']", related="nobody")
    write_decision(project, "old", paths="gone/**")
    write_decision(project, "new", "Retry as needed, `maybe`.", supersedes="old")
    write_decision(project, "built-on", depends_on="old")
    write_decision(project, "selfish", supersedes="selfish")
    assert project.run("docs", "check", expect=1).stdout.replace(f"- {DOCS}/", "").splitlines() == [
        "bare.md [structure, fails the gate] Its front matter has no `type`.",
        "bare.md [structure, fails the gate] There is no status 'acepted'. Did you mean 'accepted'?",
        "broken.md [structure, fails the gate] Line 1: the front matter has no closing `---` line.",
        "built-on.md [dependent] It depends on old, which is superseded.",
        "lost.md [structure, fails the gate] `related` names 'nobody', and there is no such document.",
        "lost.md [structure, fails the gate] `gone/**` matches no file."
        " Fix it, or keep the status `draft` until one exists.",
        "new.md [wording] It is binding, but vague: 'as needed'. Say exactly what is required.",
        "selfish.md [structure, fails the gate] `supersedes` leads back to this document.",
        "short.md [structure, fails the gate] An accepted spec needs a section `## Requirements`.",
    ]


def test_superseding_a_document_names_those_that_depend_on_it(project):
    write_decision(project, "old")
    write_decision(project, "built-on", depends_on="old")
    output = project.run(
        "docs", "new", "decision", "New", "--supersedes=old", "--body", decision_body("No.")
    ).stdout
    assert "built-on.md [dependent] It depends on old, which is now superseded." in output


def test_the_gate_refuses_the_broken_structure_that_a_commit_introduces(project):
    def refusal():
        return project.call("git", "commit", "-qm", "Change", expect=1).output

    write_decision(project, "legacy", related="nobody")
    write_decision(project, "base", paths="src/db/")
    write_decision(project, "user", depends_on="base")
    project.commit()
    write_decision(project, "user", depends_on="typo")
    project.git("add", "-A")
    write_decision(project, "user", depends_on="base")  # fixed, but not staged
    assert "[documents] `depends-on` names 'typo'" in refusal()
    project.git("reset", "-q", "--hard")
    project.git("rm", "-q", "src/db/pool.py")
    assert "base.md: [documents] `src/db/` matches no file" in refusal()
    project.git("rm", "-q", f"{DOCS}/base.md")
    assert "user.md: [documents] `depends-on` names 'base'" in refusal()
    project.commit()
    assert "user.md" in project.run("check", "--range=HEAD~..", expect=1).output
    write_decision(project, "legacy", "Reworded.", related="nobody")
    project.git("commit", "-qam", "An old error does not block")
