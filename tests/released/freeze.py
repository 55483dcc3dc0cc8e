"""Writes the fixtures with a released everyagent. Never run it over those of an earlier release.

Usage: python -m tests.released.freeze CHECKOUT_OF_THE_RELEASE OUTPUT_FOLDER

The checkout needs a `.venv` with the release installed in it.
"""

import base64
import json
import os
import re
import sys
import tempfile
import tomllib
import zlib
from pathlib import Path

from tests.released import digest
from tests.scratch import Repo

CONFIG = ".everyagent/config.toml"
PACK_URL = "https://example.invalid/kit.git"
ORIGINALS = {
    ".gitignore": "/.gemini/\n",
    "AGENTS.md": "# Library\n\nDates are UTC.\n",
    "CLAUDE.md": "Plan first.\n",
    "db/schema.sql": "SELECT 1;\n",
    ".cursor/rules/sql.mdc": "---\ndescription: SQL\nglobs: db/**\nalwaysApply: false\n---\nNo star.\n",
    ".mcp.json": '{\n    "mcpServers": { "catalog": { "command": "catalog-mcp" } }\n}\n',
    ".claude/settings.json": '{\n  "permissions": { "deny": ["Read(./.env)"] },\n'
    '  "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": "make lint" }] }] }\n}\n',
    ".claude/commands/renew.md": "---\ndescription: Renew a loan\n---\nRenew $ARGUMENTS.\n",
    ".codex/config.toml": '# Ours\n[mcp_servers.fines]\ncommand = "fines-mcp"\n',
    ".codex/skills/stock/SKILL.md": "---\nname: stock\ndescription: Count the stock\n---\nCount.\n",
    ".vscode/mcp.json": '{ "servers": { "db": { "type": "stdio", "command": "db-mcp" } } }\n',
}
PERSONAL_ORIGINALS = {
    ".claude/CLAUDE.md": "Call me Sam.\n",
    ".codex/config.toml": '# Mine\n[mcp_servers.notes]\ncommand = "notes-mcp"\n',
    ".kimi-code/config.toml": "# Mine\n",
}
TEAM_HOST = 'version = 1\nname = "Acme"\n\n[[skills]]\npath = ".acme/skills/{name}"\n'
OWN_HOOK = "#!/bin/sh\necho the team hook ran >&2\n"
# Ends the program when it is about to replace its fourth file after the journal.
KILLED_RUN = """
import os, sys
replaced = []
def watch(event, details):
    if event == "os.rename" and (replaced or details[1].endswith("journal")):
        replaced.append(details[1])
        if len(replaced) > 4:
            os._exit(9)
sys.addaudithook(watch)
from everyagent.__main__ import main
main()
"""


class Released(Repo):
    def run(self, *arguments, **options):
        return self.call("everyagent", *arguments, **options)

    def write_all(self, folder, files):
        for path, text in files.items():
            self.write(folder / path, text)

    def publish_pack(self, version):
        kit = Repo(self.root.parent / "kit", self.root.parent / "kit-home")
        kit.git("init", "-q")
        kit.write("review/SKILL.md", f"---\nname: review\ndescription: Review\n---\n{version}\n")
        kit.commit()
        self.env |= {
            "GIT_CONFIG_COUNT": "1",
            "GIT_CONFIG_KEY_0": f"url.{kit.root}.insteadOf",
            "GIT_CONFIG_VALUE_0": PACK_URL,
        }


def project(repo):
    repo.write_all(repo.root, ORIGINALS)
    repo.commit()
    repo.write(".everyagent/hosts/acme.toml", TEAM_HOST)
    repo.run("init", "--host=claude,codex,gemini,opencode,cursor,acme")
    repo.publish_pack("v1")
    repo.run("pack", "add", PACK_URL, "--project")
    repo.commit()


def memory(repo):
    repo.write("db/schema.sql", "SELECT 1;\n")
    repo.run("init", "--host=claude", "--only=docs,handoff")
    body = "## Context\n\nWe need a database.\n\n## Decision\n\nUse {}."
    repo.run("docs", "new", "decision", "Use MySQL", "--body", body.format("MySQL"))
    options = "--path=db/**", "--supersedes=use-mysql", "--body", body.format("Postgres")
    repo.run("docs", "new", "decision", "Use Postgres", *options)
    repo.commit()
    repo.write("draft.txt", "Half done.\n")
    repo.run("checkpoint", "-m", "The flaky test is not ours.")
    repo.run("checkpoint", "-m", "Ask Sam about the index.")


def personal(repo):
    repo.write_all(repo.home, PERSONAL_ORIGINALS)
    repo.run("init", "--global")
    repo.write(repo.home / ".config/everyagent/.everyagent/rules/tone.md", "Be brief.\n")
    repo.run("sync", "--global")


