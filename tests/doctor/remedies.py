"""For each finding of `doctor`: how to provoke it, and what a user does who follows its remedy.

A step is a dictionary of files to write, a shell command, or a function of the repository and the finding.
Every word that starts with `MARK-` stands for content that must not get lost.
"""

import json
import re
from typing import NamedTuple

import tomlkit

from everyagent.gate import state
from everyagent.hosts import catalog
from everyagent.verify import home_settings
from tests.doctor.helpers import INSTRUCTIONS, SKILL, accepted_codex_hooks, amend, program


class Remedy(NamedTuple):
    code: str
    hosts: str
    provoke: list
    says: str  # A part of the remedy's text, which ties `follow` to what is really printed.
    follow: list
    level: str = "problem"
    files: dict | None = None  # These are there before `init`.
    cwd: str = "."


def run_printed_commands(repo, finding):
    for command in re.findall(r"`((?:everyagent|git) [^`]*)`", finding["remedy"]):
        repo.call("sh", "-c", command)


def export(**variables):
    return lambda repo, _finding: repo.env.update(variables)


def install(name, script=""):
    return lambda repo, _finding: repo.env.update(program(repo, name, script))


def set_keys(path, **keys):
    return lambda repo, _finding: amend(repo, path, **keys)


def add_to_config(text):
    return lambda repo, _finding: repo.write(CONFIG, repo.read(CONFIG) + text)


def write_in_home(path, text):
    """`PROJECT` in the text becomes the project's root."""
    return lambda repo, _finding: repo.write(repo.home / path, text.replace("PROJECT", str(repo.root)))


def trust_codex_hooks(repo, _finding):
    trusted = tomlkit.dumps({"projects": {str(repo.root): {"trust_level": "trusted"}}})
    repo.write(repo.home / ".codex/config.toml", trusted + accepted_codex_hooks(repo))


def accept_gemini_subagents(repo, _finding):
    home_settings.acknowledge(catalog.find("gemini").run.trust.acknowledge, repo.root, repo.home)


def forget_gate_python(repo, _finding):
    [record] = (repo.root / ".git").rglob(state.PROGRAM)
    record.write_text(re.sub(r"(?m)^/.*", "/no/such/python", record.read_text(), count=1))


def add_printed_line_to_hooks(repo, finding):
    line = finding["remedy"].partition("`sh`: ")[2]
    for name in ("commit-msg", "pre-push"):
        repo.write(repo.home / "hooks" / name, f"#!/bin/sh\n{line}\n", 0o755)


def servers(**entries):
    return {"mcpServers": entries}


def server(**more):
    return {"command": "sh", "args": ["MARK-server"], **more}


def hooks(event, command, **more):
    return {"hooks": {event: [{"hooks": [{"type": "command", "command": command, **more}]}]}}


def subagent(body, fields=""):
    return f"---\nname: critic\ndescription: Reviews\n{fields}---\n{body}\n"


CONFIG = ".everyagent/config.toml"
SYNC = "everyagent sync"
REPAIR = "everyagent doctor --fix || true"  # Unlike `sync`, it adopts nothing.
SOURCE = ".agents/skills/deploy/SKILL.md"
COPY = ".claude/skills/deploy/SKILL.md"
LOCAL = ".claude/settings.local.json"
DEPLOY = {SOURCE: SKILL.format("MARK-skill")}
RIVAL = SKILL.format("MARK-rival")
TRACKER = {".mcp.json": servers(tracker=server())}
CRITIC = {".everyagent/agents/critic.md": subagent("Review the change. MARK-critic")}
PERSONAL = [
    {"~/.config/everyagent/AGENTS.md": "MARK-personal\n", "~/.claude/settings.json": {}},
    "everyagent init --global",
]
PACK = [
    {"~/.claude/settings.json": {}, "~/.codex/config.toml": "", "~/kit/skills/deploy/SKILL.md": RIVAL},
    "everyagent pack add ~/kit",
]
NO_TRUST_PROMPTS = export(GEMINI_CLI_TRUST_WORKSPACE="true", COPILOT_ALLOW_ALL="true")
DECLARE_TRACKER = add_to_config(
    '[mcp.tracker]\ncommand = "sh"\nargs = ["MARK-server"]\nenv = { TOKEN = "${TOKEN}" }\n'
)
RENAME_USER_SKILL = "cd ~/{}/skills && mv deploy mine && sed -i.old s/deploy/mine/ mine/SKILL.md"

