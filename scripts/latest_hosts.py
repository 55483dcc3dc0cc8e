"""Runs the real-host tests on the hosts' latest releases, and lists what has changed since the pinned ones.

python scripts/latest_hosts.py [--pin] [HOST]...

It prints a report in Markdown, and exits 1 if a test fails or a host could not be checked. With `--pin`, a
host's descriptor gets the new release if every test that ran it passed.
"""

import argparse
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree import ElementTree

from msgspec.structs import replace

import render_docs
import toolbox
from everyagent.hosts import catalog
from everyagent.hosts.schema.run import Run
from everyagent.support.errors import UserError
from everyagent.support.record import Record

ROOT = Path(__file__).resolve().parent.parent
DESCRIPTORS = ROOT / "packages/core/src/everyagent/hosts/descriptors"


class Result(Record, frozen=True):
    """One test's result."""

    test: str  # its id for pytest
    hosts: frozenset[str]  # those that it ran
    problem: str  # why it did not pass; empty if it did


def run_tests(releases: Mapping[str, str], selection: Sequence[str]) -> list[Result]:
    with TemporaryDirectory() as folder:
        report = Path(folder, "report.xml")
        options = ["-p", "tests.real.other_releases", f"--junitxml={report}", "-o", "junit_family=xunit1"]
        options += [f"--release={name}={version}" for name, version in releases.items()]
        command = [sys.executable, "-m", "pytest", "-q", "--tb=short", *options, *selection]
        if subprocess.call(command, cwd=ROOT, stdout=sys.stderr) not in (0, 1):
            sys.exit("pytest did not run to its end.")
        return read_results(report)


def read_results(report: Path) -> list[Result]:
    results = []
    for case in ElementTree.parse(report).iter("testcase"):
        hosts = frozenset(each.attrib["value"] for each in case.iterfind(".//property[@name='host']"))
        problems = [each for each in case if each.tag in ("failure", "error", "skipped")]
        problem = f"{problems[0].tag}: {problems[0].get('message', '')}" if problems else ""
        test = f"{case.attrib['classname'].replace('.', '/')}.py::{case.attrib['name']}"
        results.append(Result(test, hosts, " ".join(problem.split())[:300]))
    return results


def newer_releases(runs: Mapping[str, Run]) -> tuple[dict[str, str], dict[str, str]]:
    """Installs each release that is not the pinned one. Returns their versions, and the errors, by host."""
    releases, errors = {}, {}
    for name, run in runs.items():
        try:
            version = toolbox.latest_version(run.package)
            if version != run.package.version:
                toolbox.install(replace(run.package, version=version), run.program)
                releases[name] = version
        except toolbox.Unavailable as reason:
            errors[name] = " ".join(str(reason).split())[-200:]
    return releases, errors


def has_passed(name: str, results: Sequence[Result]) -> bool:
    own = [result for result in results if name in result.hosts]
    return bool(own) and not any(result.problem for result in own)


def changed_cells(failed: Sequence[Result], on_pins: Sequence[Result]) -> str:
    """Returns a table with a row for each test that does not pass on a new release."""
    passes_on_pins = {result.test for result in on_pins if not result.problem}
    rows = (
        [
            ", ".join(sorted(result.hosts)),
            f"`{result.test}`",
            "passes" if result.test in passes_on_pins else "fails too",
            result.problem,
        ]
        for result in failed
    )
    return render_docs.table(["Hosts", "Test", "On the pinned release", "On the latest"], rows)


def move_pin(name: str, old: str, new: str) -> None:
    descriptor = DESCRIPTORS / f"{name}.toml"
    text = descriptor.read_text("utf-8").replace(f'version = "{old}"', f'version = "{new}"')
    descriptor.write_text(text, encoding="utf-8", newline="\n")


def main(names: Sequence[str], pin: bool) -> int:
    runs = {
        host.id: host.run for host in (map(catalog.find, names) if names else catalog.every()) if host.run
    }
    releases, errors = newer_releases(runs)
    results = run_tests(releases, ["tests/real"]) if releases else []
    rows = []
    for name, run in runs.items():
        pinned, own = run.package.version, [result for result in results if name in result.hosts]
        if name in errors:
            rows.append([name, pinned, "", f"not checked: {errors[name]}"])
        elif name in releases:
            passed = sum(not result.problem for result in own)
            rows.append([name, pinned, releases[name], f"{passed} of {len(own)} pass"])
            if pin and has_passed(name, results):
                move_pin(name, pinned, releases[name])
        else:
            rows.append([name, pinned, pinned, "not run: the pin is the latest"])
    print(render_docs.table(["Host", "Pinned", "Latest", "Tests"], rows))
    if failed := [result for result in results if result.problem and result.hosts & releases.keys()]:
        pins = {name: runs[name].package.version for name in releases}
        print(changed_cells(failed, run_tests(pins, [result.test for result in failed])))
    if pin:  # In a new process, because this one has read the old descriptors.
        subprocess.check_call([sys.executable, render_docs.__file__])
    return 0 if not errors and all(has_passed(name, results) for name in releases) else 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("hosts", nargs="*", metavar="HOST")
    parser.add_argument("--pin", action="store_true")
    arguments = parser.parse_args()
    try:
        sys.exit(main(arguments.hosts, arguments.pin))
    except UserError as error:
        parser.error(str(error))
