"""A scratch repository with the gate, and things that the gate refuses."""

from unittest.mock import patch

from everyagent.config.load import load
from everyagent.gate.git_hooks import install
from tests.scratch import Repo

CONFLICT = f"{'<' * 7} HEAD\nours\n{'=' * 7}\ntheirs\n{'>' * 7} topic\n"
TOKEN = "_".join(["ghp", "q8Zr2LmV7xTb4KdN9wYc3HsF6jPa1GeU5oRi"])
OTHER_TOKEN = "_".join(["ghp", "T5nWb8Kq2ZxV7mLd4RcY9sHf3JpG6aEu1iOo"])
TRAILER = "Co-Authored-By: Claude <noreply@anthropic.com>"


class Project(Repo):
    def configure(self, gate="", *, folder=".", trust=True):
        """Commits a config with `gate` under `[gate]`, and does the gate's part of `sync` in this process."""
        self.write(f"{folder}/.everyagent/config.toml", f"[gate]\n{gate}\n")
        self.commit("Configure")
        root = str((self.root / folder).resolve())
        return self.call_in_process(install.set_up, root, load(root)) if trust else []

    def call_in_process(self, function, *arguments):
        """Calls `function` with this repository's environment and no other."""
        with patch.dict("os.environ", self.env, clear=True):
            return function(*arguments)

    def stage(self, path, content):
        self.write(path, content)
        self.git("add", "--", f":(literal){path}")

    def head(self):
        return self.git("rev-parse", "-q", "--verify", "HEAD", expect=None)

    def refuses(self, command="git commit -m Save", **options):
        """Asserts that the gate refuses the commit that a shell command tries to make. Returns the output."""
        before = self.head()
        done = self.call("sh", "-c", command, expect=None, **options)
        assert self.head() == before and "everyagent refused the commit" in done.output, done.output
        return done.output

    def accepts(self, command="git commit -m Save", **options):
        """Asserts that a shell command makes a commit. Returns what the gate printed."""
        before = self.head()
        done = self.call("sh", "-c", command, **options)
        assert self.head() != before, done.output
        return done.stderr

    def add_remote(self):
        """Pushes everything to a new remote, with no hook involved."""
        self.git("init", "-q", "--bare", "../remote")
        self.git("remote", "add", "origin", self.root.parent / "remote")
        self.git("push", "-qu", "--no-verify", "origin", "main")

    def refuses_push(self, *arguments):
        """Asserts that the gate refuses a push, and that the remote is unchanged. Returns the output."""
        before = self.git("ls-remote", "origin")
        output = self.call("git", "push", *arguments, expect=1).output
        assert self.git("ls-remote", "origin") == before and "everyagent refused the push" in output, output
        return output

    def findings(self, *arguments, **options):
        """The check, path and line of each finding of `everyagent check`."""
        report = self.report("check", *arguments, expect=None, **options)
        return [(finding["check"], finding["path"], finding["line"]) for finding in report["findings"]]
