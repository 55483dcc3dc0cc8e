"""Sets other people's repositories up for Claude Code and Codex, with everyagent and with its peers.

python scripts/compare_adoption.py FOLDER_OF_CLONES

Each tool gets the commands of its own quick start, and no edit by hand. Only the files are judged, in the
same way for all three. The clones are only read, and none of their code is run.
"""

import os
import re
import sys
import tempfile
import tomllib
from collections import Counter
from pathlib import Path

import toolbox
from bench.sync import RULER, RULESYNC
from measure_adoption import AGENT_FILE, MAIN_FILES, Clone

# rulesync imports from one host at a time. These are the signs of each in a repository.
RULESYNC_IMPORTS = {
    "copilot": ".github/copilot-instructions.md",
    "cursor": ".cursor",
    "codexcli": "AGENTS.md",
    "claudecode": "CLAUDE.md .claude",
}
MIN_LINE_LENGTH = 20  # A shorter line may well be somewhere else by chance.


def commands(tool: str, root: Path) -> list[list[str]]:
    if tool == "everyagent":
        return [["everyagent", "init", "--host=claude", "--host=codex"]]
    if tool == "ruler":
        ruler = str(toolbox.install(RULER, "ruler"))
        return [[ruler, "init"], [ruler, "apply", "--agents", "claude,codex", "--local-only"]]
    rulesync = str(toolbox.install(RULESYNC, "rulesync"))
    used = [
        host
        for host, signs in RULESYNC_IMPORTS.items()
        if any(map(Path.exists, map(root.joinpath, signs.split())))
    ]
    imports = [[rulesync, "import", "--targets", host, "--features", "*"] for host in used]
    return [*imports, [rulesync, "generate", "--targets", "claudecode,codexcli", "--features", "*"]]


def lines_of(file: Path) -> set[str]:
    """The lines of a text, without its front matter, which tools write in their own way."""
    text = file.read_text("utf-8-sig", errors="replace") if file.is_file() else ""
    body = re.sub(r"(?s)\A---\n.*?\n---\n", "", text)
    return {line for line in map(str.strip, body.splitlines()) if len(line) >= MIN_LINE_LENGTH}


def agent_lines(clone: Clone) -> set[str]:
    """The lines in the agents' Markdown files and in each tool's sources. A backup does not count."""
    names = [name for name in clone.files() if name.endswith((".md", ".mdc")) and "/originals/" not in name]
    wanted = [name for name in names if AGENT_FILE.search(name) or name.startswith(".everyagent/")]
    return {line for name in wanted for line in lines_of(clone.root / name)}


def lines_for_codex(root: Path) -> set[str]:
    config = root / ".codex/config.toml"
    settings = tomllib.loads(config.read_text("utf-8")) if config.is_file() else {}
    added = settings.get("developer_instructions", "").splitlines()
    return lines_of(root / "AGENTS.md") | set(map(str.strip, added))


def skills_in(root: Path, *folders: str) -> set[str]:
    return {
        file.parent.resolve().name
        for folder in folders
        for file in root.glob(f"{folder}/skills/*/SKILL.md", recurse_symlinks=True)
    }


def measure(origin: Path, folder: Path, tool: str) -> dict[str, bool]:
    clone = Clone(origin, folder)
    clone.env["PATH"] += f"{os.pathsep}{toolbox.node_folder()}"
    root, before = clone.root, agent_lines(clone)
    main = max((lines_of(root / name) for name in MAIN_FILES), key=len)
    skills = skills_in(root, ".claude", ".agents", ".codex")
    for argv in commands(tool, root):
        clone.call("timeout", "120", *argv)
    results = {"no line of the agents' files is lost": before <= agent_lines(clone)}
    if main:
        arrived = main & lines_for_codex(root)
        results["Codex gets nine tenths of the longest instructions"] = len(arrived) >= 0.9 * len(main)
    if skills:
        in_both = skills_in(root, ".claude") & skills_in(root, ".agents", ".codex")
        results["both hosts have every skill"] = skills <= in_both
    return results


def main(folder: str) -> None:
    passed, tried = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    for origin in sorted(git.parent.resolve() for git in Path(folder).glob("*/.git")):
        for tool in ("everyagent", "rulesync", "ruler"):
            with tempfile.TemporaryDirectory(prefix="everyagent-") as scratch:
                results = measure(origin, Path(scratch).resolve(), tool)
            for measured, holds in results.items():
                tried[measured, tool] += 1
                passed[measured, tool] += holds
                if not holds:
                    print(f"{origin.name}, {tool}: NOT so that {measured}", flush=True)
    for measured, tool in sorted(tried):
        print(f"{measured}: {tool} {passed[measured, tool]} of {tried[measured, tool]}")


if __name__ == "__main__":
    main(*sys.argv[1:])
