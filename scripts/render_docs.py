"""Writes the generated parts of the docs.

python scripts/render_docs.py [--check]

A part lies between `<!-- generated: NAME -->` and `<!-- end -->` in a page, and PARTS says what makes it.
"""

import re
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import command_reference
import config_reference
from everyagent.hosts import catalog
from everyagent.hosts import support_table as hosts_support_table

DOCS = Path(__file__).resolve().parent.parent / "docs"
PART = re.compile(r"(<!-- generated: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [head, ["---"] * len(head), *rows]
    return "".join("| " + " | ".join(cell.replace("|", r"\|") for cell in line) + " |\n" for line in lines)


def support_table() -> str:
    hosts = map(hosts_support_table.of, catalog.every())
    rows = ([f"`{host.id}`", host.name, *host.features.values(), host.version] for host in hosts)
    return table(["Id", "Host", *hosts_support_table.FEATURES, "Version run"], rows)


def host_notes() -> str:
    rows = (
        [
            f"`{host.id}`",
            "<br>".join(f"{feature}: {limit}" for feature, limit in host.limits.items()),
            ", ".join(map(_link, host.docs)),
        ]
        for host in catalog.every()
    )
    return table(["Id", "Limits", "Sources"], rows)


def _link(source: str) -> str:
    return f"[{source.rstrip('/').rpartition('/')[2]}]({source})" if source.startswith("https:") else source


def config_tables() -> str:
    text = ""
    for name, description, rows in config_reference.tables():
        text += f"\n## `[{name}]`\n\n" if name else "\n## Top level\n\n"
        if name and description:
            text += f"{description}\n\n"
        text += table(["Key", "Takes", "Default", "Meaning"], rows)
    return text


def support_summary() -> str:
    hosts = [hosts_support_table.of(host) for host in catalog.every()]
    rows = (
        [host.name, *({"verified": "✓", "documented": "○"}.get(v, "") for v in host.features.values())]
        for host in hosts
        if host.version
    )
    others = ", ".join(host.name for host in hosts if not host.version)
    return (
        table(["Host", *hosts_support_table.FEATURES], rows)
        + f"\nFrom their makers' documentation: {others}.\n"
    )


PARTS: dict[str, Callable[[], str]] = {
    "support": support_table,
    "support-summary": support_summary,
    "host-notes": host_notes,
    "config": config_tables,
    "commands": command_reference.text,
}


def main(*options: str) -> int:
    wanted = {
        page: PART.sub(lambda part: f"{part[1]}{PARTS[part[2]]()}{part[3]}", page.read_text("utf-8"))
        for page in [DOCS.parent / "README.md", *sorted(DOCS.glob("*.md"))]
    } | {DOCS / "config.schema.json": config_reference.schema_text()}
    stale = [path for path, text in wanted.items() if not path.exists() or path.read_text("utf-8") != text]
    for path in stale:
        if "--check" in options:
            print(f"{path.name} is out of date; run scripts/render_docs.py", file=sys.stderr)
        else:
            path.write_text(wanted[path], encoding="utf-8", newline="\n")
    return 1 if stale and "--check" in options else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