FILES_AND_DRIFT = [
    Remedy(
        "check-failed",
        hosts="claude",
        provoke=[{"~/.claude/settings.json": '{"model": "MARK-model"'}],
        says="Fix that",
        follow=["echo } >> ~/.claude/settings.json"],
        level="not checked",
    ),
    Remedy(
        "no-plan",
        hosts="claude",
        provoke=[{".everyagent/rules/tone.md": "---\npaths: src\nMARK-rule\n"}],
        says="Fix that",
        follow=[{".everyagent/rules/tone.md": "---\npaths: src\n---\nMARK-rule\n"}, SYNC],
        level="not checked",
    ),
    Remedy(
        "config-conflict",
        hosts="claude",
        provoke=[
            {LOCAL: "<" * 7 + ' ours\n{"model": "MARK-model"}\n' + "=" * 7 + "\n{}\n" + ">" * 7 + " theirs\n"}
        ],
        says="Resolve the merge conflict",
        follow=[{LOCAL: {"model": "MARK-model"}}],
    ),
    Remedy(
        "config-unparsable",
        hosts="claude",
        provoke=[{".claude/settings.json": '{"model": "MARK-model"'}],
        says="`everyagent doctor --fix`",
        follow=["everyagent doctor --fix --yes"],
    ),
    Remedy(
        "strict-json",
        hosts="claude",
        provoke=[{".mcp.json": "// Ours\n" + json.dumps(TRACKER[".mcp.json"])}],
        says="plain JSON",
        follow=[TRACKER],
    ),
    Remedy(
        "out-of-date",
        hosts="claude",
        provoke=[DEPLOY],
        says="Run `everyagent sync`",
        follow=[run_printed_commands],
    ),
    Remedy(
        "out-of-date",
        hosts="claude",
        provoke=[f"echo MARK-edit >> {COPY}", {".everyagent/rules/a.md": "MARK-rule\n"}],
        says=f"Settle the edit in {COPY}",
        follow=["everyagent sync"],
        files=DEPLOY,
    ),
    Remedy(
        "edited-copy",
        hosts="claude",
        provoke=[f"echo MARK-edit >> {COPY}"],
        says="`everyagent sync`",
        follow=["everyagent sync"],
        files=DEPLOY,
    ),
]

USER_SETUP = [
    Remedy(
        "personal-drift",
        hosts="claude",
        provoke=[*PERSONAL, "echo MARK-more >> ~/.config/everyagent/AGENTS.md"],
        says="Run `everyagent sync --global`",
        follow=[run_printed_commands],
    ),
    Remedy(
        "personal-drift",
        hosts="claude",
        provoke=[{f"~/.config/everyagent/{SOURCE}": RIVAL}, *PERSONAL, f"echo MARK-edit >> ~/{COPY}"],
        says="`everyagent sync --global`",
        follow=["everyagent sync --global"],
    ),
    Remedy(
        "plugin-stale",
        hosts="opencode",
        provoke=[
            "everyagent plugin install --host opencode",
            "rm ~/.config/opencode/everyagent-plugin/shim.js",
        ],
        says="plugin update",
        follow=[run_printed_commands],
    ),
    Remedy(
        "pack-damaged",
        hosts="claude",
        provoke=[*PACK, f"chmod u+w ~/{SOURCE}; echo MARK-edit >> ~/{SOURCE}"],
        says="`everyagent doctor --fix`",
        follow=[run_printed_commands],
    ),
    Remedy(
        "pack-store-damaged",
        hosts="claude",
        provoke=[*PACK, f"chmod u+w ~/{COPY}; echo MARK-edit >> ~/{COPY}"],
        says="Copy out any edit",
        follow=[f"cp ~/{COPY} ~/saved.md", run_printed_commands],
    ),
]

