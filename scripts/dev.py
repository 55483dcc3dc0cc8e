"""The everyday tasks. Each first creates `.venv`, so you need only Python, pip and git.

python3 scripts/dev.py test                 the tests that need no real host and are not slow
python3 scripts/dev.py test --all           every test; first installs the real hosts, about 6 GB
python3 scripts/dev.py test PYTEST ARGS     a selection, which installs only the hosts that it needs
python3 scripts/dev.py quick [PYTEST ARGS]  the engine's tests, or a folder's, without the slow ones
python3 scripts/dev.py lint                 ruff, strict mypy, import layers, and the rendered host packages
python3 scripts/dev.py fmt                  format the code, and write the generated parts of the docs
python3 scripts/dev.py bench [ARGS]         the benchmark, beside the peers
python3 scripts/dev.py stress ARGS          faults, random sequences and fuzzing, in full
python3 scripts/dev.py latest [ARGS]        the real-host tests on the hosts' latest releases
python3 scripts/dev.py release|publish ARGS see docs/releasing.md
python3 scripts/dev.py pin                  rewrite requirements-dev.txt
"""

import hashlib
import os
import shlex
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))
PINS = ROOT / "requirements-dev.txt"
CORE = "packages/core"
QUICK_FOLDERS = "tests/formats tests/sync tests/hooks"  # What `quick` runs if it is given no folder.
# import-linter has no `__main__` module. Its contract is in pyproject.toml.
LINT_IMPORTS = "-c 'from importlinter.cli import lint_imports_command as run; run()' --no-cache --no-logo"

EVERYDAY_TESTS = "not real_host and not slow"

# The steps of each task, as arguments for Python. The last step also gets the task's own arguments.
TASKS = {
    "test": ["-m pytest -n 2 --dist loadgroup"],
    "quick": [f"-m pytest -n 2 -q -m '{EVERYDAY_TESTS}' -o 'testpaths={QUICK_FOLDERS}'"],
    "lint": [
        "-m ruff check .",
        "-m ruff format --check .",
        "-m mypy",
        LINT_IMPORTS,
        "scripts/release.py --check",
    ],
    "fmt": ["-m ruff check --fix-only -q .", "-m ruff format -q .", "scripts/render_docs.py"],
    "bench": ["scripts/benchmark.py"],
    "stress": ["-m tests.stress"],
    "latest": ["scripts/latest_hosts.py"],
    "release": ["scripts/release.py"],
    "publish": ["scripts/publish.py"],
    "pin": [
        f"-m uv pip compile -q {CORE}/pyproject.toml --group dev --universal --python-version 3.15"
        f" --no-header --no-annotate -o {PINS.name}"
    ],
}


def python(*arguments: str) -> None:
    """Runs the Python of `.venv`, and exits if it fails."""
    if status := subprocess.call([PYTHON, *arguments], cwd=ROOT):
        sys.exit(status)


def prepare() -> None:
    """Brings `.venv` up to date with the pins and the packages' metadata."""
    projects = sorted(ROOT.glob("packages/*/pyproject.toml"))
    wanted = hashlib.sha256(b"".join(file.read_bytes() for file in [PINS, *projects])).hexdigest()
    stamp = VENV / "installed"
    if stamp.exists() and stamp.read_text() == wanted:
        return
    if not stamp.exists():
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    python("-m", "pip", "install", "-q", "-r", str(PINS))
    editable = [f"--editable={project.parent}" for project in projects]
    python("-m", "uv", "pip", "install", "-q", "--no-deps", "--no-sources", "--no-build-isolation", *editable)
    stamp.write_text(wanted)


def main(task: str = "", *extra: str) -> None:
    if task not in TASKS:
        sys.exit(__doc__)
    prepare()
    if task == "test" and not extra:
        extra = ("-m", EVERYDAY_TESTS)
    elif task == "test" and extra[0] == "--all":
        extra = extra[1:]
        # A test installs its host when it needs it. For a full run, installing all in parallel is quicker.
        python("scripts/install_hosts.py")
    *first, last = TASKS[task]
    for step in first:
        python(*shlex.split(step))
    python(*shlex.split(last), *extra)


if __name__ == "__main__":
    main(*sys.argv[1:])
