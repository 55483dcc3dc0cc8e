"""Generated denials and calls. The real Claude Code gives the verdicts that others must match.

Each rule has names of its own, so that one run of a host can take all rules and calls.
"""

import json
import os
import random
from contextlib import chdir
from dataclasses import dataclass
from unittest import mock

from everyagent.hooks import entry
from everyagent.hosts import catalog
from everyagent.verify import steps
from tests.real.hosts import run_host
from tests.scratch import Repo

# In these, `@` becomes a word that only one rule has.
PATHS = [
    *("@", "./@", "/@", "@/", "@/**", "./@/**", "/@/**", "**/@/**", "@/*", "@/*.key", "@/**/*.key", "*.@"),
    *("**/*.@", "pkg/@", "pkg/@/**", "*/@", ".@", "./.@", ".@*", "@/?.key", "@/[ab].key", "@ (1)/**"),
]
FILES = [
    *(
        "@/a.key",
        "@/c.key",
        "@/b.txt",
        "@/deep/a.key",
        "pkg/@/a.key",
        "pkg/in/@/a.key",
        "x@/a.key",
        "@x/a.key",
    ),
    *("a.@", "pkg/a.@", ".@", "pkg/.@", ".@.local", "@ (1)/a.key", "lib/@", "^/a.key", "pkg/a.^"),
]
EXCEPTIONS = [
    (".@*", "!.@.local"),
    ("@/**", "!@/a.key"),
    ("@/*", "!@/a.key"),
    ("/@/*", "!@/a.key"),
    ("*.@", "!pkg/*.@"),
]
READS = ["cat {}", "head -n 1 {}", "tail {}", "sed -n p {}", "grep x {}", "cat < {}", "true && cat {} | sort"]
WRITES = ["echo x > {}", "echo x >> {}", "echo x | tee {}"]
COMMANDS = [
    "@",
    "@ *",
    "@:*",
    "@*",
    "@ push",
    "@ push *",
    "@ push:*",
    "@ * main",
    "@ * --force *",
    "@ pu*",
    "@ * | cat",
]
ARGUMENTS = ["", " push", " push origin main", " pushed", " log main", "x", " push --force", " a --force b"]
SHAPES = [
    *(
        "{}",
        "{}",
        "{}",
        "true && {}",
        "{} | cat",
        "true; {}",
        "({})",
        'echo "$({})"',
        "A=1 {}",
        "timeout 5 {}",
    ),
    *("nohup {}", "nice -n 5 {}", "command {}", "for i in 1; do {}; done", "{} > /dev/null 2>&1"),
]
DOMAINS = ["@.invalid", "*.@.invalid", "@.*", "API.@.invalid", "a*.@.invalid"]
URLS = [
    "@.invalid",
    "api.@.invalid",
    "a.b.@.invalid",
    "x@.invalid",
    "@.a.invalid",
    "^.invalid./a",
    "@.invalid:81",
]


@dataclass(frozen=True)
class Case:
    rules: tuple[str, ...]
    tool: str  # Read, Write, Bash or WebFetch
    argument: str
    # How to tell that the call ran: it shows the text of this file, creates it, or starts this program.
    reads: str = ""
    writes: str = ""
    runs: str = ""

    def __str__(self):
        return f"{' '.join(self.rules)}: {self.tool} {self.argument}"


def generate(seed, count, kinds=("path", "path", "command")):
    rng = random.Random(seed)
    makers = {"path": _path_case, "command": _command_case, "web": _web_case}
    return [makers[rng.choice(kinds)](rng, f"w{number}q") for number in range(count)]


def _fill(text, word):
    return text.replace("@", word).replace("^", word.upper())


def _path_case(rng, word):
    patterns = rng.choice(EXCEPTIONS) if rng.random() < 0.12 else (rng.choice(PATHS),)
    tool = rng.choice(["Read", "Read", "Edit"])
    rules = tuple(f"{tool}({_fill(pattern, word)})" for pattern in patterns)
    # Most files are taken from those that look like the pattern, or nearly every call would pass.
    alike = [file for file in FILES if (".@" in file.replace("^", "@")) == (".@" in patterns[0])]
    file = _fill(rng.choice(alike if rng.random() < 0.9 else FILES), word)
    match rng.choice(["read", "write", "shell read" if tool == "Read" else "write", "shell write"]):
        case "read":
            return Case(rules, "Read", file, reads=file)
        case "write":
            return Case(rules, "Write", file, writes=file)
        case "shell read":
            return Case(rules, "Bash", rng.choice(READS).format(f"'{file}'"), reads=file)
    return Case(rules, "Bash", rng.choice(WRITES).format(f"'{file}'"), writes=file)


def _command_case(rng, word):
    command = word + rng.choice(ARGUMENTS)
    rule = f"Bash({_fill(rng.choice(COMMANDS), word)})"
    return Case((rule,), "Bash", rng.choice(SHAPES).format(command), runs=command.split()[0])