GATE = [
    Remedy(
        "no-repository",
        hosts="claude",
        provoke=["rm -rf .git"],
        says="`git init`",
        follow=[run_printed_commands],
    ),
    Remedy(
        "gate-not-installed",
        hosts="claude",
        provoke=["rm -r .git/hooks", "git config --unset include.path"],
        says="`everyagent sync`",
        follow=[run_printed_commands],
    ),
    Remedy(
        "gate-needs-line",
        hosts="claude",
        # The second setting makes a recent git act like an older one.
        provoke=["git config core.hooksPath ~/hooks", "git config hook.everyagent-commit-msg.enabled false"],
        says="run this line",
        follow=[add_printed_line_to_hooks],
    ),
    Remedy(
        "gate-python-missing",
        hosts="claude",
        provoke=[forget_gate_python],
        says="`everyagent sync`",
        follow=[run_printed_commands],
    ),
    Remedy(
        "gate-bypassed",
        hosts="gemini",
        provoke=[add_to_config('[host.gemini]\nwithout = ["hooks"]\n'), SYNC],
        says="out of `without`",
        follow=[f"sed -i.old 's/without = .\"hooks\"./without = []/' {CONFIG}", SYNC],
    ),
    Remedy(
        "command-untrusted",
        hosts="claude",
        provoke=[add_to_config('[gate.commands.lint]\nrun = "true MARK-lint"\n')],
        says="`everyagent sync`",
        follow=[run_printed_commands],
    ),
]

# These steps write what the host writes when the user accepts. tests/real/traps/ shows that it agrees.
APPROVALS = [
    Remedy(
        "folder-untrusted",
        hosts="grok",
        provoke=["mkdir ~/.grok"],
        says="trust the folder",
        follow=[write_in_home(".grok/trusted_folders.toml", '[folders."PROJECT"]\ntrusted = true\n')],
    ),
    Remedy(
        "hook-untrusted",
        hosts="codex",
        provoke=["mkdir ~/.codex"],
        says="accept the hooks",
        follow=[trust_codex_hooks],
    ),
    Remedy(
        "subagent-untrusted",
        hosts="gemini",
        provoke=["mkdir ~/.gemini", NO_TRUST_PROMPTS],
        says="accept the subagents",
        follow=[accept_gemini_subagents],
        files=CRITIC,
    ),
    Remedy(
        "server-unapproved",
        hosts="qwen",
        provoke=["mkdir ~/.qwen", export(TOKEN="x"), DECLARE_TRACKER, SYNC],
        says="qwen mcp approve",
        follow=[write_in_home(".qwen/mcpApprovals.json", '{"PROJECT": {"tracker": {"status": "approved"}}}')],
    ),
]

SETTINGS = [
    Remedy(
        "host-too-old",
        hosts="claude",
        provoke=[install("claude", "echo 2.0.0")],
        says="to 2.1.277 or newer",
        follow=[install("claude", "echo 2.1.277")],
    ),
    Remedy(
        "wrong-setting",
        hosts="claude",
        provoke=[{LOCAL: {"disableAllHooks": True, "model": "MARK-model"}}],
        says="Set it to false",
        follow=[set_keys(LOCAL, disableAllHooks=False)],
    ),
    Remedy(
        "signs-commits",
        hosts="claude",
        provoke=[{LOCAL: {"attribution": {"commit": "By me"}}}],
        says='{"commit": "", "pr": "", "sessionUrl": false}',
        follow=[set_keys(LOCAL, attribution={"commit": "", "pr": "", "sessionUrl": False})],
        level="note",
    ),
    Remedy(
        "user-setting-replaced",
        hosts="aider",
        provoke=[{"~/.aider.conf.yml": "read: [own.md]\n", "~/own.md": "MARK-own"}],
        says="Take `read` out",
        follow=[{"~/.aider.conf.yml": ""}],
    ),
    Remedy(
        "ignored-file",
        hosts="codex",
        provoke=[{".codex/AGENTS.md": "MARK-stray\n"}],
        says="into the root's AGENTS.md",
        follow=["(echo; cat .codex/AGENTS.md) >> AGENTS.md; rm .codex/AGENTS.md"],
    ),
    Remedy(
        "ignored-file",
        hosts="gemini",
        provoke=[{".gemini/commands/ship.md": "MARK-ship\n"}],
        says="to .everyagent/commands/",
        follow=[
            "mkdir .everyagent/commands; mv .gemini/commands/ship.md .everyagent/commands",
            run_printed_commands,
        ],
    ),
    Remedy(
        "ignored-file",
        hosts="copilot",
        provoke=[{".copilot/mcp-config.json": servers(tracker=server())}],
        says="Declare the servers",
        follow=[export(TOKEN="x"), DECLARE_TRACKER, run_printed_commands],
    ),
    Remedy(
        "ignored-file",
        hosts="opencode",
        provoke=[{".opencode/plugins/team.mjs": "// MARK-plugin\n"}],
        says="Rename it to .js",
        follow=["cd .opencode/plugins && mv team.mjs team.js"],
    ),
    Remedy(
        "ignored-file",
        hosts="pi",
        provoke=[{".pi/skill/deploy/SKILL.md": RIVAL}],
        says="to .agents/skills/",
        follow=["mkdir -p .agents && mv .pi/skill .agents/skills"],
    ),
    Remedy(
        "ignored-key",
        hosts="copilot",
        provoke=[{".github/copilot/settings.json": {"includeCoAuthoredBy": False}}],
        says="to your own settings",
        follow=[NO_TRUST_PROMPTS, "mkdir ~/.copilot && mv .github/copilot/settings.json ~/.copilot"],
        level="note",
    ),
    Remedy(
        "listed-plugin-missing",
        hosts="opencode",
        provoke=[{"opencode.json": {"plugin": ["./taem.js"]}, "team.js": "MARK-js"}],
        says="Correct the path",
        follow=[{"opencode.json": {"plugin": ["./team.js"]}}],
        level="note",
    ),
    Remedy(
        "listed-plugin-twice",
        hosts="kilo",
        provoke=[
            {"kilo.json": {"plugin": ["./team.js"]}, "team.js": "MARK-js", ".kilo/plugin/team.js": "MARK-js"}
        ],
        says="Delete .kilo/plugin/team.js",
        follow=["rm .kilo/plugin/team.js"],
        level="note",
    ),
]

