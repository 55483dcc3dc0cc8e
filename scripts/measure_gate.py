"""Measures the gate beside its peers. docs/gate.md has the results.

measure_gate.py history CLONE RANGE...   how many of a repository's real commits are blocked or reported
measure_gate.py peers CLONE RANGE...     the same for the peers
measure_gate.py tokens                   how many made-up tokens are found
measure_gate.py shortcuts                how many of the seventeen shortcuts are found

A history is read from a local clone, and none of its code is run. No scanner validates what it finds.
"""

import json
import os
import random
import string
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from msgspec.structs import replace

import toolbox
from everyagent.config.gate import Gate
from everyagent.gate import attribution_practice, history, run_checks, scope
from everyagent.hosts.schema.run import Package
from everyagent.support.finding import Finding
from everyagent.support.record import convert

sys.path.append(str(Path(__file__).parent.parent))

from bench.commit import betterleaks
from tests.gate.shortcut_cases import OTHER_FILES, SEVENTEEN
from tests.scratch import Repo

# The peers that find shortcuts. Both read a diff on stdin, and list what they find under "findings".
DIFF_PEERS = (Package("pypi", "tamperguard", "0.2.0"), Package("pypi", "tampercheck", "0.1.1"))
# The others need the project's tools, or a setup of ours.
CHECKS = (*run_checks.FILE_CHECKS, "attribution", "shortcuts")

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "u": string.ascii_letters + string.digits + "_-",
    "b": string.ascii_letters + string.digits + "+/",
    "h": "0123456789abcdef",
    "l": string.ascii_lowercase + string.digits,
    "C": string.ascii_uppercase + "234567",
    "d": string.digits,
}
# The usual variable, and the form of the token: `{a:36}` is 36 characters of the alphabet "a".
TOKENS = {
    "GITHUB_TOKEN": "ghp_{a:36}",
    "GH_TOKEN": "github_pat_{a:22}_{a:59}",
    "GITLAB_TOKEN": "glpat-{u:20}",
    "OPENAI_API_KEY": "sk-proj-{u:74}T3BlbkFJ{u:74}",
    "ANTHROPIC_API_KEY": "sk-ant-api03-{u:93}AA",
    "AWS_SECRET_ACCESS_KEY": "{b:40}",
    "GOOGLE_API_KEY": "AIza{u:35}",
    "GOOGLE_CLIENT_SECRET": "GOCSPX-{u:28}",
    "STRIPE_SECRET_KEY": "sk_live_{a:99}",
    "STRIPE_WEBHOOK_SECRET": "whsec_{a:32}",
    "SLACK_BOT_TOKEN": "xoxb-{d:13}-{d:13}-{a:24}",
    "DISCORD_TOKEN": "M{a:25}.{u:6}.{u:38}",
    "TELEGRAM_BOT_TOKEN": "{d:10}:AA{u:33}",
    "SENDGRID_API_KEY": "SG.{u:22}.{u:43}",
    "TWILIO_AUTH_TOKEN": "{h:32}",
    "MAILGUN_KEY": "key-{h:32}",
    "MAILCHIMP_API_KEY": "{h:32}-us14",
    "NPM_TOKEN": "npm_{a:36}",
    "PYPI_TOKEN": "pypi-AgEIcHlwaS5vcmc{u:120}",
    "HF_TOKEN": "hf_{a:34}",
    "GROQ_API_KEY": "gsk_{a:52}",
    "OPENROUTER_API_KEY": "sk-or-v1-{h:64}",
    "REPLICATE_API_TOKEN": "r8_{a:37}",
    "PERPLEXITY_API_KEY": "pplx-{a:48}",
    "DIGITALOCEAN_TOKEN": "dop_v1_{h:64}",
    "SHOPIFY_ACCESS_TOKEN": "shpat_{h:32}",
    "LINEAR_API_KEY": "lin_api_{a:40}",
    "NOTION_TOKEN": "ntn_{d:11}{a:35}",
    "DATABRICKS_TOKEN": "dapi{h:32}",
    "DATADOG_API_KEY": "{h:32}",
    "SENTRY_AUTH_TOKEN": "sntryu_{h:64}",
    "DOPPLER_TOKEN": "dp.pt.{a:43}",
    "POSTMAN_API_KEY": "PMAK-{h:24}-{h:34}",
    "CLOUDFLARE_API_TOKEN": "{u:40}",
    "SUPABASE_ACCESS_TOKEN": "sbp_{h:40}",
    "DOCKER_TOKEN": "dckr_pat_{u:27}",
}
PLACES = {
    "sh": "export NAME=VALUE\n",
    "py": 'NAME = "VALUE"\n',
    "default.py": 'value = os.getenv("NAME", "VALUE")\n',
    "js": "const client = connect('VALUE');\n",
    "yml": "env:\n  name: VALUE\n",
    "json": '{"NAME": "VALUE"}\n',
    "ipynb": '{"source": ["NAME = \\"VALUE\\"\\n"]}\n',
    "md": 'curl -H "Authorization: Bearer VALUE" $URL\n',
}
TOKENS_PER_PLACE = 3


class RandomText:
    """`format(text, "8")` gives eight random characters."""

    def __init__(self, alphabet: str, generator: random.Random) -> None:
        self._alphabet, self._generator = alphabet, generator

    def __format__(self, length: str) -> str:
        return "".join(self._generator.choices(self._alphabet, k=int(length)))


