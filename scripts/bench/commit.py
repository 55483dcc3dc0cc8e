"""A whole `git commit` with conflict markers, size and secrets checked: beside prek with betterleaks."""

import os
import sysconfig
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple
from uuid import uuid4

import toolbox
from bench.harness import CORE, Bench, Contender, Goal
from everyagent.hosts.schema.run import Package

PREK = Package("pypi", "prek", "0.6.2")
BETTERLEAKS = Package("pypi", "betterleaks-py", "2.0.0")
BETTERLEAKS_OPTIONS = "--redact --no-banner -l error --regex-engine stdlib"  # Its quickest way to start.
# Real code, about 10 KB a file.
MODULES = ("bisect", "fnmatch", "queue", "timeit", "textwrap")
PREK_CONFIG = """repos:
- repo: builtin
  hooks: [{{id: check-merge-conflict, args: [--assume-in-merge]}}, {{id: check-added-large-files}}]
- repo: local
  hooks: [{{id: secrets, name: secrets, language: system, entry: "{scanner}", pass_filenames: false}}]
"""
# This is not a secret, but seeing that takes the rule that is slowest to load.
LOOKALIKE = "# postgres://user:${PASSWORD}@localhost/app\n"
PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
IMAGE_BYTES = 200_000  # Random, as compressed data is.


class Edit(NamedTuple):
    files: int
    line: str = ""  # added to each
    image_bytes: int = 0


def measure(bench: Bench) -> Iterator[Goal]:
    for title, extra, image, factor in (
        ("Commit five edited Python files", "", 0, 2),
        ("The same, with a line that looks like a secret and is none", LOOKALIKE, 0, 1),
        ("The same, with an image", "", IMAGE_BYTES, 1),
    ):
        ours, prek = bench.compare(title, *contenders(bench, Edit(5, extra, image), {}))
        yield Goal("times faster than prek", prek.seconds / ours.seconds, at_least=factor)
    sizes = (_everyagent(bench, Edit(count), {}) for count in (500, 5000))
    some, many = bench.compare("Commit many files", *sizes, rounds=3)
    yield Goal("time for ten times the files", many.seconds / some.seconds, at_most=10)
    yield from _measure_range(bench)


def betterleaks() -> Path:
    """The binary itself, without its Python launcher."""
    environment = toolbox.install(BETTERLEAKS, "betterleaks").parent.parent
    return next(environment.glob("lib/*/site-packages/betterleaks/bin/betterleaks"))


def _measure_range(bench: Bench) -> Iterator[Goal]:
    """This project's own history is real, and needs no download."""
    root, commits = bench.folder / "history", "HEAD~200..HEAD"
    bench.call(bench.folder, "git", "clone", "-q", CORE.parent.parent, root)
    bench.call(root, bench.everyagent, "init", "--host=claude")
    ours, peer = bench.compare(
        "Check 200 commits",
        Contender("everyagent", [bench.everyagent, "check", "--range", commits], root, status=None),
        Contender(
            "betterleaks",
            [betterleaks(), "git", f"--log-opts={commits}", *BETTERLEAKS_OPTIONS.split()],
            root,
            status=None,
        ),
        rounds=3,
    )
    yield Goal("times faster than betterleaks", peer.seconds / ours.seconds, at_least=1)


def contenders(bench: Bench, edit: Edit, others: dict[str, str]) -> tuple[Contender, Contender]:
    """Returns everyagent and prek, in that order. `others` are the repository's other files."""
    return _everyagent(bench, edit, others), _prek(bench, edit, others)


def _sources(count: int) -> dict[str, str]:
    library = Path(sysconfig.get_path("stdlib"))
    texts = cycle((library / f"{name}.py").read_text() for name in MODULES)
    return {f"src/module_{number}.py": text for number, text in enumerate(islice(texts, count))}


def _contender(bench: Bench, name: str, root: Path, edit: Edit) -> Contender:
    def stage() -> None:
        for path, text in _sources(edit.files).items():
            (root / path).write_text(f"{text}{edit.line}# Edit {uuid4().int % 10**9}\n")
        if edit.image_bytes:
            (root / "src/logo.png").write_bytes(PNG_START + os.urandom(edit.image_bytes))
        bench.call(root, "git", "add", "src")

    bench.call(root, "sh", "-c", "git config gc.auto 0 && git add -A && git commit -qnm Start")
    argv = ("git", "commit", "-qm", "Edit the modules")
    return Contender(name, argv, root, stage, lambda output: "did NOT run" not in output)


def _everyagent(bench: Bench, edit: Edit, others: dict[str, str]) -> Contender:
    root = bench.repository("everyagent", others | _sources(edit.files))
    bench.call(root, bench.everyagent, "init", "--host=claude", "--host=codex")
    return _contender(bench, f"everyagent, {edit.files} files", root, edit)


def _prek(bench: Bench, edit: Edit, others: dict[str, str]) -> Contender:
    config = PREK_CONFIG.format(scanner=f"{betterleaks()} git --staged {BETTERLEAKS_OPTIONS}")
    root = bench.repository("prek", others | _sources(edit.files) | {".pre-commit-config.yaml": config})
    bench.call(root, toolbox.install(PREK, "prek"), "install")
    return _contender(bench, "prek", root, edit)