BOTH = {"pluginConfigs": {"agents-md@builtin": {"options": {"instructionFiles": "claude-md-and-agents-md"}}}}
API = {"api/AGENTS.md": "MARK-api\n"}
INSTRUCTION_FILES = [
    Remedy(
        "hidden",
        hosts="codex",
        provoke=[{".gitignore": "*.override.md\n", "AGENTS.override.md": "MARK-mine\n"}],
        says="Move its text into AGENTS.md",
        follow=["(echo; cat AGENTS.override.md) >> AGENTS.md; rm AGENTS.override.md"],
    ),
    Remedy(
        "hidden",
        hosts="claude",
        provoke=[{"CLAUDE.local.md": "MARK-mine\n"}],
        says="Add the line `@AGENTS.md`",
        follow=["echo @AGENTS.md >> CLAUDE.local.md"],
    ),
    Remedy(
        "hidden",
        hosts="claude",
        provoke=[{".gitignore": "CLAUDE.md\n", ".claude/CLAUDE.md": "MARK-mine\n"}],
        says="Add the line `@../AGENTS.md`",
        follow=["echo @../AGENTS.md >> .claude/CLAUDE.md"],
    ),
    Remedy(
        "hidden",
        hosts="claude",
        provoke=[{"api/CLAUDE.local.md": "MARK-mine\n"}],
        says="Add the line `@AGENTS.md`",
        follow=["echo @AGENTS.md >> api/CLAUDE.local.md"],
        files=API,
    ),
    Remedy(
        "hidden",
        hosts="claude",
        provoke=[{"CLAUDE.local.md": "@AGENTS.md\nMARK-mine\n"}],
        says="Create api/CLAUDE.local.md with the line `@AGENTS.md`",
        follow=[{"api/CLAUDE.local.md": "@AGENTS.md\n"}],
        files=API,
    ),
    Remedy(
        "setting-repeats-instructions",
        hosts="claude",
        provoke=[{"~/.claude/settings.json": BOTH}],
        says="Take that key out",
        follow=[{"~/.claude/settings.json": {}}],
        level="note",
        files={"CLAUDE.md": "MARK-claude\n"},
    ),
    Remedy(
        "instructions-garbled",
        hosts="codex",
        provoke=[{"AGENTS.md": INSTRUCTIONS.encode("utf-16")}],
        says="UTF-8",
        follow=[{"AGENTS.md": INSTRUCTIONS}],
    ),
    Remedy(
        "instructions-cut",
        hosts="codex",
        provoke=[],
        says="`project_doc_max_bytes = 57`",
        follow=["sed -i.old s/=.10$/=57/ .codex/config.toml"],
        files={".codex/config.toml": "project_doc_max_bytes = 10\n"},
    ),
    Remedy(
        "stale-reference",
        hosts="codex",
        provoke=["git add -A", "git commit -qnm Save", "git mv src/old.py src/new.py"],
        says="`src/new.py`",
        follow=["sed -i.old s/old.py/new.py/ AGENTS.md"],
        files={"AGENTS.md": "See `src/old.py`. MARK-root\n", "src/old.py": "ROWS = 1\n"},
    ),
    Remedy(
        "over-budget",
        hosts="codex",
        provoke=[add_to_config("[gate.context]\nmax_tokens = 10\n")],
        says="raise `max_tokens`",
        follow=["sed -i.old 's/max_tokens = 10/max_tokens = 100/' .everyagent/config.toml"],
    ),
    Remedy(
        "instructions-rejected",
        hosts="hermes",
        provoke=[{"AGENTS.md": "Check in with Sam. MARK-sam\n"}],
        says="other words",
        follow=[{"AGENTS.md": "Ask Sam. MARK-sam\n"}],
    ),
    Remedy(
        "import-lost",
        hosts="claude",
        provoke=[],
        says="Move that text into AGENTS.md",
        follow=["mv more.md AGENTS.md", SYNC],
        level="note",
        files={"AGENTS.md": "@more.md\n", "more.md": "MARK-more\n", "api/x": ""},
        cwd="api",
    ),
]