def packs(repo):
    repo.write_all(repo.home, PERSONAL_ORIGINALS)
    repo.publish_pack("v1")
    repo.run("pack", "add", PACK_URL)
    repo.publish_pack("v2")
    repo.run("pack", "update")


def plugins(repo):
    repo.write_all(repo.home, PERSONAL_ORIGINALS)
    repo.run("plugin", "install", "--host=kimi,opencode")


def loop(repo):
    repo.write(CONFIG, 'hosts = ["claude"]\n')
    repo.commit()
    repo.write(repo.home / "bin/claude", "#!/bin/sh\necho 'usage limit reached'\nexit 1\n", 0o755)
    repo.write(repo.home / "bin/codex", "#!/bin/sh\necho step >> steps\n", 0o755)
    repo.env["PATH"] = f"{repo.home / 'bin'}{os.pathsep}{repo.env['PATH']}"
    options = "--name=work", "--until", "touch checked; test $(wc -l < steps) = 3", "--rounds=3"
    repo.run("loop", "start", "Take three steps", *options, "--host=claude,codex", expect=1)


def git_hooks(repo):
    repo.write(".git/hooks/pre-commit", OWN_HOOK, 0o755)
    _set_up_gate(repo)


def relayed_git_hooks(repo):
    repo.write(".githooks/pre-commit", OWN_HOOK, 0o755)
    repo.git("config", "core.hooksPath", ".githooks")
    _set_up_gate(repo)


def _set_up_gate(repo):
    repo.write(
        CONFIG,
        'hosts = ["aider"]\n\n[gate.commands.lint]\nrun = "echo the lint command ran >&2; ! test -e bad"\n',
    )
    repo.run("sync")
    repo.commit()


def journal(repo):
    repo.write_all(repo.root, ORIGINALS)
    repo.commit()
    repo.call("python", "-c", KILLED_RUN, "init", "--host=claude,codex", "--without=gate", expect=9)


SCENARIOS = [project, memory, personal, packs, plugins, loop, git_hooks, relayed_git_hooks, journal]
NOT_KEPT = re.compile(
    r"kit|home/(\.cache|\.gitconfig)|.*\.sample$|.*/(index|ORIG_HEAD|COMMIT_EDITMSG)$"
    r"|project/\.git/(objects|refs|info|description|(worktrees/\w+/)?logs)"
)


def freeze(scenario, release, folder):
    repo = Released(folder / "project", folder / "home")
    repo.env["PATH"] = f"{release / '.venv/bin'}{os.pathsep}{os.defpath}"
    repo.git("init", "-q")
    scenario(repo)

    paths = {
        str(folder): "@FOLDER@",
        str(next(release.glob(".venv/lib/*/site-packages"))): "@LIBRARIES@",
        str(release / "packages/core/src"): "@SOURCE@",
    }
    for python in sorted(release.glob(".venv/bin/python*"), reverse=True):
        paths[str(python)] = "@PYTHON@"
    files = dict(_read_files(folder))
    everything = json.dumps(files)
    digests = {}
    for text in _hashed_texts(folder, files):
        if any(path in text for path in paths) and digest(text) in everything:
            digests[paths.setdefault(digest(text), f"@DIGEST-{len(digests)}@")] = text

    history = repo.git("fast-export", "--all").splitlines(keepends=True)
    text = json.dumps({"digests": digests, "history": history, "files": files}, indent=1)
    for value, placeholder in paths.items():
        text = text.replace(value, placeholder)
    # A brief carries only recent notes, so their time is the time of the test.
    text = re.sub(r'(?<=time\\": )\d{10}', "@NOW@", text)
    assert str(release) not in text
    return text + "\n"


def _read_files(folder):
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if NOT_KEPT.match(name):
            continue
        if path.is_symlink():
            yield name, {"link": os.readlink(path)}
        elif path.is_file():
            data, mode = path.read_bytes(), f"{path.stat().st_mode & 0o777:o}"
            try:
                yield name, {"mode": mode, "lines": data.decode().splitlines(keepends=True)}
            except UnicodeDecodeError:
                assert bytes(folder) not in data, name
                yield name, {"mode": mode, "zlib": base64.b64encode(zlib.compress(data)).decode()}


def _hashed_texts(folder, files):
    """The texts whose digest everyagent may have stored: a folder's path, a file, or a hook in a list."""
    yield str(folder / "home/.config/everyagent")
    for name, file in files.items():
        text = "".join(file.get("lines", ()))
        yield text
        if name.endswith(".kimi-code/config.toml"):
            for hook in tomllib.loads(text).get("hooks", ()):
                yield json.dumps(hook, sort_keys=True, separators=(",", ":"))


if __name__ == "__main__":
    release, output = map(Path, sys.argv[1:])
    output.mkdir(exist_ok=True)
    for scenario in SCENARIOS:
        with tempfile.TemporaryDirectory() as scratch:
            (output / f"{scenario.__name__}.json").write_text(freeze(scenario, release, Path(scratch)))
