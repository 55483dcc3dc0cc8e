import json
import zipfile

import pytest

from tests.scratch import snapshot
from tests.sync import skill

pytestmark = pytest.mark.slow

CONFIG = ".everyagent/config.toml"


def test_a_project_is_set_up_and_restored(windows):
    windows.write("AGENTS.md", "Be brief.\r\n")
    windows.write(".claude/commands/git/日本.md", "Translate → Japanese.\r\n")
    windows.write(".claude/skills/a/SKILL.md", skill("a").replace("\n", "\r\n"))
    windows.write(".mcp.json", '{\r\n  "mcpServers": {"db": {"command": "db"}}\r\n}\r\n')
    before = windows.snapshot()
    assert "Adopted commands: git/日本" in windows.run("init", "--all").stdout
    assert "Translate → Japanese." in windows.read(".gemini/commands/git/日本.toml")
    assert "\\\\" not in windows.read(".everyagent/lock.json")
    windows.run("sync", "--check", cwd=".claude")
    windows.run("remove", "--all")
    assert windows.snapshot() == before


def test_a_rename_that_changes_only_the_case(windows):
    windows.write(".agents/skills/Deploy/SKILL.md", skill("deploy"))
    windows.run("init", "--host=claude")
    (windows.root / ".agents/skills/Deploy").rename(windows.root / ".agents/skills/deploy")
    windows.run("sync")
    assert [path for path in windows.snapshot() if ".claude/skills" in path] == [
        ".claude/skills/deploy/SKILL.md"
    ]
    windows.run("sync", "--check")


def test_a_file_that_a_host_holds_open(windows):
    windows.run("init", "--host=claude", "--docs")
    held = "import threading; held = open('.mcp.json')"
    old = windows.read(".mcp.json")
    refused = windows.run("mcp", "add", "a", "--", "a", before=held, expect=2)
    assert ".mcp.json: It is read-only, or another program has it open" in refused.stderr
    assert windows.read(".mcp.json") == old
    windows.run("sync", before=f"{held}; threading.Timer(1.5, held.close).start()")
    assert json.loads(windows.read(".mcp.json"))["mcpServers"]["a"]["command"] == "a"


def test_documents_with_another_drive_and_another_alphabet(windows):
    windows.write("src/a.py", "")
    windows.run("init", "--host=claude")
    windows.run("docs", "new", "guide", "Стиль", "--path=src/**", "--body=Keep → short.")
    assert "Keep → short." in windows.run("docs", "search", "short").stdout
    assert "стиль" in windows.run("docs", "list", "--path=src\\a.py").stdout
    assert "No documents" in windows.run("docs", "list", "--path=Z:\\a.py").stdout


@pytest.mark.parametrize(
    ("tool", "path", "reason"),
    [
        ("Write", "pro jé\\.claude\\skills\\a\\SKILL.md", "is generated"),
        ("Write", "pro jé\\.everyagent\\docs\\a.md", "not written directly"),
        ("Read", "pro jé\\keys\\a.pem", "deny Read(keys/**)"),
        ("Read", "home\\.ssh\\id", "deny Read(~/.ssh/**)"),
    ],
)
def test_hooks_know_a_path_with_backslashes(windows, tool, path, reason):
    windows.write(".agents/skills/a/SKILL.md", skill("a"))
    windows.write(CONFIG, '[permissions]\ndeny = ["Read(keys/**)", "Read(~/.ssh/**)"]\n')
    windows.run("init", "--host=claude")
    call = {"tool_name": tool, "tool_input": {"file_path": f"{windows.top}\\{path}"}}
    assert reason in windows.run("hook", "claude", "pre-tool", stdin=json.dumps(call)).stdout


def test_a_persons_setup_and_a_pack_with_a_script(windows):
    (windows.home / ".codex").mkdir()
    with zipfile.ZipFile(windows.root / "kit.zip", "w") as kit:
        kit.writestr("a/SKILL.md", skill("a"))
        script = zipfile.ZipInfo("a/go.sh")
        script.external_attr = 0o100755 << 16
        kit.writestr(script, "exit 0\n")
    (windows.home / ".config/everyagent").mkdir(parents=True)
    (windows.home / ".config/everyagent/AGENTS.md").write_text("Be brief.\n")
    before = snapshot(windows.home)
    windows.run("init", "--global")
    no_scanner = "import sys; sys.modules['kingfisher_sdk'] = None"  # Wine cannot load it in any case.
    refused = windows.run("pack", "add", "kit.zip", before=no_scanner, expect=2)
    assert "not checked for secrets" in refused.output
    windows.run("pack", "add", "kit.zip", "--accept-findings")
    windows.run("pack", "verify")
    assert "Be brief." in (windows.home / ".codex/AGENTS.md").read_text()
    assert (windows.home / ".agents/skills/a/go.sh").read_text() == "exit 0\n"
    windows.run("pack", "remove", "kit")
    windows.run("remove", "--global")
    assert snapshot(windows.home) == before


def test_a_clones_own_programs_are_not_started(windows):
    windows.write(".git/HEAD", "")
    windows.write("git.exe", windows.python.read_bytes())
    windows.write("claude.cmd", "echo > ran\r\n")
    assert "git is not on the PATH" in windows.run("init", "--host=claude", expect=2).stderr
    assert (
        windows.program("from everyagent.support import programs; print(programs.find('claude'))").stdout
        == "None\n"
    )


def test_text_is_not_passed_to_a_batch_file(windows):
    for path in ("npm/codex.cmd", "npm/codex", "npm/lone.cmd", "Git/cmd/git.exe", "Git/bin/sh.exe"):
        windows.write(path, "")
    code = (
        "from everyagent.support import programs\n"
        "os.environ['PATH'] = os.path.abspath('npm') + ';' + os.path.abspath('Git/cmd')\n"
        "try: print(*map(os.path.relpath, programs.command(programs.find(sys.argv[1]), sys.argv[2:])))\n"
        "except Exception as error: print(error)"
    )
    assert windows.program(code, "codex", "plain").stdout == "npm\\codex.cmd plain\n"
    assert windows.program(code, "codex", "a&b").stdout == "Git\\bin\\sh.exe npm\\codex a&b\n"
    assert (
        "cannot be passed to it safely"
        in windows.program(code, "lone", "a&b", env={"PYTHONUTF8": "1"}).stdout
    )
