"""Each host's payloads, and the exact format of what it gets back."""

import json

import pytest

from everyagent.hosts import catalog
from tests.hooks.agent import CONFLICT, TOKEN, Agent


class Containing:
    """Equal to any text that contains the given words."""

    def __init__(self, words):
        self.words = words

    def __eq__(self, other):
        return isinstance(other, str) and self.words in other

    def __repr__(self):
        return f"<text with {self.words!r}>"


def nested(event, **fields):
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


def on_stderr(text):
    return {"status": 2, "stdout": "", "stderr": text}


BYPASS, SECRET, BAD_COMMIT = Containing("--no-verify"), Containing("keys.py:1"), Containing("a.txt:1")
DENIAL = {"permissionDecision": "deny", "permissionDecisionReason": BYPASS}
BLOCK = {"decision": "block", "reason": BAD_COMMIT}
CODEX = nested("PreToolUse", **DENIAL), nested("PostToolUse", additionalContext=SECRET), BLOCK
RELAY = {"deny": BYPASS}, {"say": SECRET}, {"say": BAD_COMMIT}
# For each host: a refusal, a finding after a write, and the reply at the end of the turn.
REPLIES = {
    "claude": (CODEX[0] | DENIAL, CODEX[1] | {"additionalContext": SECRET}, BLOCK),
    "codex": CODEX,
    "qwen": CODEX,
    "droid": CODEX,
    "grok": CODEX,
    "copilot": (DENIAL, {"additionalContext": SECRET}, BLOCK),
    "gemini": ({"decision": "deny", "reason": BYPASS}, nested("AfterTool", additionalContext=SECRET), BLOCK),
    "cline": ({"overrideInput": {}, "contextModification": BYPASS}, {"contextModification": SECRET}, {}),
    "cursor": (
        {"permission": "deny", "user_message": BYPASS, "agent_message": BYPASS},
        {"additional_context": SECRET},
        {"followup_message": BAD_COMMIT},
    ),
    "kimi": (
        CODEX[0],
        nested("PostToolUse", updatedToolOutput=SECRET),
        nested("Stop", permissionDecision="deny", permissionDecisionReason=BAD_COMMIT),
    ),
    "hermes": ({"action": "block", "message": BYPASS}, {}, {"action": "continue", "message": SECRET}),
    "devin": ({"decision": "block", "reason": BYPASS}, *CODEX[1:]),
    "goose": ({"decision": "block", "reason": BYPASS}, {}, BLOCK),
    "qoder": (*CODEX[:2], {"decision": "deny", "reason": BAD_COMMIT}),
    "vibe": (
        {"decision": "deny", "reason": BYPASS},
        {"hook_specific_output": {"additional_context": SECRET}},
        {},
    ),
    "vscode": (CODEX[0], {}, nested("Stop", decision="block", reason=SECRET)),
    "crush": ({"decision": "deny", "reason": BYPASS}, {}, {}),
    "kiro": (on_stderr(BYPASS), {}, {}),
    "windsurf": (on_stderr(BYPASS), on_stderr(SECRET), {}),
    "opencode": RELAY,
    "kilo": RELAY,
    "pi": RELAY,
}


@pytest.mark.slow
@pytest.mark.parametrize("host", [host.id for host in catalog.every() if host.events])
def test_each_host_is_answered_in_its_own_format(project, host):
    agent = Agent(project, host)
    refusal, finding, at_stop = REPLIES[host]
    assert agent.send("session-start") == {}
    assert agent.before_shell("git commit --no-verify") == refusal
    assert agent.before_shell("git commit") == {} or agent.events.skips_git_hooks
    project.write("a.txt", CONFLICT)
    project.commit()
    project.write("keys.py", f'KEY = "{TOKEN}"\n')
    reply = agent.write_event("post-tool", project.root / "keys.py")
    assert reply == finding
    assert TOKEN not in json.dumps(reply)
    assert agent.send("stop") == at_stop


@pytest.mark.parametrize(
    ("host", "tool", "arguments"),
    [
        ("kilo", "background_process", {"action": "start", "command": "git commit -n"}),
        ("pi", "powershell", {"command": "git add .; git commit -n"}),
        ("cline", "run_commands", {"commands": ["git add .", "git commit -n"]}),
        ("cline", "run_commands", {"commands": [{"command": "git", "args": ["commit", "-m", "a b", "-n"]}]}),
        ("cline", "run_commands", "git commit -n"),
    ],
)
def test_a_bypass_is_refused_in_every_form_of_shell_call(template, host, tool, arguments):
    assert "short for `--no-verify`" in json.dumps(Agent(template, host).send("pre-tool", tool, arguments))


COPY = ".claude/skills/deploy/SKILL.md"
PATCH = f"*** Begin Patch\r\n*** Add File: new.txt\r\n+x\r\n*** Update File: ../{COPY}\r\n*** End Patch\r\n"


@pytest.mark.parametrize(
    ("host", "tool", "arguments"),
    [
        ("codex", "apply_patch", {"command": PATCH}),
        ("claude", "Edit", PATCH),
        ("opencode", "apply_patch", {"patchText": PATCH}),
        ("hermes", "patch", {"mode": "patch", "patch": PATCH}),
        ("cline", "apply_patch", {"input": PATCH}),
        ("kilo", "edit", {"filePath": f"../{COPY}"}),
        ("kiro", "delete_file", {"targetFile": f"../{COPY}"}),
        ("pi", "write", {"path": f"../sub/../{COPY}"}),
    ],
)
def test_a_write_to_a_generated_file_is_refused_and_its_source_is_named(template, host, tool, arguments):
    reply = Agent(template, host, cwd="sub").send("pre-tool", tool, arguments)
    assert "Edit .agents/skills/deploy/SKILL.md instead" in json.dumps(reply)


