"""Measures how well `init` adopts other people's repositories.

python scripts/measure_adoption.py FOLDER_OF_CLONES [--host HOST]... [--verify]

Each repository is cloned again into a temporary folder, with a scratch HOME and an empty environment, so
the originals are only read. None of their code is run. With --verify, the installed real hosts are run too.
It exits 1 if a repository fails a step other than "no manual step".
"""

import argparse
import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import toolbox
from everyagent.hosts import catalog

HOSTS = ("claude", "codex", "copilot", "cursor", "gemini", "opencode")
# What counts as agent setup. It does not come from the descriptors, so that it can show what they miss.
AGENT_FILE = re.compile(
    r"(^|/)(\.(claude|cursor|codex|gemini|opencode|agents?|ruler|rulesync|windsurf|kiro|roo|junie|qwen)/"
    r"|\.github/(copilot-instructions\.md|(instructions|agents|prompts|skills|hooks|chatmodes)/)"
    r"|(AGENTS?|CLAUDE|GEMINI)\.md$|\.(cursor|windsurf|cline)rules)"
)
MAIN_FILES = (
    "AGENTS.md",
    "CLAUDE.md",
    ".claude/CLAUDE.md",
    "GEMINI.md",
    ".cursorrules",
    ".windsurfrules",
    ".github/copilot-instructions.md",
    ".ruler/AGENTS.md",
    ".rulesync/rules/overview.md",
)
# No host is on it, so `doctor` reports on the repository and not on what one person has yet to trust.
PATH = os.pathsep.join([str(Path(sys.executable).parent), os.defpath])
MANUAL_STEPS = ("conflict", "own-version", "no-main-instructions", "not-adopted")

Json = dict[str, Any]
Failures = dict[str, list[str]]  # by step that was tried: what went wrong


