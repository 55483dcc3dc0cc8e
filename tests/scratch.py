"""A scratch repository with a scratch HOME and an empty environment."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

PROGRAMS = Path(sys.executable).parent


class Repo:
    def __init__(self, root, home):
        self.root, self.home = Path(root), Path(home)
        self.root.mkdir(parents=True, exist_ok=True)
        self.home.mkdir(parents=True, exist_ok=True)
        (self.home / ".gitconfig").write_text(
            "[user]\nname = Test\nemail = test@example.invalid\n[init]\ndefaultBranch = main\n"
        )
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{PROGRAMS}{os.pathsep}{os.defpath}",
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
        }

    def call(self, *argv, expect=0, cwd=".", env=None, stdin=""):
        """Runs a program; `expect=None` accepts any exit status. `.output` is stdout and stderr."""
        done = subprocess.run(
            [str(word) for word in argv],
            cwd=self.root / cwd,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            text=True,
            timeout=300,
        )
        done.output = done.stdout + done.stderr
        assert not re.search(r"Traceback \(most recent|a bug in everyagent \(", done.output), done.output
        assert expect in (None, done.returncode), f"{argv} exited {done.returncode}:\n{done.output}"
        return done

    def run(self, *arguments, **options):
        return self.call(PROGRAMS / "everyagent", *arguments, **options)

    def report(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def git(self, *arguments, **options):
        return self.call("git", *arguments, **options).stdout

    def commit(self, message="Save", date=None):
        """Commits everything, with no hook involved."""
        self.git("add", "-A")
        env = {"GIT_COMMITTER_DATE": date} if date else {}
        self.git(
            "-c", f"core.hooksPath={os.devnull}", "commit", "-qn", "--allow-empty", "-m", message, env=env
        )

    def clone(self, *options, name="clone"):
        target = self.root.parent / name
        self.git("clone", "-q", *options, ".", target)
        return Repo(target, self.root.parent / f"{name}-home")

    def write(self, path, content, mode=None):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        if mode:
            file.chmod(mode)

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def exists(self, path):
        return os.path.lexists(self.root / path)

    def snapshot(self):
        return snapshot(self.root)


def snapshot(root):
    """Every file outside `.git`: its bytes and mode, or where it links to."""
    found = {}
    for path in root.rglob("*"):
        name = path.relative_to(root).as_posix()
        if name.split("/")[0] == ".git":
            continue
        if path.is_symlink():
            found[name] = os.readlink(path)
        elif path.is_file():
            found[name] = (path.read_bytes(), path.stat().st_mode & 0o777)
    return found
