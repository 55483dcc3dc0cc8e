"""Timing programs side by side. Times are comparable only within one run, so goals are ratios."""

import math
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import toolbox

CORE = Path(__file__).resolve().parents[2] / "packages/core"

# A child's peak memory starts from its parent's, so a small parent process measures it.
MEASURE_MEMORY = """
import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as file:
    file.write(str(usage.ru_maxrss))
sys.exit(os.waitstatus_to_exitcode(status))
"""
RSS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10


@dataclass(frozen=True)
class Contender:
    """A command to time."""

    name: str
    argv: Sequence[str | Path]
    cwd: Path
    before: Callable[[], object] = lambda: None  # Called before each run, and not timed.
    worked: Callable[[str], bool] = lambda output: True  # Checks the output of each run.
    stdin: bytes = b""
    status: int | None = 0  # The expected exit status. None accepts 0 and 1.
    env: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Figures:
    seconds: float  # the median
    megabytes: float  # the peak of its largest process


@dataclass(frozen=True)
class Goal:
    label: str
    value: float
    at_least: float = 0
    at_most: float = float("inf")

    @property
    def met(self) -> bool:
        return self.at_least <= self.value <= self.at_most


class Bench:
    """A scratch folder with a HOME, and everyagent installed as a user would have it."""

    def __init__(self, folder: Path, rounds: int | None) -> None:
        self.folder, self.rounds = folder, rounds
        programs = folder / "venv/bin"
        self.python, self.everyagent = programs / "python", programs / "everyagent"
        self.env = {"HOME": str(folder), "LANG": "C.UTF-8", "PATH": f"{programs}{os.pathsep}{os.defpath}"}
        (folder / ".gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.invalid\n")
        subprocess.run([*toolbox.UV, "venv", "-p", sys.executable, programs.parent], check=True)
        install = (
            "pip",
            "install",
            "--compile-bytecode",
            "--reinstall-package",
            "everyagent",
            "--no-sources",
        )
        subprocess.run([*toolbox.UV, *install, "-p", self.python, CORE], check=True)

    def repository(self, name: str, files: dict[str, str]) -> Path:
        """Creates a git repository with these files, which are not yet staged."""
        root = Path(tempfile.mkdtemp(prefix=f"{name}-", dir=self.folder))
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)
        self.call(root, "git", "init", "-q")
        return root

    def bare_python(self, cwd: Path) -> Contender:
        return Contender("bare Python", [self.python, "-IS", "-c", "pass"], cwd)

    def call(self, cwd: Path, *argv: str | Path) -> None:
        """Runs an untimed step, which must succeed."""
        self._time(Contender(str(argv[0]), argv, cwd), limit=300)

    def compare(
        self, title: str, *contenders: Contender, rounds: int = 9, limit: float = 60
    ) -> list[Figures]:
        """Times the contenders in rounds, prints the figures, and returns them in the same order.

        Each round shuffles the order, because a program runs slower after a large one. A contender that takes
        over `limit` seconds in the warm-up is not run again, and gets `limit` as its time.
        """
        print(f"\n{title}", flush=True)
        peaks = [self._peak_megabytes(contender, limit) for contender in contenders]  # This is the warm-up.
        all_times = [[limit] if math.isnan(peak) else [] for peak in peaks]
        remaining = [index for index, times in enumerate(all_times) if not times]
        rng = random.Random(0)
        for _ in range(self.rounds or rounds):
            for index in rng.sample(remaining, len(remaining)):
                all_times[index].append(self._time(contenders[index], limit))
        figures = []
        for contender, peak, times in zip(contenders, peaks, all_times, strict=True):
            figures.append(Figures(statistics.median(times), peak))
            spread = f"({min(times) * 1000:.1f} to {max(times) * 1000:.1f})"
            print(f"  {contender.name:<24}{figures[-1].seconds * 1000:9.1f} ms {spread:<22}{peak:5.0f} MB")
        return figures

    def _peak_megabytes(self, contender: Contender, limit: float) -> float:
        """Returns NaN if the contender had to be stopped."""
        reading = self.folder / "peak"
        reading.write_text("nan")
        self._time(contender, limit, prefix=(sys.executable, "-IS", "-c", MEASURE_MEMORY, reading))
        return float(reading.read_text()) / RSS_PER_MB

    def _time(self, contender: Contender, limit: float, prefix: Sequence[str | Path] = ()) -> float:
        contender.before()
        argv, env = [*prefix, *contender.argv], self.env | contender.env
        seconds, status, output = _run(argv, contender.cwd, env, contender.stdin, limit)
        if status == -signal.SIGKILL:
            print(f"  {contender.name} was stopped after {seconds:.0f} s")
            return seconds
        expected = (0, 1) if contender.status is None else (contender.status,)
        if status not in expected or not contender.worked(output):
            sys.exit(f"{contender.name} did not do its work (exit status {status}):\n{output}")
        return seconds


def _run(
    argv: Sequence[str | Path], cwd: Path, env: dict[str, str], stdin: bytes, limit: float
) -> tuple[float, int, str]:
    def stop() -> None:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)

    with tempfile.TemporaryFile() as source, tempfile.TemporaryFile("w+", errors="replace") as log:
        source.write(stdin)
        source.seek(0)
        timer = threading.Timer(limit, stop)  # `wait(timeout)` polls, which would round the times
        timer.start()
        try:
            start = time.perf_counter()
            child = subprocess.Popen(
                argv, cwd=cwd, env=env, stdin=source, stdout=log, stderr=log, start_new_session=True
            )
            status = child.wait()
            seconds = time.perf_counter() - start
        finally:
            timer.cancel()
        log.seek(0)
        return seconds, status, log.read()