PROMPTS_AND_SKILLS = [
    Remedy(
        "rule-repeats-instructions",
        hosts="claude",
        provoke=[{".claude/rules/all.md": INSTRUCTIONS}],
        says="Delete .claude/rules/all.md",
        follow=["rm .claude/rules/all.md", run_printed_commands],
        level="note",
    ),
    Remedy(
        "rule-repeats-instructions",
        hosts="claude",
        provoke=[{".everyagent/rules/all.md": INSTRUCTIONS}, SYNC],
        says="Delete .everyagent/rules/all.md",
        follow=["rm .everyagent/rules/all.md", run_printed_commands],
        level="note",
    ),
    Remedy(
        "rule-clash",
        hosts="kilo",
        provoke=[{".kilocode/rules/tone.md": "MARK-old\n"}],
        says="Rename .kilocode/rules/tone.md",
        follow=["cd .kilocode/rules && mv tone.md old.md"],
        files={".everyagent/rules/tone.md": "MARK-new\n"},
    ),
    Remedy(
        "skill-twice",
        hosts="codex",
        provoke=[{f"~/{SOURCE}": RIVAL}],
        says="Rename",
        follow=[RENAME_USER_SKILL.format(".agents")],
        level="note",
        files=DEPLOY,
    ),
    Remedy(
        "skill-clash",
        hosts="claude",
        provoke=[{f"~/{COPY}": RIVAL}],
        says="Rename",
        follow=[RENAME_USER_SKILL.format(".claude")],
        files=DEPLOY,
    ),
    Remedy(
        "skill-ambiguous",
        hosts="hermes",
        provoke=[
            {
                "~/.hermes/config.yaml": {"skills": {"external_dirs": ["${PWD}/.agents/skills"]}},
                "~/.hermes/skills/deploy/SKILL.md": RIVAL,
            }
        ],
        says="Rename",
        follow=[RENAME_USER_SKILL.format(".hermes")],
        files=DEPLOY,
    ),
    Remedy(
        "command-clash",
        hosts="claude",
        provoke=[{"~/.claude/commands/ship.md": "MARK-mine\n"}],
        says="Rename",
        follow=["cd ~/.claude/commands && mv ship.md mine.md"],
        files={".everyagent/commands/ship.md": "MARK-ship\n"},
    ),
    Remedy(
        "subagent-invalid",
        hosts="qwen",
        provoke=[],
        says="In .everyagent/agents/critic.md, say more",
        follow=["echo Review the change. >> .everyagent/agents/critic.md", SYNC],
        files={".everyagent/agents/critic.md": subagent("MARK-a")},
    ),
    Remedy(
        "subagent-invalid",
        hosts="gemini",
        provoke=[{".gemini/agents/critic.md": subagent("MARK-a", "color: blue\n")}],
        says="take that key out",
        follow=[{".gemini/agents/critic.md": subagent("MARK-a")}],
    ),
    Remedy(
        "subagent-invalid",
        hosts="opencode",
        provoke=[{".opencode/agents/critic.md": subagent("MARK-a", "tools: Read\n")}],
        says="to .everyagent/agents/",
        follow=[
            "mv .opencode/agents .everyagent/",
            run_printed_commands,
            "grep -q deny .opencode/agent*/critic.md",
        ],
    ),
]

