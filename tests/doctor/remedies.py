"""For each finding of `doctor`: how to provoke it, and what a user does who follows its remedy.

A step is a dictionary of files to write, a shell command, or a function of the repository and the finding.
Every word that starts with `MARK-` stands for content that must not get lost.
"""

import json
import re
from typing import NamedTuple

import tomlkit

from everyagent import project
from everyagent.doctor import codex_hook_hash
from everyagent.doctor.context import Setup
from everyagent.doctor.hook_files import read_hooks
from everyagent.gate import state
from everyagent.hosts import catalog
from everyagent.verify import scratch_home
from tests.doctor.helpers import INSTRUCTIONS, SKILL, amend, program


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
    codex, root = catalog.find("codex"), str(repo.root)
    hashes = {
        codex_hook_hash.key_of(root, codex, found): {"trusted_hash": codex_hook_hash.hash_of(codex, found)}
        for found in read_hooks(Setup(root), codex, codex.events.path)
    }
    trusted = {"projects": {root: {"trust_level": "trusted"}}, "hooks": {"state": hashes}}
    repo.write(repo.home / ".codex/config.toml", tomlkit.dumps(trusted))


def accept_gemini_subagents(repo, _finding):
    scratch_home.acknowledge(catalog.find("gemini").run.trust.acknowledge, repo.root, repo.home)


def forget_gate_python(repo, _finding):
    [record] = (repo.root / ".git").rglob(state.PROGRAM)
    assert project.clone_store(str(repo.root)).read_lines(state.PROGRAM)
    record.write_text(re.sub(r"(?m)^/.*", "/no/such/python", record.read_text(), count=1))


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

# fmt: off
FILES_AND_DRIFT = [
    Remedy("check-failed", "claude", [{"~/.claude/settings.json": '{"model": "MARK-model"'}],
           "Fix that", ["echo } >> ~/.claude/settings.json"], level="not checked"),
    Remedy("no-plan", "claude", [{".everyagent/rules/tone.md": "---\npaths: src\nMARK-rule\n"}],
           "Fix that", [{".everyagent/rules/tone.md": "---\npaths: src\n---\nMARK-rule\n"}, SYNC],
           level="not checked"),
    Remedy("config-conflict", "claude",
           [{LOCAL: '<' * 7 + ' ours\n{"model": "MARK-model"}\n' + '=' * 7 + '\n{}\n' + '>' * 7 + ' theirs\n'}],
           "Resolve the merge conflict", [{LOCAL: {"model": "MARK-model"}}]),
    Remedy("config-unparsable", "claude", [{".claude/settings.json": '{"model": "MARK-model"'}],
           "`everyagent doctor --fix`", ["everyagent doctor --fix --yes"]),
    Remedy("strict-json", "claude", [{".mcp.json": "// Ours\n" + json.dumps(TRACKER[".mcp.json"])}],
           "plain JSON", [TRACKER]),
    Remedy("out-of-date", "claude", [DEPLOY], "Run `everyagent sync`", [run_printed_commands]),
    Remedy("out-of-date", "claude", [f"echo MARK-edit >> {COPY}", {".everyagent/rules/a.md": "MARK-rule\n"}],
           f"Settle the edit in {COPY}", ["everyagent sync --pull"], files=DEPLOY),
    Remedy("edited-copy", "claude", [f"echo MARK-edit >> {COPY}"],
           "`everyagent sync --pull`", ["everyagent sync --pull"], files=DEPLOY),
]

USER_SETUP = [
    Remedy("personal-drift", "claude", [*PERSONAL, "echo MARK-more >> ~/.config/everyagent/AGENTS.md"],
           "Run `everyagent sync --global`", [run_printed_commands]),
    Remedy("personal-drift", "claude",
           [{f"~/.config/everyagent/{SOURCE}": RIVAL}, *PERSONAL, f"echo MARK-edit >> ~/{COPY}"],
           "`everyagent sync --global --pull`", ["everyagent sync --global --pull"]),
    Remedy("plugin-stale", "opencode",
           ["everyagent plugin install --host opencode", "rm ~/.config/opencode/everyagent-plugin/shim.js"],
           "plugin update", [run_printed_commands]),
    Remedy("pack-damaged", "claude", [*PACK, f"chmod u+w ~/{SOURCE}; echo MARK-edit >> ~/{SOURCE}"],
           "`everyagent doctor --fix`", [run_printed_commands]),
    Remedy("pack-store-damaged", "claude", [*PACK, f"chmod u+w ~/{COPY}; echo MARK-edit >> ~/{COPY}"],
           "Copy out any edit", [f"cp ~/{COPY} ~/saved.md", run_printed_commands]),
]

