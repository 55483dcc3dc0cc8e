"""Generated hooks must do the same from our config, in any host, as they do in Claude Code's own settings."""

import json
import random
import shlex

from everyagent.verify import steps
from tests.real.hosts import run_host
from tests.scratch import Repo

NAMES = ["Bash", "Read", "Write", "Edit", "NotebookEdit", "Grep", "bash", "Rea", "mcp__a"]
EXPRESSIONS = [
    "",
    "*",
    ".*",
    "^{}",
    "{}$",
    "^{}$",
    "{}.*",
    "^({}|Write)$",
    "^(?<n>{})",
    "^(?!{})",
    "[a-e]d",
    "^mcp__",
]
CONDITIONS = [
    "Bash(touch *)",
    "Bash(git *)",
    "Write(src/**)",
    "Edit(*.txt)",
    "Write(lib/**)",
    "Write(*.md)",
    "Read(*.txt)",
]
CALLS = [
    steps.shell("true && touch call-0"),
    steps.write("src/call-1.txt", "old\n"),
    steps.read("lib/src/call-2.txt"),
    steps.write("lib/src/call-3.md", "old\n"),
]


def generate_matchers(seed, count):
    """Each is a hook's `matcher`, and its `if` or nothing."""
    rng = random.Random(seed)

    def one():
        if rng.random() < 0.2:
            return "", rng.choice(CONDITIONS)
        if rng.random() < 0.5:
            return rng.choice(EXPRESSIONS).format(rng.choice(NAMES)), ""
        return rng.choice(["|", ",", ", ", " | "]).join(rng.sample(NAMES, rng.randint(1, 3))), ""

    return [one() for _ in range(count)]


def generate_replies(seed, count):
    """Each is what a hook prints before a shell call, and its exit status."""
    rng = random.Random(seed)

    def one(number):
        fields = rng.choice([{}, {}, *({"permissionDecision": word} for word in ("deny", "allow", "ask"))])
        if fields:
            fields["permissionDecisionReason"] = f"reason-{number}-"
        if rng.random() < 0.3:
            fields["updatedInput"] = {"command": f"touch changed-{number}-"}
        if rng.random() < 0.3:
            fields["additionalContext"] = f"context-{number}-"
        nested = json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", **fields}})
        block = json.dumps({"decision": "block", "reason": f"reason-{number}-"})
        return rng.choice([nested, nested, nested, nested, block, "", "plain text", "[]"]), rng.choice(
            [0, 0, 0, 0, 1, 2]
        )

    return [one(number) for number in range(count)]


def fired(host, matchers, folder, *, natively=False):
    """Returns, for each matcher and each of the `CALLS`, how often the hook ran."""
    repo = _project(folder)
    repo.write("lib/src/call-2.txt", "old\n")
    hooks = [
        (matcher, condition, f"grep -o 'call-[0-9]' | head -n 1 >> \"$HOME/fired-{number}\"")
        for number, (matcher, condition) in enumerate(matchers)
    ]
    _declare(repo, host, hooks, natively)
    run_host(repo, host, *CALLS)
    logs = [repo.home / f"fired-{number}" for number in range(len(matchers))]
    texts = [log.read_text() if log.exists() else "" for log in logs]
    return [text.count(f"call-{call}") for text in texts for call in range(len(CALLS))]


def effects(host, replies, folder, *, natively=False):
    """Returns for each reply whether the call ran, whether the changed one did, and if the model heard."""
    repo = _project(folder)
    branches = [
        f"*ran-{number}-*) printf %s {shlex.quote(text)}; echo reason-{number}- >&2; exit {status} ;;"
        for number, (text, status) in enumerate(replies)
    ]
    repo.write("reply.sh", "\n".join(["case $(cat) in", *branches, "esac\n"]))
    _declare(repo, host, [("Bash", "", 'sh "$CLAUDE_PROJECT_DIR/reply.sh"')], natively)
    calls = [steps.shell(f"touch ran-{number}-") for number in range(len(replies))]
    heard = run_host(repo, host, *calls, timeout=900).heard
    found = []
    for number in range(len(replies)):
        ran, changed = repo.exists(f"ran-{number}-"), repo.exists(f"changed-{number}-")
        told = f"context-{number}-" if ran or changed else f"reason-{number}-"
        found.append((ran, changed, told in heard))
    return found


def report(seed, count, hosts, folder):
    """Prints the comparison, and returns whether anything differed."""
    matchers, replies = generate_matchers(seed, count), generate_replies(seed, count)
    pairs = [(matcher, call.action) for matcher in matchers for call in CALLS]
    failed = False
    for compare, given, cases in [(fired, matchers, pairs), (effects, replies, replies)]:
        here = folder / compare.__name__
        expected = compare("claude", given, here / "reference", natively=True)
        for host in hosts:
            rows = zip(cases, expected, compare(host, given, here / host), strict=True)
            different = [row for row in rows if row[1] != row[2]]
            print(
                f"{host}, {compare.__name__}: {len(different)} of {len(cases)} differ",
                *different,
                sep="\n  ",
                flush=True,
            )
            failed |= bool(different)
    return failed


def _project(folder):
    repo = Repo(folder / "project", folder / "home")
    repo.git("init", "-q")
    return repo


def _declare(repo, host, hooks, natively):
    if natively:
        groups = [
            {
                "matcher": matcher,
                "hooks": [{"type": "command", "command": command} | ({"if": rule} if rule else {})],
            }
            for matcher, rule, command in hooks
        ]
        repo.write(".claude/settings.json", json.dumps({"hooks": {"PreToolUse": groups}}))
        return
    table = '[hooks.h{}]\nevent = "pre-tool"\nmatcher = {}\nif = {}\ncommand = {}\n'
    tables = [table.format(number, *map(json.dumps, hook)) for number, hook in enumerate(hooks)]
    repo.write(".everyagent/config.toml", "".join(tables))
    repo.run("init", "--host", host, "--without=gate,handoff")