OPENCODE_SERVER = {"type": "local", "command": ["sh", "MARK-server"], "environment": {"TOKEN": "{env:TOKEN}"}}
CODEX_SERVER = '[mcp_servers.tracker]\ncommand = "sh"\nargs = ["MARK-server"]\nenv = { TOKEN = "${TOKEN}" }\n'
SERVERS = [
    Remedy(
        "server-variable-unset",
        hosts="claude",
        provoke=[DECLARE_TRACKER, SYNC],
        says="Export it",
        follow=[export(TOKEN="x")],
        level="note",
    ),
    Remedy(
        "server-program-missing",
        hosts="claude",
        provoke=["mkdir ~/.claude"],
        says="Install it",
        follow=[install("tracker")],
        files={".mcp.json": servers(tracker=server(command="tracker"))},
    ),
    Remedy(
        "server-secret-withheld",
        hosts="codex",
        provoke=[export(TRACKER_TOKEN="x")],
        says='`TRACKER_TOKEN = "${TRACKER_TOKEN}"`',
        follow=[add_to_config('[mcp.tracker.env]\nTRACKER_TOKEN = "${TRACKER_TOKEN}"\n'), SYNC],
        level="note",
        files=TRACKER,
    ),
    Remedy(
        "server-declined",
        hosts="claude",
        provoke=[{LOCAL: {"disabledMcpjsonServers": ["tracker"]}}],
        says="out of `disabledMcpjsonServers`",
        follow=[{LOCAL: {"disabledMcpjsonServers": []}}],
        level="note",
        files=TRACKER,
    ),
    Remedy(
        "server-file-dropped",
        hosts="kilo",
        provoke=[{"opencode.json": {"mcp": {"tracker": OPENCODE_SERVER}}}],
        says="to `[mcp]` in the config",
        follow=[{"opencode.json": {}}, DECLARE_TRACKER, run_printed_commands],
    ),
    Remedy(
        "server-file-hidden",
        hosts="copilot",
        provoke=[{".mcp.json": servers(), ".github/mcp.json": servers(a=server())}],
        says="`everyagent init`",
        follow=[run_printed_commands],
    ),
    Remedy(
        "server-variable-literal",
        hosts="claude",
        provoke=[{".mcp.json": servers(a=server(env={"T": "${env:TOKEN}"}))}],
        says="Write it as `${TOKEN}`",
        follow=[{".mcp.json": servers(a=server(env={"T": "${TOKEN}"}))}],
    ),
    Remedy(
        "server-variable-literal",
        hosts="codex",
        provoke=[{".codex/config.toml": CODEX_SERVER}, REPAIR],
        says="to `[mcp]` in the config",
        follow=["rm .codex/config.toml", DECLARE_TRACKER, run_printed_commands],
    ),
    Remedy(
        "server-misread",
        hosts="claude",
        provoke=[{".mcp.json": servers(a={"url": "https://example.invalid/MARK-url"})}],
        says='`"type": "http"`',
        follow=[{".mcp.json": servers(a={"type": "http", "url": "https://example.invalid/MARK-url"})}],
    ),
]

HOOKS = [
    Remedy(
        "hook-program-missing",
        hosts="claude",
        provoke=[{LOCAL: hooks("Stop", "./stop.sh"), "stop.sh": "# MARK-hook\n"}],
        says="Install it",
        follow=["chmod +x stop.sh"],
    ),
    Remedy(
        "hook-twice",
        hosts="copilot",
        provoke=[
            {
                LOCAL: hooks("Stop", "echo MARK-a"),
                ".github/hooks/team.json": hooks("agentStop", "echo MARK-a"),
            }
        ],
        says="the file that only this host reads",
        follow=["rm .github/hooks/team.json"],
        level="note",
    ),
    Remedy(
        "hook-misread",
        hosts="copilot",
        provoke=[{LOCAL: hooks("Stop", "echo", args=["MARK-a"])}],
        says="into `command`",
        follow=[{LOCAL: hooks("Stop", "echo MARK-a")}],
    ),
    Remedy(
        "hook-file-hidden",
        hosts="droid",
        provoke=[{".factory/hooks.json": hooks("PreToolUse", "echo MARK-a")["hooks"]}],
        says="`everyagent sync`",
        follow=[run_printed_commands],
    ),
]

