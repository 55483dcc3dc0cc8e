"""The script that tries the hosts' latest releases, here on two made-up tests."""

import importlib
from pathlib import Path

TESTS = """
from scripts import toolbox
from tests.real.hosts import installed

toolbox.install = lambda package, program: package.version

def test_claude():
    assert installed("claude") == "9.0"

def test_codex():
    assert installed("codex") != "9.0", "no hook ran"

def test_gemini():
    raise AssertionError("it was not chosen")
"""


def test_each_host_gets_the_results_of_its_own_tests_on_its_new_release(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "scripts")
    script = importlib.import_module("latest_hosts")
    (tmp_path / "test_made_up.py").write_text(TESTS)
    results = script.run_tests(
        dict.fromkeys(["claude", "codex", "pi"], "9.0"), [f"{tmp_path}/test_made_up.py"]
    )
    assert [set(result.hosts) for result in results] == [{"claude"}, {"codex"}]
    assert [script.has_passed(name, results) for name in ("claude", "codex", "pi")] == [True, False, False]
    row = script.changed_cells(results[1:], [script.replace(results[1], problem="")]).splitlines()[-1]
    assert row.startswith("| codex |") and "| passes | failure: AssertionError: no hook ran" in row
