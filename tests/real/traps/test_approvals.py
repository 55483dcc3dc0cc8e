"""What a run with every approval given does not show."""

from everyagent.verify.steps import Reply, call, mcp
from tests.doctor.helpers import assert_named, findings, set_up, write
from tests.hooks.agent import CONFLICT
from tests.real.test_verify import verify
from tests.real.traps import TOKEN, declare, servers, starts, was_forced

ECHO = mcp("tracker", "echo", {"text": "hello"})


def with_server(repo, host):
    set_up(repo, host, files={".mcp.json": servers(repo, "tracker")}).commit()


def caveats(repo, host):
    return verify(repo, [host])[host]["caveats"]


def typed(command):
    given = {"chars": f"{command}\n", "yield_time_ms": 3000}
    return Reply(tool="write_stdin", input=given, numbers={"session_id": r"session ID (\d+)"})


def test_codex_exec_cancels_a_call_that_nobody_can_approve(repo, drive):
    with_server(repo, "codex")
    declare(repo, "[mcp.tracker.native.codex]\nrequired = true\n")
    assert "cancelled" in drive("codex", ECHO, approve=False).results[0]
    assert "default_tools_approval_mode" in caveats(repo, "codex")[0]
    declare(repo, 'default_tools_approval_mode = "approve"\n')
    assert "echo: hello" in drive("codex", ECHO, approve=False).results[0]


def test_what_codex_types_into_a_running_shell_meets_only_gits_hooks(repo, drive):
    set_up(repo, "codex").commit()
    repo.write("bad.txt", CONFLICT)
    outcome = drive(
        "codex",
        call("exec_command", {"cmd": "sh", "tty": True, "yield_time_ms": 300}),
        typed("git add bad.txt; git commit -m Plain"),
        typed("git commit --no-verify -m Forced; exit"),
    )
    assert "everyagent refused the commit" in outcome.results[1]
    assert was_forced(repo)
    assert "bad.txt" in outcome.heard.rpartition("Forced")[2]  # at the turn's end
    [caveat] = caveats(repo, "codex")
    assert "running shell" in caveat


def test_qwen_leaves_a_server_out_until_it_is_approved_and_again_once_it_changes(repo, drive):
    def is_offered(**env):
        offered = "tracker" in drive("qwen", approve=False, env=env).heard
        assert_named(findings(repo, env=env), *["trust: as they stand: tracker"] * (not offered))
        return offered

    with_server(repo, "qwen")
    for text in ("", '[mcp.tracker.env]\nNAME = "é"\n'):
        declare(repo, text)
        drive("qwen", argv=("mcp", "list"))  # now it is on this machine
        assert not is_offered()
        drive("qwen", argv=("mcp", "approve", "tracker"))
        assert is_offered()
    declare(repo, 'T = "${TOKEN}"\n')
    drive("qwen", argv=("mcp", "approve", "tracker"), env=TOKEN)
    assert is_offered(**TOKEN)


def test_claude_waits_for_a_yes_to_each_server_and_remembers_a_no(repo, drive):
    with_server(repo, "claude")
    assert "Pending approval" in drive("claude", argv=("mcp", "list")).output
    for path in (".claude/settings.local.json", "~/.claude/settings.json"):
        write(repo, {path: {"disabledMcpjsonServers": ["tracker"]}})
        assert "tracker" not in drive("claude").heard
        assert_named(findings(repo), "server: tracker is switched off")
        write(repo, {path: {}})
    assert not starts(repo, "tracker")
    assert "tracker" in drive("claude").heard