BROKEN_SKILL = "---\nname: deploy\ndescription: MARK-skill\n"
INVENTORY = [
    Remedy(
        "link-outside",
        hosts="claude",
        provoke=[{"~/skills/deploy/SKILL.md": RIVAL}, "mkdir .agents; ln -s ~/skills .agents"],
        says="Replace the link",
        follow=["rm .agents/skills; cp -r ~/skills .agents", SYNC],
    ),
    Remedy(
        "invalid-skill",
        hosts="claude",
        provoke=[{SOURCE: "---\nname: deploy\n---\nMARK-skill\n"}, SYNC],
        says="Fix the skill",
        follow=[DEPLOY, SYNC],
    ),
    Remedy(
        "unreadable",
        hosts="claude",
        provoke=[],
        says="Fix the file",
        follow=[DEPLOY, run_printed_commands],
        files={SOURCE: BROKEN_SKILL},
    ),
    Remedy(
        "unreadable",
        hosts="claude,codex",
        provoke=[],
        says="Fix the file",
        follow=[{".claude/agents/critic.md": subagent("MARK-a")}, run_printed_commands],
        level="note",
        files={".claude/agents/critic.md": "---\nname: critic\nMARK-a\n"},
    ),
    Remedy(
        "own-version",
        hosts="claude",
        provoke=[DEPLOY | {COPY: RIVAL}, SYNC],
        says="`everyagent init --prefer HOST`",
        follow=["everyagent init --prefer claude"],
        level="note",
    ),
    Remedy(
        "conflict",
        hosts="claude,opencode",
        provoke=[],
        says="`everyagent init --prefer HOST`",
        follow=["everyagent init --prefer claude"],
        level="note",
        files={".claude/commands/ship.md": "MARK-one\n", ".opencode/commands/ship.md": "MARK-two\n"},
    ),
    Remedy(
        "twice",
        hosts="claude,copilot",
        provoke=[],
        says="just one of these files",
        follow=["rm CLAUDE.md", SYNC],
        level="note",
        files={"CLAUDE.md": "@AGENTS.md\n"},
    ),
    Remedy(
        "needs-plugin",
        hosts="kimi",
        provoke=[],
        says="`everyagent plugin install --host kimi`",
        follow=[run_printed_commands],
        level="note",
    ),
    Remedy(
        "only-in-folder",
        hosts="codex",
        provoke=[],
        says="a rule with `paths`",
        follow=[
            {".everyagent/rules/api.md": "---\npaths: [api/**]\n---\nMARK-api\n"},
            "rm api/AGENTS.md",
            SYNC,
        ],
        level="note",
        files=API,
    ),
    Remedy(
        "no-main-instructions",
        hosts="claude,codex",
        provoke=["mv AGENTS.md CLAUDE.md", REPAIR],
        says="`everyagent init`",
        follow=[run_printed_commands],
    ),
    Remedy(
        "wrong-case",
        hosts="claude,codex",
        provoke=["git add AGENTS.md && git mv AGENTS.md Agents.md", REPAIR],
        says="git mv",
        follow=["git mv Agents.md AGENTS.md", run_printed_commands],
    ),
    Remedy(
        "not-adopted",
        hosts="claude,codex",
        provoke=[{COPY: RIVAL}],
        says="`everyagent init`",
        follow=[run_printed_commands],
        level="note",
    ),
    Remedy(
        "host-instructions",
        hosts="claude,codex",
        provoke=[],
        says="`everyagent init --share FILE`",
        follow=["everyagent init --share CLAUDE.md"],
        level="note",
        files={"CLAUDE.md": "MARK-claude\n"},
    ),
    Remedy(
        "nested",
        hosts="claude,codex",
        provoke=[{"web/.claude/commands/deploy.md": "Deploy the site.\n"}],
        says="to the root's sources",
        follow=["mkdir -p .everyagent/commands && mv web/.claude/commands/* .everyagent/commands", SYNC],
        level="note",
    ),
]

REMEDIES = [
    *FILES_AND_DRIFT,
    *USER_SETUP,
    *GATE,
    *APPROVALS,
    *SETTINGS,
    *INSTRUCTION_FILES,
    *PROMPTS_AND_SKILLS,
    *SERVERS,
    *HOOKS,
    *INVENTORY,
]
