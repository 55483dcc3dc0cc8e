"""Whatever git ignores or filters, `init` reaches a state that `sync --check` and the gate accept."""

import shutil

import pytest

from tests.adoption import adopt, assert_a_clone_is_in_sync, assert_removal_restores, notes, problems, write
from tests.sync import document, files_containing, skill, table

pytestmark = pytest.mark.slow

SETUP = {
    "CLAUDE.md": "Use pnpm. MAIN\n",
    ".cursor/skills/a/SKILL.md": skill("a"),
    ".cursor/rules/r.mdc": "RULE\n",
}


def test_a_config_that_init_itself_creates_takes_the_denials_at_once(repo):
    adopt(repo, {".claude/settings.json": {"permissions": {"deny": ["Bash(rm *)"]}}}, hosts="claude,opencode")
    assert_a_clone_is_in_sync(repo)
    assert_removal_restores(repo)


@pytest.mark.parametrize(
    "pattern", ["*.json", "config.toml", ".claude/", ".agents/", "AGENTS.md", ".*", "*.md", "*.sh"]
)
def test_our_own_files_are_committed_and_a_clones_sync_makes_the_rest(repo, pattern):
    write(repo, SETUP)
    repo.commit()
    repo.write(".gitignore", f"{pattern}\n")
    repo.git("add", "-f", ".gitignore")
    report = adopt(repo, {})
    clone = assert_a_clone_is_in_sync(repo)
    ours = {"AGENTS.md", ".everyagent/config.toml", ".everyagent/lock.json", ".everyagent/rules/r.md"}
    assert ours <= clone.snapshot().keys()
    assert bool(notes(report, "ignored-output")) == (clone.snapshot().keys() != repo.snapshot().keys())
    clone.run("sync")
    assert clone.snapshot() == repo.snapshot() and clone.git("status", "--porcelain") == ""
    assert_removal_restores(repo)


def test_a_personal_agents_md_is_neither_overwritten_nor_committed(repo):
    adopt(repo, {".gitignore": "AGENTS.md\n", "AGENTS.md": "PRIVATE\n", "CLAUDE.md": "Use pnpm.\n"})
    assert repo.read("AGENTS.md") == "PRIVATE\n" and files_containing(repo, "PRIVATE") == ["AGENTS.md"]
    assert repo.read(".gitignore") == "AGENTS.md\n"


@pytest.mark.parametrize("pattern", ["*.png", ".agents/**/*.png"])
@pytest.mark.parametrize("name", ["lfs", "rot13"])
def test_a_filter_is_no_drift(repo, pattern, name):
    if name == "lfs" and not shutil.which("git-lfs", path=repo.env["PATH"]):
        pytest.skip("git-lfs is not installed")
    if name == "lfs":
        repo.git("lfs", "install", "--skip-repo")
    for side in ("clean", "smudge"):
        repo.git("config", "--global", f"filter.rot13.{side}", "tr a-mn-z n-za-m")
    files = {".agents/skills/a/SKILL.md": skill("a"), ".agents/skills/a/logo.png": b"\x89PNG\0image"}
    adopt(repo, files | {".gitattributes": f"{pattern} filter={name} -text\n"}, hosts="claude")
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Set up everyagent")
    repo.write(".agents/skills/a/logo.png", b"\x89PNG\0other")
    assert "logo.png" in repo.call("git", "commit", "-am", "Edit", expect=1).output


