"""A project with one source of each kind. Each text carries a mark, to follow it into the hosts' files."""

from tests.sync import skill

CONFIG = ".everyagent/config.toml"
TEXTS = {
    "rules": {
        "tone": "Write short sentences. MARK-tone\n",
        "forms": '---\npaths: ["web/**/*.tsx", "**/*.css"]\n---\nLabel each field. MARK-forms\n',
        "outage": "---\ndescription: During an outage\non-demand: true\n---\nNo blame. MARK-outage\n",
    },
    "commands": {"mend": "---\ndescription: Mend a ticket\n---\nMend $ARGUMENTS. MARK-mend\n"},
    "agents": {
        "scribe": "---\ndescription: Writes notes\n---\nWrite the notes. MARK-scribe\n",
        "critic": "---\ndescription: Reviews\ntools: Read, Grep, Glob\n---\nReview it. MARK-critic\n",
    },
}
SOURCES = {
    "AGENTS.md": "Use pnpm. MARK-root\n",
    "api/AGENTS.md": "Migrations are append-only. MARK-nested\n",
    ".agents/skills/ship/SKILL.md": skill("ship", "Tag it. MARK-ship"),
    **{
        f".everyagent/{kind}/{name}.md": text for kind, texts in TEXTS.items() for name, text in texts.items()
    },
    CONFIG: """\
[mcp.tracker]
command = "tracker-mcp"
args = ["--mode", "read"]
env = { LEVEL = "2" }

[mcp.wiki]
url = "https://wiki.invalid/mcp"

[permissions]
deny = ["Bash(rm:*)", "mcp__tracker__purge"]
""",
}


def write_sources(repo, files=SOURCES):
    for path, content in files.items():
        repo.write(path, content)
    return repo
