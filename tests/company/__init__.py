"""A company's policy repository, and projects that extend it."""

from tests.scratch import Repo
from tests.sync import replace, skill

CONFIG = ".everyagent/config.toml"
SETTINGS = """\
[mcp.tracker]
command = "tracker-mcp"

[permissions]
allow = ["Bash(touch *)"]
deny = ["Bash(touch denied:*)"]

[hooks.greet]
event = "session-start"
command = "sh .everyagent/scripts/greet.sh"

[gate]
junk = "block"

[gate.commands.licence]
run = "test ! -e unlicensed"
"""
FILES = {
    CONFIG: SETTINGS,
    "AGENTS.md": "Write British English in every message.\n",
    ".agents/skills/review/SKILL.md": skill("review", "Review it, version one."),
    ".everyagent/rules/python.md": "---\npaths: ['**/*.py']\n---\nUse type annotations.\n",
    ".everyagent/commands/ship.md": "---\ndescription: Ship it\n---\nShip the branch.\n",
    ".everyagent/agents/auditor.md": "---\ndescription: Audits a change\n---\nAudit the change.\n",
    ".everyagent/docs/releases.md": "---\ntype: note\ntitle: Releases\nstatus: accepted\n---\nOn Tuesdays.\n",
    ".everyagent/scripts/greet.sh": "echo hello\n",
}


def new_repo(folder, files=()):
    repo = Repo(folder, folder.parent / ".home")
    repo.git("init", "-q")
    for path, text in dict(files).items():
        repo.write(path, text)
    return repo


def publish_policy(folder):
    policy = new_repo(folder / "policy", FILES)
    policy.commit()
    policy.url = f"file://{policy.root}"
    return policy


def change_policy(policy):
    policy.write(".agents/skills/review/SKILL.md", skill("review", "Review it, version two."))
    replace(policy, CONFIG, '"tracker-mcp"', '"tracker-next"')
    policy.commit()


def extend(repo, source, *options, hosts="claude,codex"):
    done = repo.run("init", f"--host={hosts}", "--extends", source, *options)
    repo.commit()
    return done.stdout


def configure(repo, text):
    """Puts top-level keys into the config."""
    replace(repo, CONFIG, "version = 1\n", f"version = 1\n{text}\n")