GATE = [
    Remedy("no-repository", "claude", ["rm -rf .git"], "`git init`", [run_printed_commands]),
    Remedy("gate-not-installed", "claude", ["rm -r .git/hooks"], "`everyagent sync`", [run_printed_commands]),
    Remedy("gate-python-missing", "claude", [forget_gate_python], "`everyagent sync`", [run_printed_commands]),
    Remedy("gate-bypassed", "gemini", [add_to_config('[host.gemini]\nwithout = ["hooks"]\n'), SYNC],
           "out of `without`", [f"sed -i.old 's/without = .\"hooks\"./without = []/' {CONFIG}", SYNC]),
    Remedy("command-untrusted", "claude", [add_to_config('[gate.commands.lint]\nrun = "true MARK-lint"\n')],
           "`everyagent sync`", [run_printed_commands]),
]

# These steps write what the host writes when the user accepts. tests/real/traps/ shows that it agrees.
APPROVALS = [
    Remedy("folder-untrusted", "grok", ["mkdir ~/.grok"], "trust the folder",
           [write_in_home(".grok/trusted_folders.toml", '[folders."PROJECT"]\ntrusted = true\n')]),
    Remedy("hook-untrusted", "codex", ["mkdir ~/.codex"], "accept the hooks", [trust_codex_hooks]),
    Remedy("subagent-untrusted", "gemini", ["mkdir ~/.gemini", NO_TRUST_PROMPTS],
           "accept the subagents", [accept_gemini_subagents], files=CRITIC),
    Remedy("server-unapproved", "qwen", ["mkdir ~/.qwen", export(TOKEN="x"), DECLARE_TRACKER, SYNC],
           "qwen mcp approve",
           [write_in_home(".qwen/mcpApprovals.json", '{"PROJECT": {"tracker": {"status": "approved"}}}')]),
]

SETTINGS = [
    Remedy("host-too-old", "claude", [install("claude", "echo 2.0.0")],
           "to 2.1.277 or newer", [install("claude", "echo 2.1.277")]),
    Remedy("wrong-setting", "claude", [{LOCAL: {"disableAllHooks": True, "model": "MARK-model"}}],
           "Set it to false", [set_keys(LOCAL, disableAllHooks=False)]),
    Remedy("signs-commits", "claude", [{LOCAL: {"attribution": {"commit": "By me"}}}],
           '{"commit": "", "pr": ""}', [set_keys(LOCAL, attribution={"commit": "", "pr": ""})], level="note"),
    Remedy("user-setting-replaced", "aider", [{"~/.aider.conf.yml": "read: [own.md]\n", "~/own.md": "MARK-own"}],
           "Take `read` out", [{"~/.aider.conf.yml": ""}]),
    Remedy("ignored-file", "codex", [{".codex/AGENTS.md": "MARK-stray\n"}], "into the root's AGENTS.md",
           ["(echo; cat .codex/AGENTS.md) >> AGENTS.md; rm .codex/AGENTS.md"]),
    Remedy("ignored-file", "gemini", [{".gemini/commands/ship.md": "MARK-ship\n"}], "to .everyagent/commands/",
           ["mkdir .everyagent/commands; mv .gemini/commands/ship.md .everyagent/commands", run_printed_commands]),
    Remedy("ignored-file", "copilot", [{".copilot/mcp-config.json": servers(tracker=server())}],
           "Declare the servers", [export(TOKEN="x"), DECLARE_TRACKER, run_printed_commands]),
    Remedy("ignored-file", "opencode", [{".opencode/plugins/team.mjs": "// MARK-plugin\n"}],
           "Rename it to .js", ["cd .opencode/plugins && mv team.mjs team.js"]),
    Remedy("ignored-file", "pi", [{".pi/skill/deploy/SKILL.md": RIVAL}],
           "to .agents/skills/", ["mkdir -p .agents && mv .pi/skill .agents/skills"]),
    Remedy("ignored-key", "copilot", [{".github/copilot/settings.json": {"includeCoAuthoredBy": False}}],
           "to your own settings",
           [NO_TRUST_PROMPTS, "mkdir ~/.copilot && mv .github/copilot/settings.json ~/.copilot"], level="note"),
    Remedy("listed-plugin-missing", "opencode", [{"opencode.json": {"plugin": ["./taem.js"]}, "team.js": "MARK-js"}],
           "Correct the path", [{"opencode.json": {"plugin": ["./team.js"]}}], level="note"),
    Remedy("listed-plugin-twice", "kilo",
           [{"kilo.json": {"plugin": ["./team.js"]}, "team.js": "MARK-js", ".kilo/plugin/team.js": "MARK-js"}],
           "Delete .kilo/plugin/team.js", ["rm .kilo/plugin/team.js"], level="note"),
]

