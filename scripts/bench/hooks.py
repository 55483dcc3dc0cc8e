"""Each hook as its host starts it, beside a bare start of Python."""

import json
from collections.abc import Iterator
from pathlib import Path
from uuid import uuid4

import toolbox
from bench.harness import Bench, Contender, Goal
from everyagent.hosts import catalog
from everyagent.hosts.schema.hooks import Events, Kind

# The shell in which each host runs its hooks.
HOSTS = {"claude": "sh", "codex": "bash", "gemini": "bash", "cursor": "sh", "cline": "bash"}
# The most that an unrelated shell call may cost, in bare starts of Python. These three hosts do not say which
# shell they will use, so their command goes through git.
GOAL, GOAL_THROUGH_GIT, THROUGH_GIT = 0.5, 1, ("codex", "gemini", "cursor")
# pi stands for the hosts that load a JavaScript shim, as they share the part that starts the launcher.
SHIM_CALLS = 100
SHIM_HOST = """
const [shim, calls] = process.argv.slice(1), handlers = {};
(await import(shim)).default({ on: (name, handler) => (handlers[name] = handler) });
const context = { cwd: process.cwd(), sessionManager: { getSessionId: () => "one" } };
const call = (command) => handlers.tool_call({ toolName: "bash", input: { command } }, context);
for (let n = 0; n < calls; n++) call("git status");
console.log(call("git commit -n"));
"""


def measure(bench: Bench) -> Iterator[Goal]:
    root = bench.repository("hooks", {"AGENTS.md": "# Notes\n", "a.txt": "a\n"})
    bench.call(root, bench.everyagent, "init", *(f"--host={host}" for host in (*HOSTS, "pi")))
    bench.call(root, "git", "add", "-A")
    bench.call(root, "git", "commit", "-qm", "Start")
    unrelated = [_shell(root, host, command) for host in HOSTS for command in ("npm test", "git status")]
    write = {"file_path": str(root / "a.txt"), "content": "a line of text\n" * 2000}
    others = [
        hook("session start", root, "claude", "session-start"),
        hook("prompt", root, "claude", "prompt", prompt="Fix the parser"),
        hook("before a 30 kB write", root, "claude", "pre-tool", tool_name="Write", tool_input=write),
        _shell(root, "claude", "git commit -m A"),
        _shell(root, "gemini", "git commit -m A", answer="hooksPath"),
        hook("turn end", root, "claude", "stop"),
    ]
    refusal = _shell(root, "claude", "git commit -n", answer="deny")
    baseline = bench.bare_python(root)
    bare, *figures = bench.compare("Hooks", baseline, *unrelated, *others, refusal, rounds=31)
    ratios = [figure.seconds / bare.seconds for figure in figures]
    for index, host in enumerate(HOSTS):
        slower = max(ratios[2 * index], ratios[2 * index + 1])  # Each host has two unrelated commands.
        goal = GOAL_THROUGH_GIT if host in THROUGH_GIT else GOAL
        yield Goal(f"{host}: unrelated shell call / bare start", slower, at_most=goal)
    yield Goal("slowest event with nothing to scan / bare start", max(ratios[len(unrelated) : -1]), at_most=4)
    bare, none, many = bench.compare("A shim in Node", baseline, _shim(root, 0), _shim(root, SHIM_CALLS))
    each = (many.seconds - none.seconds) / SHIM_CALLS
    yield Goal("shim: unrelated shell call / bare start", each / bare.seconds, at_most=GOAL)


def _shim(root: Path, calls: int) -> Contender:
    node, shim = toolbox.node_folder() / "node", (root / _events("pi").path).as_uri()
    argv = node, "--input-type=module", "-e", SHIM_HOST, shim, str(calls)
    return Contender(f"{calls} unrelated calls", argv, root, worked=lambda output: "block: true" in output)


def _shell(root: Path, host: str, command: str, answer: str = "") -> Contender:
    call = {"tool_name": _events(host).shell_tools[0], "tool_input": {"command": command}}
    return hook(f"{host}: {command}", root, host, "pre-tool", answer, **call)


def hook(name: str, root: Path, host: str, kind: Kind, answer: str = "", **fields: object) -> Contender:
    events = _events(host)
    if events.layout == "scripts":
        arguments = [str(root / events.path.format(name=events.names[kind]))]
    else:
        entry = json.loads((root / events.path).read_text())["hooks"][events.names[kind]][0]
        arguments = ["-c", entry.get("hooks", [entry])[0]["command"]]
    session = str(uuid4())
    payload = {"session_id": session, "transcript_path": f"{root}/{session}.jsonl", "cwd": str(root)}
    return Contender(
        name,
        [HOSTS[host], *arguments],
        root,
        stdin=json.dumps(payload | fields, separators=(",", ":")).encode(),
        env={"CLAUDE_PROJECT_DIR": str(root)},
        worked=lambda output: answer in output if answer else not output,
    )


def _events(host: str) -> Events:
    events = catalog.find(host).events
    assert events
    return events