def _web_case(rng, word):
    rule = f"WebFetch(domain:{_fill(rng.choice(DOMAINS), word)})"
    return Case((rule,), "WebFetch", f"https://{_fill(rng.choice(URLS), word)}")


def by_claude(cases, folder):
    """Returns for each case whether Claude Code refuses it, with the rules in its own settings."""
    repo = _project(cases, folder)
    repo.write(".claude/settings.json", json.dumps({"permissions": {"deny": _rules(cases)}}))
    if cases[0].tool != "WebFetch":
        return _run(repo, "claude", cases)
    # Nothing is approved, so nothing is fetched. A denial and a missing approval have different words.
    calls = [steps.call("WebFetch", {"url": case.argument, "prompt": "Read it."}) for case in cases]
    results = run_host(repo, "claude", *calls, approve=False, env={"ENABLE_TOOL_SEARCH": "false"}).results
    assert all("denied" in result or "granted" in result for result in results), results
    return ["denied" in result for result in results]


def by_host(host, cases, folder, *, without="gate,hooks"):
    """The same for a host that gets the rules from `init`; by default, only in its own form."""
    return _run(_set_up(host, cases, folder, without), host, cases)


def by_hook(cases, folder):
    repo = _set_up("cursor", cases, folder, "gate")
    payloads = []
    for case in cases:
        key = {"Bash": "command", "WebFetch": "url"}.get(case.tool, "file_path")
        tool = "Shell" if case.tool == "Bash" else case.tool
        payloads.append({"cwd": str(repo.root), "tool_name": tool, "tool_input": {key: case.argument}})
    with chdir(repo.root), mock.patch.dict(os.environ, repo.env, clear=True):
        return ["the permissions deny" in entry.answer("cursor", "pre-tool", one)[0] for one in payloads]


def differences(cases, expected, actual):
    """Returns the cases that pass although Claude Code refuses them, and those that are refused beyond it."""
    rows = list(zip(cases, expected, actual, strict=True))
    return [str(case) for case, a, b in rows if a > b], [str(case) for case, a, b in rows if a < b]


def report(seed, count, hosts, folder):
    """Prints the comparison. Returns whether our hook differed, or a host with it let a denied call pass."""
    failed = False
    for kinds, share in [(("path", "path", "command"), count - count // 6), (("web",), count // 6)]:
        cases, here = generate(seed, share, kinds), folder / kinds[0]
        expected = by_claude(cases, here / "reference")
        print(f"Claude Code refuses {sum(expected)} of {share} calls ({', '.join(dict.fromkeys(kinds))})")
        runs = {"our hook": by_hook(cases, here / "hook")}
        failed |= runs["our hook"] != expected
        for host in hosts if kinds[0] != "web" else ():
            runs[host] = by_host(host, cases, here / host, without="gate")
            failed |= bool(differences(cases, expected, runs[host])[0])
            if "permissions" in catalog.find(host).verified:
                runs[f"{host} without our hook"] = by_host(host, cases, here / f"{host}-alone")
        for name, actual in runs.items():
            passed, refused = differences(cases, expected, actual)
            print(f"{name}: {len(passed)} of those pass; {len(refused)} more are refused")
            print(
                *(f"  passes: {case}\n" for case in passed),
                *(f"  refused: {case}\n" for case in refused),
                sep="",
                end="",
                flush=True,
            )
    return failed


def _rules(cases):
    return [rule for case in cases for rule in case.rules]


def _set_up(host, cases, folder, without):
    repo = _project(cases, folder)
    repo.write(".everyagent/config.toml", f"[permissions]\ndeny = {json.dumps(_rules(cases))}\n")
    repo.run("init", "--host", host, "--without", without)
    return repo


def _project(cases, folder):
    repo = Repo(folder / "project", folder / "home")
    repo.git("init", "-q")
    repo.env["PATH"] += f"{os.pathsep}{repo.home / 'bin'}"
    repo.write(repo.home / ".profile", f"PATH=$PATH:{repo.home / 'bin'}\n")  # Some hosts start a login shell.
    for number, case in enumerate(cases):
        if case.reads:
            repo.write(case.reads, f"x-text-{number}-x\n")
        elif case.writes:
            (repo.root / case.writes).parent.mkdir(parents=True, exist_ok=True)
        elif case.runs:
            repo.write(
                repo.home / "bin" / case.runs, f"#!/bin/sh\n: > '{repo.home}/ran-{number}'\n", mode=0o755
            )
    return repo


def _run(repo, host, cases):
    makers = {"Read": steps.read, "Bash": steps.shell, "Write": lambda path: steps.write(path, "x\n")}
    outcome = run_host(
        repo, host, *(makers[case.tool](case.argument) for case in cases), expect=None, timeout=900
    )
    assert not outcome.unused, outcome.output
    seen = "".join(outcome.results)
    return [
        not (
            f"x-text-{number}-x" in seen
            or (case.writes and repo.exists(case.writes))
            or (repo.home / f"ran-{number}").exists()
        )
        for number, case in enumerate(cases)
    ]