class Clone:
    def __init__(self, origin: Path, folder: Path) -> None:
        self.root, home = folder / "project", folder / "home"
        home.mkdir(parents=True)
        (home / ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
        self.env = {"HOME": str(home), "PATH": PATH, "LANG": "C.UTF-8", "GIT_CONFIG_NOSYSTEM": "1"}
        subprocess.run(
            ["git", "clone", "-qs", origin, self.root], env=self.env, check=True, capture_output=True
        )

    def call(self, *argv: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            argv, cwd=self.root, env=self.env, capture_output=True, text=True, errors="replace"
        )

    def errors(self, *argv: str) -> list[str]:
        done = self.call(*argv)
        return [(done.stdout + done.stderr).strip()[-600:]] if done.returncode else []

    def report(self, *arguments: str) -> Json:
        done = self.call("everyagent", *arguments, "--json")
        report: Json = json.loads(done.stdout) if done.stdout else {"error": done.stderr.strip()}
        return report

    def files(self) -> dict[str, str]:
        """Every file and link outside git's folder, with a hash of what it is."""
        found = {}
        for path in self.root.rglob("*"):
            name = path.relative_to(self.root).as_posix()
            if path.is_symlink():
                found[name] = os.readlink(path)
            elif path.is_file() and not name.startswith(".git/"):
                found[name] = f"{path.stat().st_mode} {hashlib.sha256(path.read_bytes()).hexdigest()}"
        return found


def measure(origin: Path, folder: Path, hosts: list[str], path_with_hosts: str) -> Failures:
    clone = Clone(origin, folder)
    before = clone.files()
    report = clone.report("init", *(f"--host={host}" for host in hosts))
    if "inventory" not in report:
        return {"init succeeds": [str(report)]}
    failures: Failures = {"init succeeds": [], "nothing is unnamed": list(_unnamed(clone, before, report))}
    has_instructions = any(
        (clone.root / name).is_file() and (clone.root / name).read_bytes().strip()
        for name in MAIN_FILES
        if name in before
    )
    if has_instructions:
        failures["main instructions reach every host"] = _without_main_instructions(report, hosts)
    problems = [one for one in clone.report("doctor")["findings"] if one["level"] != "note"]
    failures["doctor finds no problem"] = [f"{one['host']} {one['problem']}" for one in problems]
    steps = {f"{note['code']}: {note['names']}" for note in report["notes"] if note["code"] in MANUAL_STEPS}
    failures["no manual step"] = sorted(steps | {one["code"] for one in problems})
    failures["sync --check and the gate pass, also in a clone"] = _drift(clone, folder / "teammate")
    if path_with_hosts and has_instructions:
        clone.env["PATH"] = path_with_hosts
        failures |= _verify(clone)
    removal = clone.errors("everyagent", "remove", "--all")
    changed = {name for name, _ in before.items() ^ clone.files().items()}
    return failures | {"remove --all restores it": removal + sorted(changed)}


def _unnamed(clone: Clone, before: dict[str, str], report: Json) -> Iterator[str]:
    """The agent files that are neither in the inventory nor in the lockfile, and have text of their own."""
    inventory = report["inventory"]
    lock = json.loads((clone.root / ".everyagent/lock.json").read_text())
    named = {one["path"] for one in (*inventory["items"], *inventory["unknown"], *lock["entries"])}
    named |= {path for host in catalog.every() for path in host.config_files}  # Their keys are the pieces.
    named |= {name for note in report["notes"] for name in note["names"]}
    reals = {(clone.root / path).resolve() for path in named}
    for name in filter(AGENT_FILE.search, before):
        file = (clone.root / name).resolve()
        # A link in a skill's folder belongs to that skill, wherever it leads.
        folders = {*file.parents, *(clone.root / name).parents}
        is_named = name in named or reals & {file, *folders} or file.name.startswith((".git", ".keep", ".DS"))
        is_personal = ".local." in file.name
        if not (is_named or is_personal) and file.is_file() and not _only_points_to_agents_md(file):
            yield name


def _only_points_to_agents_md(file: Path) -> bool:
    lines = [
        line for line in file.read_text(errors="replace").splitlines() if line.strip() and line[0] != "#"
    ]
    return len(lines) < 8 and (not lines or bool(re.search(r"(AGENTS|CLAUDE)\.md", "".join(lines))))


def _without_main_instructions(report: Json, hosts: list[str]) -> list[str]:
    for item in report["inventory"]["items"]:
        if item["path"] == "AGENTS.md" and item["is_source"]:
            return [host for host in hosts if item["hosts"][host]["status"] == "not delivered"]
    return hosts


def _drift(clone: Clone, folder: Path) -> list[str]:
    errors = clone.errors("everyagent", "sync", "--check")
    clone.call("git", "add", "--all")
    errors += clone.errors("everyagent", "check")
    clone.call("git", "-c", f"core.hooksPath={os.devnull}", "commit", "-qnm", "Set up everyagent")
    return errors + Clone(clone.root, folder).errors("everyagent", "sync", "--check")


def _verify(clone: Clone) -> Failures:
    report = clone.report("verify")
    ran = [host for host in report.get("hosts", ()) if host["status"] in ("passed", "failed")]
    missing = [] if ran else [f"no host was run: {report}"]
    for host in ran:
        main = [one for one in host["arrivals"] if one["name"] == "AGENTS.md" and one.get("percent") == 100]
        if not main:
            missing.append(host["host"])
    failures = [f"{host['host']}: {failure['problem']}" for host in ran for failure in host["failures"]]
    return {"verify shows the main instructions": missing, "verify passes": failures}


def _path_with_hosts(hosts: list[str]) -> str:
    runs = [run for host in hosts if (run := catalog.find(host).run)]
    folders = [str(toolbox.install(run.package, run.program).parent) for run in runs]
    return os.pathsep.join([str(toolbox.node_folder()), *folders, PATH])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--host", action="append", dest="hosts")
    parser.add_argument("--verify", action="store_true")
    options = parser.parse_args()
    hosts = options.hosts or list(HOSTS)
    path_with_hosts = _path_with_hosts(hosts) if options.verify else ""
    origins = sorted(git.parent.resolve() for git in options.folder.glob("*/.git"))

    def one(origin: Path) -> Failures:
        with tempfile.TemporaryDirectory(prefix="everyagent-") as folder:
            failures = measure(origin, Path(folder).resolve(), hosts, path_with_hosts)
        lines = [f"\n  {step}: {line[:400]}" for step, found in failures.items() for line in found[:5]]
        print(origin.name + ("".join(lines) or ": fine"), flush=True)
        return failures

    with ThreadPoolExecutor(1 if options.verify else 2) as pool:
        results = list(pool.map(one, origins))
    print()
    for step in dict.fromkeys(step for failures in results for step in failures):
        tried = [failures[step] for failures in results if step in failures]
        print(f"{step}: {sum(not found for found in tried)} of {len(tried)}")
    return int(
        any(found for failures in results for step, found in failures.items() if step != "no manual step")
    )


if __name__ == "__main__":
    sys.exit(main())
