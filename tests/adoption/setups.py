"""Random agent setups, in which each text has a mark of its own."""

from itertools import count

from tests.adoption import subagent
from tests.sync import skill

HOSTS = ["claude", "codex", "copilot", "cursor", "gemini", "opencode", "pi", "zed"]
SKILLS = "skills/*/SKILL.md"
# Where each reader looks, as seen on the hosts. Of the patterns in one text, the first that matches wins.
READERS = {
    "claude": [
        "*CLAUDE.md",
        ".claude/CLAUDE.md",
        ".claude/rules/*.md",
        f".claude/{SKILLS}",
        ".claude/commands/*.md",
        ".mcp.json",
    ],
    "codex": ["AGENTS.md", ".codex/config.toml", f".agents/{SKILLS}", f".codex/{SKILLS}"],
    "copilot": [
        "AGENTS.md",
        "CLAUDE.md",
        "GEMINI.md",
        ".github/copilot-instructions.md",
        ".github/instructions/*.md",
        ".claude/rules/*.md",
    ],
    "opencode": ["AGENTS.md CLAUDE.md", ".opencode/commands/*.md", ".opencode/agents/*.md"],
    "pi": ["AGENTS.md CLAUDE.md", ".pi/APPEND_SYSTEM.md"],
    "zed": [".rules .cursorrules .github/copilot-instructions.md AGENTS.md CLAUDE.md GEMINI.md"],
    "cursor": [".cursor/rules/*.mdc", ".cursorrules", ".cursor/mcp.json"],
    "github.com": [".github/copilot-instructions.md", ".github/instructions/*.md", ".github/agents/*.md"],
}
_IGNORED = [
    "*.json",
    "config.toml",
    ".claude/",
    ".agents/",
    ".codex/",
    "opencode.json",
    "GEMINI.md",
    ".*",
    "*.toml",
]


def generate(random):
    """Returns the files, the text of `.gitignore`, and the hosts to select."""
    numbers = count()

    def text():
        return f"This sentence has the mark MARK-{next(numbers)} in it.\n"

    def name():
        return random.choice(["alpha", "beta"])

    def server():
        return {"mcpServers": {name(): {"command": "true", "args": [text().strip()]}}}

    choices = {
        **{
            path: text()
            for path in ("AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "GEMINI.md", ".cursorrules")
        },
        **{path: text() for path in (".github/copilot-instructions.md", "api/CLAUDE.md", "web/AGENTS.md")},
        ".pi/APPEND_SYSTEM.md": text(),
        ".codex/config.toml": f'developer_instructions = "{text().strip()}"\n',
        f".claude/rules/{name()}.md": text(),
        f".cursor/rules/{name()}.mdc": f"---\nalwaysApply: true\n---\n{text()}",
        f".github/instructions/{name()}.instructions.md": f'---\napplyTo: "**"\n---\n{text()}',
        f".claude/commands/do-{name()}.md": text(),
        f".opencode/commands/do-{name()}.md": text(),
        ".github/agents/critic.agent.md": subagent("critic", body=text()),
        ".opencode/agents/scribe.md": f"---\ndescription: Writes\n---\n{text()}",
        ".mcp.json": server(),
        ".cursor/mcp.json": server(),
        ".claude/settings.json": {
            "permissions": {"deny": ["Bash(rm *)", "Read(./.env)"], "allow": ["Bash(ls)"]}
        },
        "opencode.json": {"theme": "dark"},
    }
    for folder in (".claude", ".codex", ".agents"):
        picked = name()
        choices[f"{folder}/skills/{picked}/SKILL.md"] = skill(picked, text())
    files = {path: content for path, content in choices.items() if random.random() < 0.35}
    if "AGENTS.md" in files and random.random() < 0.5:
        files[random.choice(["CLAUDE.md", "GEMINI.md"])] = random.choice(["-> AGENTS.md", files["AGENTS.md"]])
    ignored = "".join(f"{pattern}\n" for pattern in _IGNORED if random.random() < 0.12)
    return files, ignored, random.sample(HOSTS, random.randint(1, 6))
