"""The gate names the references that a commit makes stale, and no others."""

TEXT = "See `src/db.py`, [the notes](docs/never.md) and the `deploy` skill.\n\nRun `pnpm lint`.\n"


def start(gated):
    gated.write("AGENTS.md", TEXT)
    gated.write("src/db.py", "ROWS = 1\n")
    gated.write("src/other.py", "COLUMNS = 2\n")
    gated.write("package.json", '{"scripts": {"lint": "eslint"}}\n')
    gated.write(".agents/skills/deploy/SKILL.md", "---\nname: deploy\ndescription: Deploys\n---\nGo.\n")
    gated.commit()


def test_a_commit_that_only_renames_or_deletes_the_thing_named(gated):
    start(gated)
    gated.git("mv", "src/db.py", "src/store.py")
    gated.git("rm", "-rq", ".agents")
    gated.stage("package.json", '{"scripts": {"check": "eslint"}}\n')
    output = gated.accepts()
    assert "AGENTS.md:1: [references, does not block] `src/db.py` was renamed to src/store.py." in output
    assert "no skill `deploy`" in output and "package.json has no script `lint`" in output
    assert "never.md" not in output  # That one was stale before.
    assert gated.findings("--range", "HEAD^..HEAD", "--only", "references") == [
        ("references", "AGENTS.md", line) for line in (1, 1, 3)
    ]


def test_it_can_block_and_goes_by_what_is_staged(gated):
    gated.configure('references = "block"')
    start(gated)
    gated.git("mv", "src/db.py", "src/store.py")
    gated.write("AGENTS.md", TEXT.replace("db.py", "store.py") + "\nRead [this](docs/new.md).\n")
    assert "Write `src/store.py`." in gated.refuses()
    gated.git("add", "AGENTS.md")
    assert gated.findings() == [("references", "AGENTS.md", 5)]
    gated.stage("docs/new.md", "New.\n")
    assert gated.accepts() == ""


def test_a_commit_that_no_text_speaks_of_loads_no_parser(gated):
    start(gated)
    gated.git("rm", "-q", "src/other.py")
    gated.stage("README.md", "Hello.\n")
    gated.stage("package.json", '{"version": "2", "scripts": {"lint": "eslint"}}\n')
    imports = gated.run("check", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "references.precheck" in imports and "markdown_it" not in imports