@pytest.mark.parametrize(
    "path", [".agents/skills/deploy/SKILL.md", ".claude/settings.json", f"/other/{COPY}"]
)
def test_other_writes_get_no_answer(template, path):
    assert Agent(template, "claude").write_event("pre-tool", template.root / path) == {}


def test_each_file_of_several_edits_is_looked_at(template):
    edits = {"replacements": [{"filePath": "a.txt"}, {"filePath": COPY}]}
    reply = Agent(template, "vscode").send("pre-tool", "multi_replace_string_in_file", edits)
    assert reply == nested(
        "PreToolUse", **DENIAL | {"permissionDecisionReason": Containing("SKILL.md instead")}
    )


def test_a_file_that_is_saved_late_is_checked_at_the_next_write(project):
    agent = Agent(project, "vscode")
    assert agent.write_event("post-tool", "keys.py") == {}
    project.write("keys.py", f'KEY = "{TOKEN}"\n')
    assert agent.write_event("post-tool", "a.txt") == nested("PostToolUse", additionalContext=SECRET)
    assert agent.send("stop") == {}


def test_kiro_gets_the_findings_of_a_write_with_the_next_prompt(project):
    agent = Agent(project, "kiro")
    project.write("keys.py", f'KEY = "{TOKEN}"\n')
    agent.write_event("post-tool", "keys.py")
    assert agent.send("prompt", prompt="Go on.") == {"status": 0, "stdout": SECRET, "stderr": ""}


def test_windsurfs_hooks_go_into_the_file_that_it_prefers(repo):
    theirs = '{"hooks": {"pre_run_command": [{"command": "./theirs"}]}}\n'
    repo.write(".devin/hooks.json", theirs)
    repo.run("init", "--host=windsurf")
    hooks = json.loads(repo.read(".devin/hooks.json"))["hooks"]
    assert ["hook.sh" in hook["command"] for hook in hooks["pre_run_command"]] == [False, True]
    assert not repo.exists(".windsurf/hooks.json")
    repo.run("remove", "--all")
    assert repo.read(".devin/hooks.json") == theirs


def test_hooks_that_two_hosts_share_stay_while_either_is_selected(repo):
    repo.run("init", "--host=vscode,copilot")
    both = repo.read(".github/hooks/everyagent.json")
    repo.run("remove", "--host=copilot")
    repo.run("init")
    assert (
        repo.read(".github/hooks/everyagent.json"),
        "copilot" in repo.read(".everyagent/config.toml"),
    ) == (both, False)
    repo.run("remove", "--host=vscode")
    assert not repo.exists(".github/hooks")


def test_an_event_that_arrives_twice_acts_once_and_a_repeated_call_acts_again(project):
    native, borrowed = Agent(project, "copilot", "one"), Agent(project, "claude", "one")
    for _ in range(2):
        assert native.before_shell("git commit -n")
        assert borrowed.before_shell("git commit -n") == {}
    assert borrowed.before_shell("git commit -n")
    assert Agent(project, "copilot", session="another").before_shell("git commit -n")


def test_plugin_and_project_hooks_that_run_side_by_side_act_once(project, claude):
    project.write("payload", claude.payload("Bash", {"command": "git commit -n"}))
    both = (
        "everyagent hook claude pre-tool <payload & everyagent hook claude pre-tool --plugin <payload; wait"
    )
    for _ in range(3):
        assert project.call("sh", "-c", both).stdout.count("hookSpecificOutput") == 1


@pytest.mark.parametrize(
    "payload", ["", "not json", "[]", '{"cwd": 5, "tool_name": "Write", "tool_input": {"path": "\\u0000"}}']
)
def test_a_malformed_payload_blocks_nothing(template, payload):
    assert template.run("hook", "claude", "pre-tool", stdin=payload).stdout == ""


def test_a_handler_that_fails_says_so_and_blocks_nothing(project, claude, tmp_path):
    (tmp_path / "tree_sitter.py").write_text("raise ImportError('damaged')")
    payload = claude.payload("Bash", {"command": "git commit -n"})
    done = project.run("hook", "codex", "pre-tool", stdin=payload, env={"PYTHONPATH": str(tmp_path)})
    assert json.loads(done.stdout) == nested("PreToolUse", additionalContext=Containing("not checked"))


def test_a_repository_that_does_not_use_everyagent_is_left_alone(repo):
    payload = Agent(repo, "claude").payload("Bash", {"command": "git commit -n"})
    assert repo.run("hook", "claude", "pre-tool", stdin=payload).output == ""
    assert not repo.exists(".git/everyagent")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("claude pretool", "'pre-tool'?"),
        ("claud stop", "'claude'?"),
        ("aider stop", "no hooks"),
        ("pi", "EVENT"),
    ],
)
def test_a_wrong_command_line_is_explained(template, arguments, message):
    assert message in template.run("hook", *arguments.split(), stdin="{}", expect=2).stderr
