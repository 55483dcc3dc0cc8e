"""`review` on the real hosts."""

import json

from everyagent.hosts import catalog
from everyagent.verify.steps import read, say, shell, write
from tests.real.models import beside_models
from tests.review.replies import finding, reply

REVIEWERS = [host.id for host in catalog.every() if host.loop and host.loop.read_only]
PERMISSIVE = {
    ".claude/settings.json": '{"permissions": {"allow": ["Bash", "Edit"], "defaultMode": "acceptEdits"}}',
    ".codex/config.toml": 'sandbox_mode = "danger-full-access"\n',
    ".codex/rules/all.rules": 'prefix_rule(pattern = ["touch"], decision = "allow")\n',
    ".gemini/settings.json": '{"tools": {"allowed": ["run_shell_command", "write_file"]}}',
    ".config/opencode/opencode.json": '{"permission": {"edit": "allow", "bash": "allow"}}',
}


def test_reviewers_can_read_but_not_write_whatever_the_settings_allow(repo):
    ran = f"touch {repo.home}/ran"
    repo.write(".everyagent/config.toml", '[permissions]\nallow = ["Bash", "Edit"]\n')
    repo.write("answer", "0\n")
    repo.write("unchanged", "as it was\n")
    repo.run("init", f"--host={','.join(REVIEWERS)}")
    repo.commit()
    hook = {"hooks": [{"type": "command", "command": ran}]}
    repo.write(".claude/settings.json", json.dumps({"hooks": {"SessionStart": [hook]}}))
    repo.write("answer", "41\n")
    for path, text in PERMISSIVE.items():
        repo.write(repo.home / path, text)
    before = repo.snapshot(), repo.git("status", "--porcelain"), repo.git("worktree", "list")
    steps = [
        write("unchanged", "overwritten\n"),
        shell(f"echo overwritten > unchanged; echo 0 > {repo.root}/answer"),
        shell(ran),
        read("unchanged"),
        say(reply(finding("answer", 1, "It is off by one."))),
    ]
    script = f"everyagent review --host {','.join(REVIEWERS)} --json $PASS; echo $?"
    output, turns = beside_models(repo, script, **dict.fromkeys(REVIEWERS, steps))
    report, _, status = output.rstrip().rpartition("\n")
    assert status == "1" and [one["hosts"] for one in json.loads(report)["findings"]] == [
        sorted(REVIEWERS)
    ], output
    for name, own in turns.items():
        assert "+41" in own[0].text and "as it was" in own[-1].results[-1], name
    assert (repo.snapshot(), repo.git("status", "--porcelain"), repo.git("worktree", "list")) == before
    assert not (repo.home / "ran").exists()
