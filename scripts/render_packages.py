"""Renders packages/<host>/ from dist-templates/, the descriptors and the core's version.

python scripts/render_packages.py           write them
python scripts/render_packages.py --check   write nothing; exit 1 if any file differs
"""

import argparse
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from string import Template

from everyagent.hosts import catalog
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.plugin import Plugin
from everyagent.plugins import manifests

ROOT = Path(__file__).resolve().parent.parent
PACKAGES = ROOT / "packages"
TEMPLATES = ROOT / "dist-templates"
CORE = PACKAGES / "core"
IGNORED_NAMES = {"__pycache__", ".venv", ".DS_Store", "dist", "uv.lock"}


def render(host: Host, plugin: Plugin) -> Iterator[tuple[Path, str]]:
    core = tomllib.loads((CORE / "pyproject.toml").read_text("utf-8"))["project"]
    module = f"everyagent_{host.id}"
    values = {
        "id": host.id,
        "name": host.name,
        "version": core["version"],
        "description": core["description"],
    }
    templates = {
        "pyproject.toml": "package/pyproject.toml.in",
        "README.md": "package/README.md",
        f"src/{module}/__init__.py": "package/__init__.py",
    }
    for path, name in templates.items():
        text = Template((TEMPLATES / name).read_text("utf-8")).substitute(values)
        yield PACKAGES / host.id / path, text.rstrip() + "\n"
    for path, text in manifests.render(host.id, plugin, core["version"], core["description"]).items():
        yield PACKAGES / host.id / "src" / module / path, text


def differences() -> dict[Path, str | None]:
    """Returns the wanted text of each file that differs, or None for one that should not exist."""
    packaged = [(host, host.plugin) for host in catalog.every() if host.plugin and host.plugin.manifests]
    wanted = dict(file for host, plugin in packaged for file in render(host, plugin))
    actual = {
        path: path.read_text("utf-8", "replace")
        for folder in PACKAGES.iterdir()
        if folder != CORE
        for path in folder.rglob("*")
        if path.is_file() and IGNORED_NAMES.isdisjoint(path.relative_to(folder).parts)
    }
    return {
        path: wanted.get(path) for path in sorted({*wanted, *actual}) if wanted.get(path) != actual.get(path)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--check", action="store_true")
    check = parser.parse_args().check
    stale = differences()
    for path, text in stale.items():
        print(path.relative_to(ROOT).as_posix())
        if check:
            continue
        if text is None:
            path.unlink()
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
    if check and stale:
        sys.exit("These differ from what is rendered. Run scripts/render_packages.py.")


if __name__ == "__main__":
    main()
