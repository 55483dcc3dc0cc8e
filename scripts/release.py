"""Makes a release: one version everywhere, built, smoke-tested, committed and tagged. It publishes nothing.

python scripts/release.py VERSION|major|minor|patch [--dry-run]
python scripts/release.py --check     exit 1 on any stale pin or manifest

All the work is done in a scratch clone, so a failure leaves this checkout as it was.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import tomlkit

ROOT = Path(__file__).resolve().parent.parent
CORE = "packages/core/pyproject.toml"
PARTS = ("major", "minor", "patch")
UNRELEASED = re.compile(r"^## Unreleased\n(.*?)(?=^## |\Z)", re.MULTILINE | re.DOTALL)

Version = tuple[int, ...]


def call(folder: Path, *argv: str | Path, env: dict[str, str] | None = None) -> str:
    done = subprocess.run(argv, cwd=folder, env=env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, argv))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout.strip()


def parse_version(version: str) -> Version:
    if not re.fullmatch(r"(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}", version):
        sys.exit(f"{version!r} is not a version. Give MAJOR.MINOR.PATCH, or one of {', '.join(PARTS)}.")
    return tuple(map(int, version.split(".")))


def current_version() -> str:
    return str(tomlkit.parse((ROOT / CORE).read_bytes()).unwrap()["project"]["version"])


def next_version(wanted: str) -> str:
    current = parse_version(current_version())
    if wanted in PARTS:
        major, minor, patch = current
        bumped = {
            "major": (major + 1, 0, 0),
            "minor": (major, minor + 1, 0),
            "patch": (major, minor, patch + 1),
        }
        return ".".join(map(str, bumped[wanted]))
    if parse_version(wanted) < current:
        sys.exit(f"{wanted} is lower than the current version, {current_version()}.")
    return wanted


def refuse_unless_ready(tag: str) -> None:
    if changes := call(ROOT, "git", "status", "--porcelain"):
        sys.exit(f"The tree is dirty. Commit or stash first:\n{changes}")
    if call(ROOT, "git", "tag", "--list", tag):
        sys.exit(f"The tag {tag} exists.")


def set_version(clone: Path, version: str) -> None:
    """The host packages, with their pins and manifests, are rendered from the core's version."""
    document = tomlkit.parse((clone / CORE).read_bytes())
    document["project"]["version"] = version
    (clone / CORE).write_bytes(document.as_string().encode())
    call(clone, sys.executable, "scripts/render_packages.py")


def date_changelog(clone: Path, version: str) -> str:
    """Moves the changelog's unreleased entries under the version's heading, and returns them."""
    changelog = (clone / "CHANGELOG.md").read_text("utf-8")
    found = UNRELEASED.search(changelog)
    if not found or not found[1].strip():
        sys.exit("CHANGELOG.md has nothing under `## Unreleased`.")
    dated = f"## Unreleased\n\n## {version} - {date.today()}\n"
    (clone / "CHANGELOG.md").write_bytes(changelog.replace("## Unreleased\n", dated, 1).encode())
    return found[1].strip()


def build(checkout: Path, output: Path) -> None:
    """Each wheel is built from its sdist."""
    for project in sorted(checkout.glob("packages/*/pyproject.toml")):
        print(f"Building {project.parent.name}", flush=True)
        call(checkout, sys.executable, "-m", "build", "--no-isolation", "--outdir", output, project.parent)


def smoke_test(output: Path, version: str, scratch: Path) -> None:
    """Installs the wheels into a new environment, and tries each package's command in a new repository."""
    environment, wheels = scratch / "environment", sorted(output.glob("*.whl"))
    programs = environment / ("Scripts" if os.name == "nt" else "bin")
    uv = sys.executable, "-m", "uv"
    call(scratch, *uv, "venv", "--python", sys.executable, environment)
    call(scratch, *uv, "pip", "install", "--compile-bytecode", "-p", environment, *wheels)
    clean = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    clean |= dict.fromkeys(("HOME", "USERPROFILE"), str(scratch / "home"))
    for name in (wheel.name.split("-")[0].replace("_", "-") for wheel in wheels):
        print(f"Trying {name}", flush=True)
        call(scratch, "git", "init", name, env=clean)
        if not call(scratch, programs / name, "--version", env=clean).endswith(f" {version}"):
            sys.exit(f"{name} does not report the version {version}.")
        options = ["--all"] if name == "everyagent" else []  # A host's own command selects that host.
        call(scratch / name, programs / name, "init", *options, env=clean)
        call(scratch / name, programs / name, "sync", "--check", env=clean)


def release(version: str, dry_run: bool) -> None:
    tag = f"v{version}"
    refuse_unless_ready(tag)
    with TemporaryDirectory(prefix="everyagent-release-") as folder:
        scratch, clone, built = Path(folder), Path(folder, "clone"), Path(folder, "dist")
        call(scratch, "git", "clone", ROOT, clone)
        set_version(clone, version)
        notes = date_changelog(clone, version)
        if dry_run:
            print(f"{call(clone, 'git', 'diff', '--stat')}\n\nNotes for {tag}:\n{notes}")
            return
        build(clone, built)
        smoke_test(built, version, scratch)
        refuse_unless_ready(tag)
        for path in call(clone, "git", "diff", "--name-only").splitlines():
            shutil.copyfile(clone / path, ROOT / path)
        commit_and_tag(tag, notes)
        shutil.copytree(built, ROOT / "dist" / version, dirs_exist_ok=True)
    print(f"Tagged {tag}; the files are in dist/{version}. To publish, see docs/releasing.md.")


def commit_and_tag(tag: str, notes: str) -> None:
    """This runs in the real checkout, because its git config says who commits and signs."""
    before = call(ROOT, "git", "rev-parse", "HEAD")
    try:
        call(ROOT, "git", "commit", "--all", "--message", f"Release {tag}")
        call(ROOT, "git", "tag", "--annotate", "--cleanup=whitespace", "--message", notes, tag)
    except BaseException:
        call(ROOT, "git", "reset", "--hard", before)  # Nothing else is lost: the tree was clean.
        raise


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("version", nargs="?")
    what.add_argument("--check", action="store_true")
    what.add_argument("--build", action="store_true", help="only build this version, into dist/VERSION")
    parser.add_argument("--dry-run", action="store_true")
    arguments = parser.parse_args()
    if arguments.check:
        call(ROOT, sys.executable, "scripts/render_packages.py", "--check")
    elif arguments.build:
        build(ROOT, ROOT / "dist" / current_version())
    else:
        release(next_version(arguments.version), arguments.dry_run)


if __name__ == "__main__":
    main()
