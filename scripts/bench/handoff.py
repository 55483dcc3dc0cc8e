"""A checkpoint and a brief, with one transcript of 200 MB among 2,000 sessions."""

import json
import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

from bench.harness import Bench, Contender, Goal

SESSIONS, SIZE, USUAL_SIZE = 2000, 200 * 10**6, 2 * 10**6
GOAL, CORRECTION = "Write the lexer", "Use tabs in the middle"
TOKEN = "glpat-" + "Hn5cV3kPw8XsD2gLq7Tb"


def measure(bench: Bench) -> Iterator[Goal]:
    root = bench.repository("handoff", {f"src/file{number}.py": "x = 1\n" for number in range(200)})
    bench.call(root, bench.everyagent, "init", "--host=claude")
    bench.call(root, "git", "add", "-A")
    bench.call(root, "git", "commit", "-qm", "Start")
    (root / "src/file0.py").write_text("x = 2\n")
    store = bench.folder / "store"
    large = _transcript(store, root, SIZE)
    # All the others are newer, so each has to be looked into.
    small = [_transcript(store, Path(f"/other/{number % 50}"), 20_000) for number in range(SESSIONS - 1)]

    baseline = bench.bare_python(root)
    hooks = _stop("20 kB transcript", root, small[0]), _stop("200 MB transcript", root, large)
    bare, *figures = bench.compare("A checkpoint, as the turn-end hook", baseline, *hooks, rounds=21)
    yield Goal(
        "slower checkpoint / bare start", max(one.seconds for one in figures) / bare.seconds, at_most=5
    )

    usual = _transcript(store, root, USUAL_SIZE)
    for title, transcript, has_grown in (
        (f"{USUAL_SIZE // 10**6} MB, which it must read", usual, True),
        ("200 MB, which it must read", large, True),
        ("200 MB, which an earlier start has read", large, False),
    ):
        transcript.touch()
        start = replace(
            _hook("session start", "SessionStart", root, store / "projects/new/new.jsonl", _tells_goal),
            before=transcript.touch if has_grown else lambda: None,
        )
        bare, told = bench.compare(
            f"Telling a new session of unfinished work in {title}", baseline, start, rounds=15
        )
        yield Goal("session start / bare start", told.seconds / bare.seconds, at_most=5)
    usual.unlink()

    for title, ending in (("no secret", ""), ("a token to redact", f" with {TOKEN}")):
        with open(large, "a") as file:
            file.write(_line(root, SIZE + len(ending), "user", f"Log in{ending}"))
        os.utime(large, (0, small[0].stat().st_mtime - 1))
        handoff = Contender(
            "handoff",
            [bench.everyagent, "handoff"],
            root,
            worked=lambda output: GOAL in output and CORRECTION in output and TOKEN not in output,
            env={"CLAUDE_CONFIG_DIR": str(store)},
        )
        (brief,) = bench.compare(f"The brief of 200 MB among {SESSIONS} sessions, {title}", handoff, rounds=7)
        yield Goal("seconds", brief.seconds, at_most=0.5)
        yield Goal("peak memory in MB", brief.megabytes, at_most=80)


def _tells_goal(output: str) -> bool:
    return GOAL in output


def _transcript(store: Path, cwd: Path, size: int) -> Path:
    """In Claude Code's format: tool calls with 6 kB of output, and a prompt after every hundredth."""
    path = store / "projects" / cwd.name / f"{uuid4()}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    output = 'def parse(text):\n    return "one line of a source file"\n' * 100
    with open(path, "w") as file:
        file.write(_line(cwd, 0, "user", GOAL))
        number = 0
        while file.tell() < size:
            call = {
                "type": "tool_use",
                "id": str(number),
                "name": "Bash",
                "input": {"command": f"cat {number}"},
            }
            result = {"tool_use_id": str(number), "type": "tool_result", "content": output}
            file.write(_line(cwd, number + 1, "assistant", [call]) + _line(cwd, number + 2, "user", [result]))
            number += 2
            if number % 201 == 200:
                number += 1
                file.write(_line(cwd, number, "user", CORRECTION if number == 201 * 100 else "continue"))
    return path


def _line(cwd: Path, number: int, role: str, content: object) -> str:
    record = {"parentUuid": f"{number - 1:036}", "isSidechain": False, "promptId": f"{0:036}", "type": role}
    record |= {"message": {"role": role, "content": content}, "uuid": f"{number:036}", "cwd": str(cwd)}
    return json.dumps(record | {"timestamp": "2027-01-01T00:00:00Z"}, separators=(",", ":")) + "\n"


def _stop(name: str, root: Path, transcript: Path) -> Contender:
    kept = root / ".git/everyagent/handoff/checkpoints"
    return _hook(name, "Stop", root, transcript, lambda _: transcript.stem in max(kept.iterdir()).read_text())


def _hook(name: str, event: str, root: Path, transcript: Path, worked: Callable[[str], bool]) -> Contender:
    command = json.loads((root / ".claude/settings.json").read_text())["hooks"][event][0]["hooks"][0][
        "command"
    ]
    payload = {"session_id": transcript.stem, "transcript_path": str(transcript), "cwd": str(root)}
    return Contender(
        name,
        ["sh", "-c", command],
        root,
        stdin=json.dumps(payload).encode(),
        env={"CLAUDE_PROJECT_DIR": str(root), "CLAUDE_CONFIG_DIR": str(transcript.parents[2])},
        worked=worked,
    )