BOTH = {"pluginConfigs": {"agents-md@builtin": {"options": {"instructionFiles": "claude-md-and-agents-md"}}}}
API = {"api/AGENTS.md": "MARK-api\n"}
INSTRUCTION_FILES = [
    Remedy("hidden", "codex", [{".gitignore": "*.override.md\n", "AGENTS.override.md": "MARK-mine\n"}],
           "Move its text into AGENTS.md",
           ["(echo; cat AGENTS.override.md) >> AGENTS.md; rm AGENTS.override.md"]),
    Remedy("hidden", "claude", [{"CLAUDE.local.md": "MARK-mine\n"}],
           "Add the line `@AGENTS.md`", ["echo @AGENTS.md >> CLAUDE.local.md"]),
    Remedy("hidden", "claude", [{".gitignore": "CLAUDE.md\n", ".claude/CLAUDE.md": "MARK-mine\n"}],
           "Add the line `@../AGENTS.md`", ["echo @../AGENTS.md >> .claude/CLAUDE.md"]),
    Remedy("hidden", "claude", [{"api/CLAUDE.local.md": "MARK-mine\n"}],
           "Add the line `@AGENTS.md`", ["echo @AGENTS.md >> api/CLAUDE.local.md"], files=API),
    Remedy("hidden", "claude", [{"CLAUDE.local.md": "@AGENTS.md\nMARK-mine\n"}],
           "Create api/CLAUDE.local.md with the line `@AGENTS.md`", [{"api/CLAUDE.local.md": "@AGENTS.md\n"}],
           files=API),
    Remedy("setting-repeats-instructions", "claude", [{"~/.claude/settings.json": BOTH}],
           "Take that key out", [{"~/.claude/settings.json": {}}], level="note",
           files={"CLAUDE.md": "MARK-claude\n"}),
    Remedy("instructions-garbled", "codex", [{"AGENTS.md": INSTRUCTIONS.encode("utf-16")}],
           "UTF-8", [{"AGENTS.md": INSTRUCTIONS}]),
    Remedy("instructions-cut", "codex", [], "`project_doc_max_bytes = 57`",
           ["sed -i.old s/=.10$/=57/ .codex/config.toml"],
           files={".codex/config.toml": "project_doc_max_bytes = 10\n"}),
    Remedy("instructions-rejected", "hermes", [{"AGENTS.md": "Check in with Sam. MARK-sam\n"}],
           "other words", [{"AGENTS.md": "Ask Sam. MARK-sam\n"}]),
    Remedy("import-lost", "claude", [], "Move that text into AGENTS.md", ["mv more.md AGENTS.md", SYNC], level="note",
           files={"AGENTS.md": "@more.md\n", "more.md": "MARK-more\n", "api/x": ""}, cwd="api"),
]

