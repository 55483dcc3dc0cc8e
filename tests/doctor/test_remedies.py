"""A remedy that `doctor` prints works when it is followed, and loses nothing."""

import re
from pathlib import Path
from typing import get_args

import pytest

from everyagent.doctor import inventory
from everyagent.doctor.finding import DoctorCode, VerifyCode
from everyagent.sync.notes import Code as NoteCode
from tests.doctor.helpers import findings, set_up, write
from tests.doctor.remedies import REMEDIES

pytestmark = pytest.mark.slow

DOCTOR_CODES = {*get_args(DoctorCode), *inventory.ABOUT_SOURCES, *inventory.ABOUT_UNSHARED}
# The advice for these changes no file: "Do without it", "Do not rely on it", "Start it in the root".
ONLY_ADVICE = {"unsupported", "not-enforced", "hook-event-skipped", "lost-in-subfolder"}
# These need a second repository, so tests/company follows their remedies.
ABOUT_EXTENDS = {"overruled", "unknown-skip"}


def take_steps(repo, steps, finding=None):
    for step in steps:
        if isinstance(step, dict):
            write(repo, step)
        elif isinstance(step, str):
            repo.call("sh", "-ec", step)
        else:
            step(repo, finding)


def marks_on_disk(repo):
    """Searches the project and the home, but not `.git`, whose backups a user would not find."""
    files = (path for path in repo.root.parent.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {mark for path in files for mark in re.findall(rb"MARK-\w+", path.read_bytes())}


@pytest.mark.parametrize("remedy", REMEDIES, ids=lambda remedy: f"{remedy.code}-{remedy.hosts}")
def test_following_the_remedy_ends_the_finding_and_loses_nothing(repo, remedy):
    set_up(repo, remedy.hosts, files=remedy.files)
    take_steps(repo, remedy.provoke)
    before = findings(repo, cwd=remedy.cwd)
    finding = next((found for found in before if found["code"] == remedy.code), None)
    assert finding, before
    assert finding["level"] == remedy.level
    assert remedy.says in finding["remedy"]
    marks = marks_on_disk(repo)

    take_steps(repo, remedy.follow, finding)

    after = findings(repo, cwd=remedy.cwd)
    assert [found for found in after if found["code"] == remedy.code or found["level"] != "note"] == []
    assert marks <= marks_on_disk(repo)


def test_every_code_has_a_remedy_that_is_tested():
    assert {remedy.code for remedy in REMEDIES} == DOCTOR_CODES - ONLY_ADVICE - ABOUT_EXTENDS


def test_every_code_is_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/findings.md").read_text("utf-8")
    assert [
        code
        for code in (*DOCTOR_CODES, *get_args(VerifyCode), *get_args(NoteCode))
        if f"`{code}`" not in manual
    ] == []
