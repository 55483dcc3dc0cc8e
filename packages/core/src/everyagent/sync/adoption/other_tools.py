"""The sources of ruler and rulesync, so that `init` can import them.

Both tools write nearly in Claude Code's dialect. So each is described as a host with Claude Code's places
under other paths, and the usual adopters do the work.
"""

import posixpath
from contextlib import suppress

from msgspec.structs import replace

from everyagent.formats import frontmatter, text
from everyagent.formats.frontmatter import Document
from everyagent.hosts import catalog
from everyagent.hosts.schema.host import Host
from everyagent.support.errors import UserError
from everyagent.sync.features.front_matter import string_list
from everyagent.sync.features.translation import Untranslatable
from everyagent.sync.tree.staging import Tree

RULER, RULESYNC = IDS = ("ruler", "rulesync")
FOLDERS = (".ruler", ".rulesync")
# Keys of rulesync's front matter that mean something to us. Any other table is for one of its targets.
_RULESYNC_KEYS = ("name", "description", "globs", "argument-hint")


def as_hosts(tree: Tree) -> list[Host]:
    """Those of the two tools that the project uses."""
    if not any(map(tree.is_folder, FOLDERS)):
        return []
    claude = catalog.find("claude")
    skills, agents, servers = claude.skills[0], claude.agents[0], replace(claude.mcp[0], keys={})
    ruler = Host(
        RULER,
        RULER,
        skills=(replace(skills, path=".ruler/skills/{name}"),),
        agents=(replace(agents, path=".ruler/agents/{name}.md"),),
        mcp=(
            replace(servers, path=".ruler/ruler.toml", key=("mcp_servers",)),
            replace(servers, path=".ruler/mcp.json"),
        ),
    )
    rulesync = Host(
        RULESYNC,
        RULESYNC,
        rules=(replace(claude.rules[0], path=".rulesync/rules/{name}.md", carries=("description",)),),
        skills=(replace(skills, path=".rulesync/skills/{name}"),),
        commands=(replace(claude.commands[0], path=".rulesync/commands/{name}.md"),),
        agents=(replace(agents, path=".rulesync/subagents/{name}.md"),),
        mcp=tuple(
            replace(servers, path=f".rulesync/{name}") for name in ("mcp.json", "mcp.jsonc", ".mcp.json")
        ),
    )
    return [ruler, rulesync]


def instructions(tree: Tree) -> dict[str, dict[str, str]]:
    """By the folder that they are about: the texts that the tools would put into `AGENTS.md`, by path."""
    found: dict[str, dict[str, str]] = {}
    for path in _ruler_instruction_files(tree):
        with suppress(UserError):  # The inventory names what is left behind.
            folder = path.rpartition(".ruler/")[0].rstrip("/")
            content = text.decode(tree.data(path), path).replace("\r\n", "\n").strip()
            found.setdefault(folder, {})[path] = content
    for path in tree.under(".rulesync/rules"):
        with suppress(UserError):
            document = frontmatter.read(tree.data(path), path)
            if document.fields.get("root") is True:
                found.setdefault("", {})[path] = document.body
    return found


def _ruler_instruction_files(tree: Tree) -> list[str]:
    """ruler joins all Markdown files in a `.ruler` folder, with its `AGENTS.md` first."""
    paths = []
    for path in tree.in_hidden_folders():
        _, found, inner = f"/{path}".rpartition("/.ruler/")
        if found and inner.endswith(".md") and not inner.startswith(("skills/", "agents/")):
            paths.append(path)
    return sorted(paths, key=lambda path: (posixpath.basename(path) != "AGENTS.md", path))


def in_claude_dialect(tool: str, data: bytes, path: str) -> bytes:
    """A rule, command or subagent of one of the tools, with `targets` as our `hosts`."""
    document = frontmatter.read(data, path)
    given = document.fields
    if tool == RULER:
        fields = {key: value for key, value in given.items() if key not in ("readonly", "is_background")}
        if given.get("readonly") is True and "tools" not in given:
            fields["disallowedTools"] = "Write, Edit, Bash"
        return frontmatter.write(b"", path, Document(fields, document.body))
    if given.get("localRoot") is True:
        raise Untranslatable("it is one person's own")
    fields = {key: given[key] for key in _RULESYNC_KEYS if key in given}
    if isinstance(for_claude := given.get("claudecode"), dict):
        fields |= for_claude
    targets = string_list(given.get("targets", "*"), "targets", path)
    if "*" not in targets:
        hosts = [host.id for host in catalog.every() if {host.id, *host.aliases} & {*targets}]
        if not hosts:
            raise Untranslatable("everyagent knows none of its `targets`")
        fields["hosts"] = hosts
    return frontmatter.write(b"", path, Document(fields, document.body))
