"""What the runner adds to each round of a loop, with a host that takes no time."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from bench.harness import Bench, Contender, Goal

FEW, MANY = 1, 11
FILES = 1000
# It edits a file and leaves a transcript, so each round has a commit to make and a brief to build.
HOST = """#!{python} -IS
import json, os, sys, time
name = str(time.time_ns())
with open("src/module_0.py", "a") as file:
    file.write(f"value = {{name[-6:]!r}}\\n")
folder = os.path.expanduser("~/.claude/projects/bench")
os.makedirs(folder, exist_ok=True)
messages = [("user", sys.argv[-1])] + [("assistant", [{{"type": "text", "text": "Working. " * 50}}])] * 50
now = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())
with open(f"{{folder}}/{{name}}.jsonl", "w") as file:
    for number, (role, content) in enumerate(messages):
        record = {{"type": role, "cwd": os.getcwd(), "timestamp": now}}
        record |= {{"uuid": str(number + 1), "parentUuid": str(number or "")}}
        print(json.dumps(record | {{"message": {{"role": role, "content": content}}}}), file=file)
open(os.path.expanduser("~/prompt"), "w").write(sys.argv[-1])
"""


def measure(bench: Bench) -> Iterator[Goal]:
    host = bench.folder / "hosts/claude"
    host.parent.mkdir()
    host.write_text(HOST.format(python=bench.python))
    host.chmod(0o755)
    root = bench.repository("loop", {f"src/module_{number}.py": "value = 0\n" for number in range(FILES)})
    bench.call(root, bench.everyagent, "init", "--host=claude")
    bench.call(root, "git", "add", "-A")
    bench.call(root, "git", "commit", "-qm", "Start", "--no-verify")
    loops = (_loop(bench, root, host, rounds) for rounds in (FEW, MANY))
    title = f"A loop in a repository of {FILES} files"
    few, many, alone = bench.compare(
        title, *loops, Contender("the host alone", [host, "Work"], root), rounds=5
    )
    own = (many.seconds - few.seconds) / (MANY - FEW) - alone.seconds
    yield Goal("ms of our own in a round", own * 1000, at_most=150)


def _loop(bench: Bench, root: Path, host: Path, rounds: int) -> Contender:
    def worked(output: str) -> bool:
        commits = [len(one["commits"]) for one in json.loads(output[output.index("{") :])["rounds"]]
        briefed = "Worked on in claude" in (bench.folder / "prompt").read_text()
        return commits == [1] * rounds and briefed == (rounds > 1)

    options = ["--until=false", "--host=claude", "--protect=src/module_1.py", f"--rounds={rounds}", "--json"]
    env = {"PATH": f"{host.parent}{os.pathsep}{bench.env['PATH']}"}
    argv = [str(bench.everyagent), "loop", "start", "Work", "--approve-all", *options]
    return Contender(f"{rounds} round(s)", argv, root, worked=worked, status=1, env=env)