def test_ruler_is_imported_although_git_ignores_its_output(repo):
    files = {
        ".gitignore": "/AGENTS.md\n/CLAUDE.md\n/.mcp.json\n",
        ".ruler/AGENTS.md": "Use pnpm. MAIN\n",
        ".ruler/style/tabs.md": "Use tabs. STYLE\n",
        ".ruler/skills/a/SKILL.md": skill("a"),
        ".ruler/ruler.toml": '[mcp_servers.wiki]\nurl = "https://wiki.invalid/mcp"\n',
    }
    adopt(repo, files)
    clone = assert_a_clone_is_in_sync(repo)
    assert clone.read("AGENTS.md").startswith("Use pnpm. MAIN\n\nUse tabs. STYLE\n")
    assert clone.exists(".claude/skills/a/SKILL.md")
    assert table(clone, ".codex/config.toml")["mcp_servers"]["wiki"] == {"url": "https://wiki.invalid/mcp"}
    assert repo.report("init")["adopted"] == []
    assert_removal_restores(repo)


def test_rulesync_is_imported_and_its_output_follows_the_new_sources(repo):
    files = {
        ".gitignore": "AGENTS.md\nCLAUDE.md\n.claude/\n",
        ".rulesync/rules/overview.md": '---\nroot: true\ntargets: ["*"]\n---\nUse pnpm. MAIN\n',
        ".rulesync/rules/ts.md": '---\ntargets: [claudecode, cursor]\nglobs: ["*.ts"]\n---\nRULE\n',
        ".rulesync/subagents/r.md": "---\ndescription: Reviews\nclaudecode:\n  tools: Read\n---\nReview.\n",
        ".rulesync/mcp.json": {"mcpServers": {"db": {"type": "stdio", "command": "db", "env": {}}}},
        "AGENTS.md": "Use pnpm. MAIN\n",
        "CLAUDE.md": "Use pnpm. MAIN\n",
        ".claude/rules/ts.md": "---\npaths:\n  - '*.ts'\n---\n\nRULE\n",
    }
    report = adopt(repo, files)
    assert not notes(report, "own-version") and not problems(repo)
    rule = document(repo, ".everyagent/rules/ts.md").fields
    assert (rule["hosts"], rule["paths"]) == (["claude", "cursor"], ["*.ts"])
    assert document(repo, ".claude/agents/r.md").fields["tools"] == "Read"
    assert "MAIN" in assert_a_clone_is_in_sync(repo).read("AGENTS.md")
    for source in ("AGENTS.md", ".everyagent/rules/ts.md"):
        repo.write(source, repo.read(source) + "NEW\n")
    repo.run("sync")
    assert {"CLAUDE.md", ".claude/rules/ts.md"} <= {*files_containing(repo, "NEW")}


PARTLY_GENERATED = {
    ".rulesync/rules/overview.md": "---\nroot: true\n---\nUse pnpm. MAIN\n",
    "AGENTS.md": "Read the rules first. REST\n\nUse pnpm. MAIN\n",
    "CLAUDE.md": "Use pnpm. MAIN\n",
}


@pytest.mark.parametrize("ignored", ["", "CLAUDE.md\n", "/CLAUDE.md\n"])
def test_generated_instructions_that_lack_a_part_of_agents_md_get_it_at_once(repo, ignored):
    report = adopt(repo, PARTLY_GENERATED | {".gitignore": ignored})
    assert repo.read("CLAUDE.md") == repo.read("AGENTS.md")
    assert files_containing(repo, "MAIN") == [
        ".everyagent/originals/CLAUDE.md",
        ".github/copilot-instructions.md",
        ".rulesync/rules/overview.md",
        "AGENTS.md",
        "CLAUDE.md",
    ]
    assert repo.read(".everyagent/originals/CLAUDE.md") == PARTLY_GENERATED["CLAUDE.md"]
    assert not notes(report, "hidden") and not notes(report, "excluded") and not problems(repo)
    assert_a_clone_is_in_sync(repo)
    assert_removal_restores(repo)


def test_removal_keeps_an_edit_of_instructions_that_init_rewrote(repo):
    adopt(repo, PARTLY_GENERATED)
    repo.write("CLAUDE.md", "Never push. EDIT\n")
    assert ".everyagent/originals/CLAUDE.md" in repo.run("remove", "--all").stdout
    assert repo.read("CLAUDE.md") == "Never push. EDIT\n"