PROMPTS_AND_SKILLS = [
    Remedy("rule-repeats-instructions", "claude", [{".claude/rules/all.md": INSTRUCTIONS}],
           "Delete .claude/rules/all.md", ["rm .claude/rules/all.md", run_printed_commands], level="note"),
    Remedy("rule-repeats-instructions", "claude", [{".everyagent/rules/all.md": INSTRUCTIONS}, SYNC],
           "Delete .everyagent/rules/all.md", ["rm .everyagent/rules/all.md", run_printed_commands],
           level="note"),
    Remedy("rule-clash", "kilo", [{".kilocode/rules/tone.md": "MARK-old\n"}],
           "Rename .kilocode/rules/tone.md", ["cd .kilocode/rules && mv tone.md old.md"],
           files={".everyagent/rules/tone.md": "MARK-new\n"}),
    Remedy("skill-twice", "codex", [{f"~/{SOURCE}": RIVAL}],
           "Rename", [RENAME_USER_SKILL.format(".agents")], level="note", files=DEPLOY),
    Remedy("skill-clash", "claude", [{f"~/{COPY}": RIVAL}],
           "Rename", [RENAME_USER_SKILL.format(".claude")], files=DEPLOY),
    Remedy("skill-ambiguous", "hermes",
           [{"~/.hermes/config.yaml": {"skills": {"external_dirs": ["${PWD}/.agents/skills"]}},
             "~/.hermes/skills/deploy/SKILL.md": RIVAL}],
           "Rename", [RENAME_USER_SKILL.format(".hermes")], files=DEPLOY),
    Remedy("command-clash", "claude", [{"~/.claude/commands/ship.md": "MARK-mine\n"}],
           "Rename", ["cd ~/.claude/commands && mv ship.md mine.md"],
           files={".everyagent/commands/ship.md": "MARK-ship\n"}),
    Remedy("subagent-invalid", "qwen", [], "In .everyagent/agents/critic.md, say more",
           ["echo Review the change. >> .everyagent/agents/critic.md", SYNC],
           files={".everyagent/agents/critic.md": subagent("MARK-a")}),
    Remedy("subagent-invalid", "gemini", [{".gemini/agents/critic.md": subagent("MARK-a", "color: blue\n")}],
           "take that key out", [{".gemini/agents/critic.md": subagent("MARK-a")}]),
    Remedy("subagent-invalid", "opencode", [{".opencode/agents/critic.md": subagent("MARK-a", "tools: Read\n")}],
           "to .everyagent/agents/",
           ["mv .opencode/agents .everyagent/", run_printed_commands, "grep -q deny .opencode/agent*/critic.md"]),
]

OPENCODE_SERVER = {"type": "local", "command": ["sh", "MARK-server"], "environment": {"TOKEN": "{env:TOKEN}"}}
CODEX_SERVER = '[mcp_servers.tracker]\ncommand = "sh"\nargs = ["MARK-server"]\nenv = { TOKEN = "${TOKEN}" }\n'
SERVERS = [
    Remedy("server-variable-unset", "claude", [DECLARE_TRACKER, SYNC], "Export it", [export(TOKEN="x")],
           level="note"),
    Remedy("server-program-missing", "claude", ["mkdir ~/.claude"], "Install it", [install("tracker")],
           files={".mcp.json": servers(tracker=server(command="tracker"))}),
    Remedy("server-secret-withheld", "codex", [export(TRACKER_TOKEN="x")], '`TRACKER_TOKEN = "${TRACKER_TOKEN}"`',
           [add_to_config('[mcp.tracker.env]\nTRACKER_TOKEN = "${TRACKER_TOKEN}"\n'), SYNC],
           level="note", files=TRACKER),
    Remedy("server-declined", "claude", [{LOCAL: {"disabledMcpjsonServers": ["tracker"]}}],
           "out of `disabledMcpjsonServers`", [{LOCAL: {"disabledMcpjsonServers": []}}],
           level="note", files=TRACKER),
    Remedy("server-file-dropped", "kilo", [{"opencode.json": {"mcp": {"tracker": OPENCODE_SERVER}}}],
           "to `[mcp]` in the config", [{"opencode.json": {}}, DECLARE_TRACKER, run_printed_commands]),
    Remedy("server-file-hidden", "copilot", [{".mcp.json": servers(), ".github/mcp.json": servers(a=server())}],
           "`everyagent init`", [run_printed_commands]),
    Remedy("server-variable-literal", "claude", [{".mcp.json": servers(a=server(env={"T": "${env:TOKEN}"}))}],
           "Write it as `${TOKEN}`", [{".mcp.json": servers(a=server(env={"T": "${TOKEN}"}))}]),
    Remedy("server-variable-literal", "codex", [{".codex/config.toml": CODEX_SERVER}, SYNC],
           "to `[mcp]` in the config", ["rm .codex/config.toml", DECLARE_TRACKER, run_printed_commands]),
    Remedy("server-misread", "claude", [{".mcp.json": servers(a={"url": "https://example.invalid/MARK-url"})}],
           '`"type": "http"`',
           [{".mcp.json": servers(a={"type": "http", "url": "https://example.invalid/MARK-url"})}]),
]

