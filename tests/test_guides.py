"""Each guide's commands are run, and must print what the guide shows. `...` stands for any text."""

import doctest
import re
from pathlib import Path

import pytest

from tests.loops.project import FINISH, LoopProject, provide_bubblewrap
from tests.scratch import Repo
from tests.sessions.transcripts import Claude

ROOT = Path(__file__).parent.parent
SEPARATOR = "=== next command ==="
# Ids, hashes, dates and times differ from run to run.
VARYING = r"\b[0-9a-f]{8}-[0-9a-f-]{27}|\b[0-9a-f]{7,40}\b|\d{4}-\d\d-\d\d|[A-Z][a-z]{2} \d\d\b|\d+:\d\d"


def shop(folder):
    repo = Repo(folder / "shop", folder / "home")
    repo.git("init", "-q")
    repo.write("CLAUDE.md", "# Shop\n\nRun `make test` before you commit.\n")
    repo.write("Makefile", "test:\n\ttrue\n")
    skill = "---\nname: release\ndescription: Cut a release\n---\nTag the commit, then push the tag.\n"
    repo.write(".claude/skills/release/SKILL.md", skill)
    repo.write(
        ".mcp.json", '{"mcpServers": {"tracker": {"type": "http", "url": "https://example.com/mcp"}}}\n'
    )
    repo.commit(date="2020-01-01T00:00:00Z")  # A session would count a later commit as its work.
    return repo


def set_up_shop(folder):
    repo = shop(folder)
    repo.run("init", "--host=claude", "--host=codex")
    repo.commit()
    return repo


def fresh_clone(folder):
    return set_up_shop(folder).clone(name="my-shop")


def pull_request(folder):
    repo = fresh_clone(folder)
    repo.git("switch", "-qc", "topic")
    repo.write("CLAUDE.md", repo.read("CLAUDE.md") + "Use pnpm, not npm.\n")
    repo.write("cart.test.js", 'it.only("adds", () => {});\n')
    repo.commit()
    return repo


def task_cut_off(folder):
    repo = shop(folder)
    repo.write("parser.py", "def parse(text):\n    return text.splitlines()\n")
    session = Claude(repo).prompt("Make the CSV parser accept Windows line endings", gitBranch="main")
    session.call("Write", {"file_path": f"{repo.root}/parser.py", "content": repo.read("parser.py")})
    session.reply("The parser now splits on any line ending. Running the tests.")
    session.call("Bash", {"command": "make test"}, "Exit code 2\nFAILED test_quoted_newline", failed=True)
    return repo


def company(folder):
    policy, api = (Repo(folder / "acme" / name, folder / "home") for name in ("policy", "api"))
    policy.write("AGENTS.md", "Keep each pull request under 400 lines.\n")
    policy.write(".everyagent/config.toml", '[permissions]\ndeny = ["Bash(git push --force:*)"]\n')
    api.write("AGENTS.md", "Run the tests.\n")
    for repo in (policy, api):
        repo.git("init", "-q")
        repo.commit()
    return Repo(folder / "acme", folder / "home")


def unfinished_work(folder):
    project = LoopProject(folder / "shop", folder / "home").set_up()
    provide_bubblewrap(project)
    project.script_turns("echo 41 > answer", FINISH)
    return project


STARTS = {
    "README.md": shop,
    "docs/guides/setup.md": shop,
    "docs/guides/teammate.md": fresh_clone,
    "docs/guides/switch-agents.md": task_cut_off,
    "docs/guides/ci.md": pull_request,
    "docs/guides/company.md": company,
    "docs/guides/overnight.md": unfinished_work,
    "docs/guides/upgrade.md": set_up_shop,
}


def steps(page):
    """Returns each command in the page's `console` blocks, with the output that is shown for it."""
    blocks = re.findall(r"(?ms)^```console\n(.*?)^```$", (ROOT / page).read_text("utf-8"))
    return re.findall(r"(?m)^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks))


def outputs(page, folder):
    script = "".join(f"{command}\necho '{SEPARATOR}'\n" for command, _ in steps(page))
    printed = STARTS[page](folder).call("sh", "-c", f"exec 2>&1\n{script}").stdout
    return printed.split(f"{SEPARATOR}\n")[:-1]


@pytest.mark.parametrize(
    "page", ["README.md", *(f"docs/guides/{one.name}" for one in sorted(ROOT.glob("docs/guides/*.md")))]
)
def test_a_guide_shows_what_its_commands_print(page, tmp_path):
    assert steps(page)
    for (command, shown), printed in zip(steps(page), outputs(page, tmp_path), strict=True):
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        wanted, got = (re.sub(VARYING, "X", text) for text in (shown, printed))
        assert doctest.OutputChecker().check_output(wanted, got, flags), f"$ {command}\n{printed}"
