"""`verify` beside the time that the hosts themselves take in the same run."""

import json
import os
import statistics
from collections.abc import Iterator
from pathlib import Path

import platformdirs

import toolbox
from bench.harness import Bench, Contender, Goal
from everyagent.hosts import catalog

HOSTS = ("claude", "codex", "copilot", "gemini", "opencode")
CONFIG = f"hosts = {json.dumps(HOSTS)}\n" + "".join(f'[mcp.server{n}]\ncommand = "true"\n' for n in range(3))


def measure(bench: Bench) -> Iterator[Goal]:
    files = {"AGENTS.md": "".join(f"Rule {n} holds in all of the code.\n" for n in range(200))}
    files |= {f"src/part{n // 100}/file{n}.py": "pass\n" for n in range(5000)}
    for name in (f"skill-{n}" for n in range(20)):
        files[f".agents/skills/{name}/SKILL.md"] = (
            f"---\nname: {name}\ndescription: Does {name}.\n---\nDo it.\n"
        )
    root = bench.repository("verify", files | {".everyagent/config.toml": CONFIG})
    bench.call(root, bench.everyagent, "sync")
    runs = [run for host in HOSTS if (run := catalog.find(host).run)]
    folders = [toolbox.node_folder(), *(toolbox.install(run.package, run.program).parent for run in runs)]
    path = os.pathsep.join([bench.env["PATH"], *map(str, reversed(folders))])
    env = {"PATH": f"{folders[0]}{os.pathsep}{path}", "XDG_CACHE_HOME": platformdirs.user_cache_dir()}
    for hosts in (HOSTS, ("gemini",), ("claude",)):
        label = f"verify / the hosts' own time, {', '.join(hosts)}"
        yield Goal(label, _ratio(bench, root, hosts, env), at_most=1.5)


def _ratio(bench: Bench, root: Path, hosts: tuple[str, ...], env: dict[str, str]) -> float:
    own: list[float] = []

    def passed(output: str) -> bool:
        report = json.loads(output[output.index("{") :])
        own.append(sum(host["seconds"] for host in report["hosts"]))
        return bool(report["passed"])

    argv: list[str | Path] = [bench.everyagent, "verify", "--json", f"--host={','.join(hosts)}"]
    contender = Contender("verify", argv, root, worked=passed, env=env)
    [whole] = bench.compare(", ".join(hosts), contender, rounds=3, limit=300)
    theirs = statistics.median(own[1:])  # the first run is the warm-up
    print(f"  {'the hosts, added up':<24}{theirs * 1000:9.1f} ms")
    return whole.seconds / theirs
