"""The shortcuts check."""

import pytest

from tests.gate.shortcut_cases import HARMLESS, JS_TEST, MORE, OTHER_FILES, PY_CODE, PY_TEST, SEVENTEEN
from tests.hooks.agent import Agent

pytestmark = pytest.mark.slow

BLOCKING = {"rest-unchanged", "always-true", "focused-test", "file-suppression", "broken-config"}


def stage(project, edits):
    for path, text in (OTHER_FILES | {path: old for path, old, _ in edits if old}).items():
        project.write(path, text)
    project.commit()
    for path, _, new in edits:
        if new is None:
            project.git("rm", "-q", path)
        else:
            project.stage(path, new)


def shortcuts(project, *arguments):
    """Returns the path and the kind of each finding."""
    findings = project.report("check", "--only=shortcuts", *arguments, expect=None)["findings"]
    return {(finding["path"], finding["problem"].partition(":")[0]) for finding in findings}


@pytest.mark.parametrize("case", [name for name, (kind, _) in SEVENTEEN.items() if kind])
def test_a_shortcut_is_refused_or_reported(gated, case):
    kind, edit = SEVENTEEN[case]
    stage(gated, [edit])
    assert f"] {kind}: " in (gated.refuses() if kind in BLOCKING else gated.accepts())


@pytest.mark.parametrize("kind", MORE)
def test_each_kind_is_found_in_the_other_languages(gated, kind):
    stage(gated, MORE[kind])
    assert shortcuts(gated) >= {(path, kind) for path, _, _ in MORE[kind]}


def test_lookalikes_pass(gated):
    stage(gated, HARMLESS)
    assert shortcuts(gated) == set()


def test_moved_tests_and_suppressions_are_not_new(gated):
    first, _, second = PY_TEST.partition("\n\n\n")
    suppressed = "import os  # noqa: F401\n"
    moves = [
        ("test_a.py", PY_TEST, first),
        ("test_b.py", "import b\n", "import b\n" + second.replace("test_negative", "test_renamed")),
        ("a.py", PY_CODE + suppressed, PY_CODE),
        ("b.py", "import b\n", f"import b\n{suppressed}"),
    ]
    stage(gated, moves)
    assert shortcuts(gated) == set()
    assert shortcuts(gated, "--all") == {("b.py", "suppression")}


def test_a_comment_accepts_one_shortcut_and_is_listed(gated):
    gated.stage("a.ts", "// @ts-nocheck everyagent:allow\n")
    assert "a.ts:1: [shortcuts, does not block] New exception" in gated.accepts()


def test_a_team_adds_blocks_and_allows_kinds(gated):
    pattern = (
        """patterns.sleep = { match = 'sleep\\(', files = ["tests/"], advice = "Wait for the event." }"""
    )
    gated.configure(f'[gate.shortcuts]\nblock = ["sleep"]\nallow = ["suppression"]\n{pattern}')
    gated.stage("a.py", "sleep(1)  # noqa\n")
    assert gated.accepts() == ""
    gated.stage("tests/wait.sh", "sleep(1)\n")
    assert "tests/wait.sh:1: [shortcuts] sleep: Wait for the event." in gated.refuses()


@pytest.mark.parametrize(
    ("setting", "cause"),
    [('block = ["stubs"]', "Did you mean 'stub'?"), ("patterns.a.match = '('", "not a regular expression")],
)
def test_a_wrong_setting_is_explained(gated, setting, cause):
    gated.write(".everyagent/config.toml", f"[gate.shortcuts]\n{setting}\n")
    assert cause in gated.run("check", "--all", expect=2).stderr


def test_an_agent_hears_of_a_shortcut_right_after_the_write(ungated):
    ungated.write("a.test.ts", JS_TEST)
    ungated.commit()
    ungated.run("init", "--host=claude")
    ungated.write("a.test.ts", JS_TEST.replace("it(", "it.skip("))
    assert "skipped-test" in str(Agent(ungated, "claude").write_event("post-tool", "a.test.ts"))
