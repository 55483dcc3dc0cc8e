import pytest

from tests.sync import files_containing, init, table


@pytest.fixture(autouse=True)
def instructions(repo):
    repo.write("AGENTS.md", "Be kind. ROOT\n")
    repo.write("api/AGENTS.md", "Be quick. NESTED\n")


def test_a_host_that_reads_the_source_gets_no_file(repo):
    init(repo, "claude", "codex", "opencode", "pi", "qwen", "cursor")
    assert files_containing(repo, "ROOT") == ["AGENTS.md"]


def test_a_hand_written_claude_file_needs_copies_whose_imports_still_work(repo):
    repo.write("CLAUDE.md", "Mine.\n")
    repo.write("docs/a.md", "A\n")
    repo.write("AGENTS.md", "See @docs/a.md, not `@docs/a.md` or @types/node.\n")
    init(repo, "claude")
    assert repo.read(".claude/CLAUDE.md") == "See @../docs/a.md, not `@docs/a.md` or @types/node.\n"
    assert repo.read("api/.claude/CLAUDE.md") == "Be quick. NESTED\n"
    (repo.root / "CLAUDE.md").unlink()
    repo.run("sync")
    assert files_containing(repo, "NESTED") == ["api/AGENTS.md"]
    assert not repo.exists(".claude/CLAUDE.md")


def test_hand_written_files_get_a_block_and_lose_it_again(repo):
    repo.write(".claude/CLAUDE.md", "Mine.")
    repo.write("GEMINI.md", "\ufeffMine.\r\n")
    before = repo.snapshot()
    init(repo, "claude", "gemini")
    assert repo.read(".claude/CLAUDE.md").startswith(
        "Mine.\n\n<!-- everyagent:begin instructions -->\n\nBe kind."
    )
    assert "\r\n@AGENTS.md\r\n" in repo.read("GEMINI.md")
    repo.run("sync", "--check")
    repo.run("remove", "--all")
    assert repo.snapshot() == before


@pytest.mark.parametrize("name", ["CLAUDE.md", "GEMINI.md"])
@pytest.mark.parametrize("how", ["link", "import"])
def test_the_users_own_bridge_is_left_alone(repo, name, how):
    (repo.root / name).symlink_to("AGENTS.md") if how == "link" else repo.write(name, "@./AGENTS.md\n")
    before = repo.snapshot()
    init(repo, "claude" if name == "CLAUDE.md" else "gemini")
    repo.run("sync", "--check")
    assert repo.snapshot().items() >= before.items()
    assert not repo.exists(".claude/CLAUDE.md")


def test_an_import_that_doubles_the_text_is_reported(repo):
    repo.write("CLAUDE.md", "@AGENTS.md\n")
    assert "copilot: instructions AGENTS.md: arrives twice" in init(repo, "claude", "copilot").stdout


def test_gemini_needs_no_bridge_where_the_user_configured_the_name(repo):
    repo.write(".gemini/settings.json", '{"context": {"fileName": ["AGENTS.md"]}}')
    init(repo, "gemini")
    assert not repo.exists("GEMINI.md")


@pytest.mark.parametrize(
    "config", ["read: 'STYLE.md' # mine\n", "read:\n  - STYLE.md\n", "read:\nmodel: x\n", "# none\n"]
)
def test_aiders_list_is_extended_and_restored(repo, config):
    repo.write(".aider.conf.yml", config)
    init(repo, "aider")
    expected = ["STYLE.md", "AGENTS.md"] if "STYLE" in config else ["AGENTS.md"]
    assert table(repo, ".aider.conf.yml")["read"] == expected
    repo.run("remove", "--all")
    assert repo.read(".aider.conf.yml") == config


def test_ignored_and_foreign_instructions_are_not_ours(repo):
    repo.write(".gitignore", "vendor/\n")
    for folder in ("vendor", ".agents/skills/x", "inner", "nested"):
        repo.write(f"{folder}/AGENTS.md", "Theirs.\n")
    repo.write("nested/.everyagent/config.toml", "")
    repo.git("init", "-q", "inner")
    init(repo, "gemini")
    assert files_containing(repo, "\n@AGENTS.md") == ["GEMINI.md", "api/GEMINI.md"]