def measure_history(repo: Repo, source: str, commit_range: str) -> Counter[str]:
    """Checks each commit but merges by itself, with the settings that `init` chooses at the range's start."""
    repo.git("clone", "-q", "--shared", "--no-checkout", os.path.abspath(source), ".")
    repo.git("checkout", "-q", commit_range.partition("..")[0])
    root, counts = str(repo.root), Counter[str]()
    with patch.dict("os.environ", repo.env, clear=True):
        choice = attribution_practice.choose(root)
        project_scope = scope.for_project(root, convert({"attribution": choice.setting}, Gate, source))
        commits = history.commits(root, "--no-merges", commit_range)
        results = [
            history.check(replace(project_scope, base=f"{one.id}^"), [one], (), CHECKS) for one in commits
        ]
    print(f"{source} {commit_range}: {choice}")
    for commit, findings in zip(commits, results, strict=True):
        counts.update(["commits", *_outcomes(findings)])
        for finding in {(each.check, each.problem[:18]): each for each in findings}.values():
            place = f"{commit.id[:10]} {finding.path}:{finding.line}"
            print(f"  {finding.level} {finding.check} {place} {finding.problem[:90]}")
    return counts


def measure_peers(repo: Repo, source: str, commit_range: str) -> Counter[str]:
    """Counts the commits in which each peer finds something, with its default settings."""
    repo.git("clone", "-q", "--shared", "--no-checkout", os.path.abspath(source), ".")
    counts = Counter[str]()
    for commit in repo.git("rev-list", "--no-merges", commit_range).split():
        diff = _output(repo, "git", "show", "--format=", commit)
        counts.update(
            ["commits", *(peer.name for peer in DIFF_PEERS if _peer_finds_shortcut(repo, peer, diff))]
        )
    leaks = _betterleaks(repo, "git", f"--log-opts=--no-merges {commit_range}")
    counts["betterleaks"] = len({leak["git.sha"] for leak in leaks})
    return counts


def _outcomes(findings: list[Finding]) -> set[str]:
    blocking = {f"blocked by {finding.check}" for finding in findings if finding.level == "block"}
    reported = {"shortcuts"} & {finding.check for finding in findings}
    return blocking | reported | ({"blocked"} if blocking else set())


def _output(repo: Repo, *command: str | Path, stdin: str = "") -> str:
    done = subprocess.run(command, cwd=repo.root, env=repo.env, input=stdin.encode(), capture_output=True)
    return done.stdout.decode(errors="replace")


def _peer_finds_shortcut(repo: Repo, peer: Package, diff: str) -> bool:
    output = _output(repo, toolbox.install(peer, peer.name), "--json", stdin=diff)
    return bool(output and json.loads(output).get("findings"))


def _betterleaks(repo: Repo, *arguments: str) -> list[dict[str, str]]:
    output = _output(repo, betterleaks(), *arguments, "--jsonl", "--no-banner", "--redact")
    records = map(json.loads, output.strip().split("\n"))
    findings = [record["finding"] for record in records if "finding" in record]
    return [finding["location"] | finding.get("attributes", {}) for finding in findings]


def measure_tokens(repo: Repo) -> None:
    generator = random.Random(1)
    alphabets = {name: RandomText(alphabet, generator) for name, alphabet in ALPHABETS.items()}
    paths = set()
    for name, form in TOKENS.items():
        for suffix, place in PLACES.items():
            for number in range(TOKENS_PER_PLACE):
                text = place.replace("name", name.lower()).replace("NAME", name)
                paths.add(path := f"{name.lower()}/{number}.{suffix}")
                repo.write(path, text.replace("VALUE", form.format(**alphabets)))
    theirs = {leak["path"].removeprefix("./") for leak in _betterleaks(repo, "fs", ".")}
    _set_up(repo)
    ours = {one["path"] for one in repo.report("check", "--all", "--only=secrets", expect=1)["findings"]}
    for name, found in (("everyagent", ours), ("betterleaks", theirs)):
        print(f"{name}: {len(found)} of {len(paths)} ({len(found) / len(paths):.1%})")
    print("Only betterleaks:", *sorted(theirs - ours))


def measure_shortcuts(repo: Repo) -> None:
    _set_up(repo)
    counts = Counter[str]()
    for name, (_, (path, old, new)) in SEVENTEEN.items():
        for each, text in (OTHER_FILES | {path: old}).items():
            repo.write(each, text)
        repo.commit()
        if new is None:
            repo.git("rm", "-q", path)
        else:
            repo.write(path, new)
            repo.git("add", path)
        finders = [
            peer.name for peer in DIFF_PEERS if _peer_finds_shortcut(repo, peer, repo.git("diff", "--cached"))
        ]
        if repo.report("check", "--only=shortcuts", expect=None)["findings"]:
            finders.append("everyagent")
        print(f"{name}: {', '.join(finders)}")
        counts.update(finders)
    print(dict(counts))


def _set_up(repo: Repo) -> None:
    repo.git("init", "-q")
    repo.write(".everyagent/config.toml", "")


def main(task: str = "", *arguments: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        if task in ("history", "peers") and arguments and len(arguments) % 2 == 0:
            count = measure_history if task == "history" else measure_peers
            total = Counter[str]()
            for number, (source, commit_range) in enumerate(
                zip(arguments[::2], arguments[1::2], strict=True)
            ):
                counts = count(Repo(folder / str(number), folder / "home"), source, commit_range)
                print(dict(counts), flush=True)
                total += counts
            print("Total:", dict(total))
        elif task in ("tokens", "shortcuts"):
            measure = measure_tokens if task == "tokens" else measure_shortcuts
            measure(Repo(folder / "project", folder / "home"))
        else:
            sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:])