HOOKS = [
    Remedy("hook-program-missing", "claude", [{LOCAL: hooks("Stop", "./stop.sh"), "stop.sh": "# MARK-hook\n"}],
           "Install it", ["chmod +x stop.sh"]),
    Remedy("hook-twice", "copilot", [{LOCAL: hooks("Stop", "echo MARK-a"),
                                      ".github/hooks/team.json": hooks("agentStop", "echo MARK-a")}],
           "the file that only this host reads", ["rm .github/hooks/team.json"], level="note"),
    Remedy("hook-misread", "copilot", [{LOCAL: hooks("Stop", "echo", args=["MARK-a"])}],
           "into `command`", [{LOCAL: hooks("Stop", "echo MARK-a")}]),
    Remedy("hook-file-hidden", "droid", [{".factory/hooks.json": hooks("PreToolUse", "echo MARK-a")["hooks"]}],
           "`everyagent sync`", [run_printed_commands]),
]

BROKEN_SKILL = "---\nname: deploy\ndescription: MARK-skill\n"
INVENTORY = [
    Remedy("link-outside", "claude", [{"~/skills/deploy/SKILL.md": RIVAL}, "mkdir .agents; ln -s ~/skills .agents"],
           "Replace the link", ["rm .agents/skills; cp -r ~/skills .agents", SYNC]),
    Remedy("invalid-skill", "claude", [{SOURCE: "---\nname: deploy\n---\nMARK-skill\n"}, SYNC],
           "Fix the skill", [DEPLOY, SYNC]),
    Remedy("unreadable", "claude", [], "Fix the file", [DEPLOY, run_printed_commands],
           files={SOURCE: BROKEN_SKILL}),
    Remedy("unreadable", "claude,codex", [], "Fix the file",
           [{".claude/agents/critic.md": subagent("MARK-a")}, run_printed_commands], level="note",
           files={".claude/agents/critic.md": "---\nname: critic\nMARK-a\n"}),
    Remedy("own-version", "claude", [DEPLOY | {COPY: RIVAL}, SYNC], "`everyagent init --prefer HOST`",
           ["everyagent init --prefer claude"], level="note"),
    Remedy("conflict", "claude,opencode", [], "`everyagent init --prefer HOST`",
           ["everyagent init --prefer claude"], level="note",
           files={".claude/commands/ship.md": "MARK-one\n", ".opencode/commands/ship.md": "MARK-two\n"}),
    Remedy("twice", "claude,copilot", [], "just one of these files", ["rm CLAUDE.md", SYNC], level="note",
           files={"CLAUDE.md": "@AGENTS.md\n"}),
    Remedy("needs-plugin", "kimi", [], "`everyagent plugin install --host kimi`", [run_printed_commands], level="note"),
    Remedy("only-in-folder", "codex", [], "a rule with `paths`",
           [{".everyagent/rules/api.md": "---\npaths: [api/**]\n---\nMARK-api\n"}, "rm api/AGENTS.md", SYNC],
           level="note", files=API),
    Remedy("no-main-instructions", "claude,codex", ["mv AGENTS.md CLAUDE.md", SYNC],
           "`everyagent init`", [run_printed_commands]),
    Remedy("not-adopted", "claude,codex", [{COPY: RIVAL}], "`everyagent init`", [run_printed_commands],
           level="note"),
    Remedy("host-instructions", "claude,codex", [], "`everyagent init --share FILE`",
           ["everyagent init --share CLAUDE.md"], level="note", files={"CLAUDE.md": "MARK-claude\n"}),
    Remedy("nested", "claude,codex", [{f"web/{COPY}": RIVAL}], "to the root's sources",
           ["mkdir -p .agents && mv web/.claude/skills .agents", SYNC], level="note"),
]
# fmt: on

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
