"""A kill, a full disk or a refused permission at each write: each file is old or new; a rerun converges."""

import errno
import os
import pkgutil
import shutil
import sys
import traceback
from importlib import import_module
from itertools import count

import everyagent
from everyagent.documents.parsing import revision
from everyagent.hosts import catalog
from tests import company, lived_in
from tests.scratch import Repo, snapshot
from tests.stress import run_here
from tests.sync import replace, skill

FAULTS = {"kill": None, "full": errno.ENOSPC, "denied": errno.EACCES}
CHANGES = {"os.rename", "os.remove", "os.mkdir", "os.rmdir", "os.symlink", "os.chmod", "ctypes.dlopen"}
INIT = ("init", "--host", "claude,codex,gemini,opencode")
KILLED, UNHARMED, CRASHED = 9, 10, 11


def initialised(repo):
    lived_in.build(repo).run(*INIT)


def edited(repo):
    initialised(repo)
    replace(repo, ".agents/skills/export/SKILL.md", "Run", "Start")
    replace(repo, ".everyagent/config.toml", "fines-mcp", "fees-mcp")
    (repo.root / ".everyagent/commands/renew.md").unlink()


def lived_in_home(repo):
    repo.write(repo.home / ".claude/CLAUDE.md", "Mine.\n")
    repo.write(repo.home / ".codex/config.toml", '[mcp_servers.a]\ncommand = "a"\n')
    repo.write(repo.home / ".kimi-code/config.toml", "# mine\n")
    for name in "ab":
        repo.write(f"../kit/{name}/SKILL.md", skill(name, "old"))
        repo.write(f"../kit/{name}/notes.md", "old")


def outdated_pack(repo):
    lived_in_home(repo)
    repo.run("pack", "add", "../kit")
    for name in "ab":
        repo.write(f"../kit/{name}/SKILL.md", skill(name, "new"))
        repo.write(f"../kit/{name}/notes.md", "new")


def outdated_policy(repo):
    policy = company.publish_policy(repo.root.parent)
    company.extend(repo, "../policy")
    company.change_policy(policy)


DOCUMENT = b"---\ntype: note\ntitle: Plan\nstatus: accepted\n---\nOld.\n"


def documented(repo):
    repo.write(".everyagent/docs/plan.md", DOCUMENT)
    repo.run("init", "--host=codex", "--only=docs")


SCENARIOS = {
    "docs-update": (
        documented,
        ("docs", "update", "plan", "--revision", revision(DOCUMENT), "--body", "New."),
    ),
    "init": (lived_in.build, INIT),
    "sync": (edited, ("sync",)),
    "remove": (initialised, ("remove", "--all")),
    "init-global": (lived_in_home, ("init", "--global")),
    "plugin": (lived_in_home, ("plugin", "install", "--host", "kimi,opencode")),
    "pack-add": (lived_in_home, ("pack", "add", "../kit")),
    "pack-update": (outdated_pack, ("pack", "update")),
    "extends-update": (outdated_policy, ("pack", "update", "--project")),
}


def visible(repo):
    """What users and hosts see: each file, and each skill as a whole, through its link."""
    files = {f"./{path}": file for path, file in repo.snapshot().items()}
    files |= {f"./.git/hooks/{path}": file for path, file in snapshot(repo.root / ".git/hooks").items()}
    files |= {f"~/{path}": file for path, file in snapshot(repo.home).items() if "/skills/" not in path}
    files |= {str(folder): snapshot(folder.resolve()) for folder in repo.home.glob(".*/skills/*")}
    return {
        path: file
        for path, file in files.items()
        if not path.startswith(("~/.local", "~/.cache")) and "draft" not in path
    }


def in_child(repo, arguments, fault=None, at=0):
    """The command's exit status, with the fault at its `at`-th write; UNHARMED if it made fewer."""
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    writes = count(1)

    def inject(event, details):
        is_write = event in CHANGES or (
            event == "open" and isinstance(details[0], str) and details[2] & (os.O_WRONLY | os.O_RDWR)
        )
        if is_write and "__pycache__" not in str(details[0]) and next(writes) == at:
            if FAULTS[fault] is None:
                os._exit(KILLED)
            raise OSError(FAULTS[fault], os.strerror(FAULTS[fault]), details[0])

    try:
        sys.addaudithook(inject)
        status, output = run_here(repo, *arguments)
        if status and not fault:
            print(output, flush=True)
        os._exit(UNHARMED if fault and next(writes) <= at else status)
    except BaseException:
        traceback.print_exc()
        os._exit(CRASHED)


def preload():
    """What each child would otherwise load for itself."""
    catalog.every()
    for module in pkgutil.walk_packages(everyagent.__path__, "everyagent."):
        if not module.name.startswith("everyagent.mcp_server"):
            import_module(module.name)
    for name in ("rich.console", "rich.table", "tomlkit", "ctypes"):
        import_module(name)


def run(scenario, folder, stride=1):
    """Returns how many faults it injected."""
    prepare, arguments = SCENARIOS[scenario]
    preload()
    live, template = folder / "live", folder / "template"
    repo = Repo(live / "project", live / "home")
    repo.env["XDG_CACHE_HOME"] = str(folder / "cache")
    repo.git("init", "-q")
    prepare(repo)
    shutil.copytree(live, template, symlinks=True)
    old = visible(repo)
    assert in_child(repo, arguments) == 0
    new, injected = visible(repo), 0
    for offset, fault in enumerate(FAULTS):
        for at in count(1 + offset * (stride // 3), stride):
            shutil.rmtree(live)
            shutil.copytree(template, live, symlinks=True)
            if (status := in_child(repo, arguments, fault, at)) == UNHARMED:
                break
            injected, where, now = injected + 1, f"{scenario}: {fault} at write {at}", visible(repo)
            assert status in (0, 2, KILLED), where
            mixed = [path for path in now | old if now.get(path) not in (old.get(path), new.get(path))]
            # A plugin's record says "unfinished" in between, which is how the next run knows.
            assert all(path.endswith("everyagent-plugin.json") for path in mixed), f"{where}: {mixed}"
            if now != new or scenario not in ("remove", "docs-update"):  # these two have nothing left to do
                assert in_child(repo, arguments) == 0, where
            assert visible(repo) == new, where
            assert not [path for path in repo.snapshot() if "draft" in path], where
    return injected
