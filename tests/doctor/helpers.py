"""Setting a project up, and reading what `doctor` says of it."""

import json

import tomlkit

from everyagent.doctor import codex_hook_hash
from everyagent.doctor.context import Setup
from everyagent.doctor.hook_files import read_hooks
from everyagent.hosts import catalog

INSTRUCTIONS = "Use pnpm for every install in this repository. MARK-root\n"
SKILL = "---\nname: deploy\ndescription: {}\n---\nRun the deploy script.\n"


def set_up(repo, *hosts, files=None):
    write(repo, {"AGENTS.md": INSTRUCTIONS} | (files or {}))
    repo.run("init", "--without=docs", *(f"--host={host}" for host in hosts))
    return repo


def write(repo, files):
    """A path that starts with `~/` is in the scratch HOME. A table is written as JSON."""
    for path, content in files.items():
        path = repo.home / path[2:] if path.startswith("~/") else path
        repo.write(path, content if isinstance(content, str | bytes) else json.dumps(content))


def amend(repo, path, **keys):
    write(repo, {path: json.loads(repo.read(path)) | keys})


def program(repo, name, script):
    """Creates a shell script in the scratch HOME, and returns variables that put it on the PATH."""
    repo.write(repo.home / "bin" / name, f"#!/bin/sh\n{script}\n", mode=0o755)
    return {"PATH": f"{repo.home}/bin:{repo.env['PATH']}"}


def accepted_codex_hooks(repo):
    """Returns what Codex records when the user accepts the project's hooks."""
    codex = catalog.find("codex")
    state = {
        codex_hook_hash.key_of(str(repo.root), codex, found): {
            "trusted_hash": codex_hook_hash.hash_of(codex, found)
        }
        for found in read_hooks(Setup(str(repo.root)), codex, codex.events.path)
    }
    return tomlkit.dumps({"hooks": {"state": state}})


def findings(repo, *options, **call):
    done = repo.run("doctor", "--json", *options, expect=None, **call)
    found = json.loads(done.stdout)["findings"]
    assert done.returncode == any(finding["level"] != "note" for finding in found)
    assert all(finding["remedy"] and finding["code"] for finding in found)
    return found


def assert_named(found, *expected):
    """Asserts that there is one finding for each of `expected`, which are `check: words`, and no other."""
    said = [f"{finding['check']}: {finding['problem']}" for finding in found]
    pairs = [wanted.split(": ", 1) for wanted in expected]
    fits = [[line.startswith(f"{check}: ") and words in line for check, words in pairs] for line in said]
    assert len(said) == len(expected), said
    assert all(map(any, fits)), said
    assert all(map(any, zip(*fits, strict=True))), said
