"""A committed project whose hosts are shell scripts, for the tests that need no real host."""

import os
import shutil
import signal
import subprocess
import time
from functools import partial

import psutil
import pytest

from everyagent.hosts.schema.run import Package
from scripts import toolbox
from tests.scratch import PROGRAMS, Repo

# The n-th start of any host runs the n-th script. It leaves notes in ~/.claude, which a sandbox can write.
HOST = """#!/bin/sh
notes=$HOME/.claude
turn=$(($(ls "$notes" | grep -c '^prompt') + 1))
printf '%s\\n' "$@" > "$notes/prompt-$turn"
[ ! -f "$notes/turn-$turn" ] || . "$notes/turn-$turn"
"""
FINISH = "echo 42 > answer"
UNTIL = "sh tests/check.sh"


class LoopProject(Repo):
    def set_up(self):
        self.git("init", "-q")
        self.write("tests/check.sh", 'grep -qx 42 answer || { echo "the answer is wrong"; exit 1; }\n')
        self.write("answer", "0\n")
        self.write(".everyagent/config.toml", 'hosts = ["claude"]\n')
        self.commit()
        self.notes = self.home / ".claude"
        self.write(self.notes / "settings.json", '{"permissions": {"allow": ["Edit", "Bash"]}}')
        for name in ("claude", "codex", "pi"):
            self.program(name, HOST)
        self.env["PATH"] = f"{self.home / 'bin'}{os.pathsep}{self.env['PATH']}"
        return self

    def program(self, name, text):
        self.write(self.home / "bin" / name, text, 0o755)

    def configure(self, text, sync=True):
        self.write(".everyagent/config.toml", f'hosts = ["claude"]\n{text}')
        shown = self.run("sync").output if sync else ""
        self.commit()
        return shown

    def script_turns(self, *scripts):
        for number, script in enumerate(scripts, 1):
            (self.notes / f"turn-{number}").write_text(script)

    def prompt(self, turn):
        return (self.notes / f"prompt-{turn}").read_text()

    def start(self, *options, **run_options):
        return self.report(*start_arguments(*options), **run_options)

    def spawn(self, *options):
        """Starts a runner in the background. It reacts to Ctrl-C even if the tests' shell ignores that."""
        argv = [PROGRAMS / "everyagent", *start_arguments(*options)]
        restore_sigint = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
        return subprocess.Popen(
            argv, cwd=self.root, env=self.env, stdout=subprocess.DEVNULL, preexec_fn=restore_sigint
        )

    def wait_for_line(self, name):
        """Waits for a line that a host writes."""
        file = self.notes / name
        for _ in range(3000):
            if file.exists() and file.read_text().endswith("\n"):
                return file.read_text()
            time.sleep(0.02)
        pytest.fail(f"{name} was never written")

    def on_branch(self, path):
        return self.git("show", f"loop/work:{path}")


def start_arguments(*options):
    hosts = [] if any(option.startswith("--host") for option in options) else ["--host=claude"]
    return ["loop", "start", "Find the answer", "--name=work", "--until", UNTIL, *hosts, *options]


def outcomes(report):
    return [(one["host"], one["outcome"]) for one in report["rounds"]]


def is_alive(pid):
    return psutil.pid_exists(int(pid)) and psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE


def provide_bubblewrap(repo):
    try:
        found = shutil.which("bwrap") or toolbox.install(
            Package("conda-forge", "bubblewrap", "0.11"), "bwrap"
        )
    except toolbox.Unavailable as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"bubblewrap cannot be installed: {error}")
    repo.env["PATH"] += os.pathsep + os.path.dirname(found)
