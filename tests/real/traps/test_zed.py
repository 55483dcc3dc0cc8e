"""Zed has no headless mode, so its prompt is typed into its window, on a virtual screen."""

import glob
import json
import shutil
from pathlib import Path

import pytest

from everyagent.hosts.schema.run import Package, Run, Tool
from everyagent.verify.driver import Launch, drive
from everyagent.verify.steps import shell
from scripts import toolbox
from tests.doctor.helpers import findings, set_up, write
from tests.real.test_setup import marks

HAS_SCREEN = shutil.which("Xvfb") and shutil.which("xdotool") and glob.glob("/usr/share/vulkan/icd.d/lvp*")
PACKAGE = Package("conda-forge", "zed", "0.226.4")
SETTINGS = {
    "auto_update": False,
    "telemetry": {"metrics": False, "diagnostics": False},
    "session": {"trust_all_worktrees": True},
    "agent": {
        "default_model": {"provider": "scripted", "model": "m"},
        "tool_permissions": {"default": "allow"},
    },
    "language_models": {
        "openai_compatible": {
            "scripted": {"api_url": "{url}/v1", "available_models": [{"name": "m", "max_tokens": 100000}]}
        }
    },
}
# It shows no sign of being ready, so we ask until the model's command has run.
SCRIPT = """\
mkfifo "$TMPDIR/screen"
Xvfb -displayfd 3 -nolisten unix 3>"$TMPDIR/screen" &
read -r screen <"$TMPDIR/screen"; rm "$TMPDIR/screen"
export DISPLAY=:$screen
"$0" . &
xdotool search --sync --onlyvisible --class zed windowfocus
until [ -e "$HOME/answered" ]; do
  xdotool key F7 sleep 3 type --delay 50 hello
  xdotool key Return sleep 3
done
"""
RUN = Run(
    "zed",
    PACKAGE,
    args=(),
    prompt=(),
    tools={"shell": Tool("terminal", {"command": "{command}", "cd": "{project}"})},
    env={"ZED_ALLOW_ROOT": "true", "ZED_ALLOW_EMULATED_GPU": "1", "SCRIPTED_API_KEY": "dummy"},
    home={".config/zed/settings.json": SETTINGS},
)


@pytest.fixture
def repo(short_repo):
    return short_repo


@pytest.mark.skipif(not HAS_SCREEN, reason="needs Debian's xvfb, xdotool and mesa-vulkan-drivers")
@pytest.mark.parametrize("legacy", [None, ".cursorrules"])
def test_zed_gets_a_merged_file_where_another_would_hide_agents_md(repo, legacy):
    editor = toolbox.install(PACKAGE, "zed").parents[1] / "lib/zed/zed-editor"
    set_up(repo, "zed")
    write(repo, {"~/.config/zed/keymap.json": json.dumps([{"bindings": {"f7": "agent::NewThread"}}])})
    write(repo, {legacy: "MARK-legacy\n"} if legacy else {})
    if legacy:
        assert "drift: .rules is missing" in repo.run("doctor", expect=1).stdout
        repo.run("sync")
    launch = Launch(Path("/bin/sh"), repo.root, repo.home, argv=("-c", SCRIPT, str(editor)), timeout=200)
    outcome = drive(RUN, launch, [shell(f"touch {repo.home}/answered")])
    assert outcome.turns, outcome.output
    assert marks(outcome.heard) == ({"root": 1, "legacy": 1} if legacy else {"root": 1}), outcome.output
    assert not findings(repo)
