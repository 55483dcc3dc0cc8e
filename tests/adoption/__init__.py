"""Adopting the setups that teams really have."""

import json

SIX_HOSTS = "claude,codex,copilot,cursor,gemini,opencode"


def write(repo, files):
    """A text that starts with `-> ` makes a symlink. A dict is written as JSON."""
    for path, content in files.items():
        if isinstance(content, str) and content.startswith("-> "):
            (repo.root / path).parent.mkdir(parents=True, exist_ok=True)
            (repo.root / path).symlink_to(content.removeprefix("-> "))
        else:
            repo.write(path, json.dumps(content, indent=2) if isinstance(content, dict) else content)


def adopt(repo, files, *options, hosts=SIX_HOSTS):
    """Commits the files, runs `init`, and checks that `sync` has nothing to add. Returns init's report."""
    write(repo, files)
    repo.commit()
    repo.before = repo.snapshot()
    report = repo.report("init", f"--host={hosts}", *options)
    repo.run("sync", "--check")
    assert repo.report("sync")["changes"] == []
    return report


def assert_a_clone_is_in_sync(repo):
    repo.git("add", "-A")
    repo.git("commit", "-qm", "Set up everyagent")  # through the gate
    clone = repo.clone()
    clone.run("sync", "--check")
    return clone


def assert_removal_restores(repo):
    repo.run("remove", "--all")
    assert repo.snapshot() == repo.before


def states(repo, name):
    """By host: the inventory's status for the piece with this name or path, and its code if it has one."""
    items = repo.report("status", "--inventory")["items"]
    [item] = [item for item in items if name in (item["name"], item["path"])]
    return {
        host: f"{state['status']} {state.get('code', '')}".strip() for host, state in item["hosts"].items()
    }


def notes(report, code):
    return [note for note in report["notes"] if note["code"] == code]


def problems(repo):
    return [one for one in repo.report("doctor", expect=None)["findings"] if one["level"] != "note"]


def subagent(name, more="", body="Review the change with care."):
    return f"---\nname: {name}\ndescription: Reviews\n{more}---\n{body}\n"
