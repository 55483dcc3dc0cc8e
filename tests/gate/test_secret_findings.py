"""What the gate takes for a secret or for junk, and what it lets through."""

import hashlib
import json
import random
import re
import string

import pytest

from tests.gate.project import CONFLICT, OTHER_TOKEN, TOKEN


def made_up(length):
    return "".join(random.Random(length).choices(string.ascii_letters + string.digits, k=length))


def url(login, host):
    return f"DATABASE_URL=postgresql://{login}@{host}/test\n"


def rules(project):
    """Returns the rule that each file's finding names."""
    findings = project.report("check", expect=None)["findings"]
    return {finding["path"]: re.search(r"\((.*?)\)", finding["problem"])[1] for finding in findings}


def test_secrets_get_true_names_and_development_logins_pass(gated):
    cell = {"cell_type": "code", "source": [f'password = "{made_up(16)}"\n']}
    files = {
        "local.txt": (url("postgres:postgres", "localhost"), None),
        "compose.yml": (url("shop:shop", "db:5432"), None),
        "cache.py": (f'key = "{made_up(32)}"\n', None),
        "web.js": (f'const STRIPE_PUBLISHABLE_KEY = "{made_up(40)}"\n', None),
        "remote.txt": (url("shop:tulip77", "db.acme.io"), "generic-credential-uri"),
        "random.txt": (url(f"shop:{made_up(20)}", "db"), "generic-credential-uri"),
        "oauth.py": (f'client_secret = "{made_up(32)}"\n', "assigned-secret"),
        "aliyun.py": (f'aliyun_secret = "{made_up(30)}"\n', "alibaba-secret-key"),
        "cells.ipynb": (json.dumps({"cells": [cell]}, indent=1), "assigned-secret"),
        "settings.xml": (f"<password>{made_up(16)}</password>\n", "assigned-secret"),
        "bot.js": (f'client.login("M{made_up(25)}.{made_up(6)}.{made_up(38)}")\n', "discord-bot-token"),
        "hook.py": (f'os.getenv("X", "whsec_{made_up(32)}")\n', "webhook-signing-secret"),
        "default.py": (f'os.getenv("MAIL_KEY", "{made_up(24)}")\n', "assigned-secret"),
    }
    for path, (text, _) in files.items():
        gated.stage(path, text)
    assert rules(gated) == {path: rule for path, (_, rule) in files.items() if rule}


def test_a_copy_of_a_token_that_the_file_had_is_not_new(gated):
    gated.write("a.py", f'first = "{TOKEN}"\n')
    gated.commit()
    gated.stage("a.py", f'second = "{TOKEN}"\nfirst = "{TOKEN}"\n')
    assert gated.accepts() == ""


def baseline(value):
    entry = {"hashed_secret": hashlib.sha1(value.encode()).hexdigest(), "line_number": 1}
    return json.dumps({"results": {"key.txt": [entry]}})


ALLOW_LISTS = {
    "fingerprint": (".gitleaksignore", "# Tests\r\nkey.txt:github-pat:1\r\n"),
    "regex": (".gitleaks.toml", f"[allowlist]\nregexes = ['^ghp_(?i){TOKEN[4:9]}']\n"),
    "rule's stopword": (
        ".gitleaks.toml",
        f"[[rules]]\nid = 'github-pat'\n[[rules.allowlists]]\nstopwords = ['{TOKEN[9:15]}']\n",
    ),
    "baseline": (".secrets.baseline", baseline(TOKEN)),
    "baseline with the prefix": (".secrets.baseline", baseline("ghp")),
}


@pytest.mark.parametrize("case", ALLOW_LISTS)
def test_another_scanners_allow_list_accepts_its_finding_and_no_other(gated, case):
    name, text = ALLOW_LISTS[case]
    gated.stage(name, text)
    gated.stage("key.txt", f"{TOKEN}\n")
    assert f"key.txt:1: [secrets, does not block] New exception: {name}" in gated.accepts()
    gated.stage("key.txt", f"{TOKEN}\n{OTHER_TOKEN}\n")
    assert gated.findings() == [("secrets", "key.txt", 2)]


def test_a_fingerprint_with_a_commit_stands_for_that_value(gated):
    gated.write("key.txt", f"{TOKEN}\n")
    gated.commit()
    gated.write(".gitleaksignore", f"{gated.head().strip()}:key.txt:github-pat:1\n")
    gated.write("key.txt", f"{OTHER_TOKEN}\n{TOKEN}\n")
    assert gated.findings("key.txt") == [("secrets", "key.txt", 1)]


def test_gitleaks_paths_count_once_they_are_committed_and_a_broken_list_accepts_nothing(gated):
    gated.stage("fixtures/key.txt", TOKEN)
    for text in (
        "allowlist = 3",
        "[[",
        "[allowlist]\npaths = ['(']",
        "[[allowlists]]\npaths = ['^fixtures/']\n",
    ):
        gated.stage(".gitleaks.toml", text)
        gated.refuses()
    gated.accepts("git commit -m Allow .gitleaks.toml")
    assert gated.accepts() == ""


def test_junk_that_is_never_wanted_blocks_unless_the_team_says_otherwise(gated):
    for path in (".env", "web/node_modules/a/test/b.js", "tests/fixtures/.env", "notes.bak"):
        gated.stage(path, "PASSWORD=correct-horse\n")
    assert re.findall(r"- (\S+): \[junk]", gated.refuses()) == [".env", "web/node_modules/a/test/b.js"]
    gated.write(".everyagent/config.toml", '[gate]\njunk = "report"\ndrift = "off"\n')
    gated.git("commit", "-nm", "Loosen", ".everyagent")
    assert gated.accepts().count("[junk, does not block]") == 4


def test_a_real_conflict_in_a_markdown_code_fence_is_refused(gated):
    gated.write("guide.md", "```sh\nmake\n```\n")
    gated.commit()
    gated.git("branch", "other")
    for branch in ("other", "main"):
        gated.git("switch", "-q", branch)
        gated.write("guide.md", f"```sh\nmake {branch}\n```\n")
        gated.commit()
    gated.git("merge", "other", expect=1)
    gated.git("add", "guide.md")
    assert gated.findings() == [("conflicts", "guide.md", 2)]


def test_conflict_markers_pass_only_inside_a_markdown_code_fence(gated):
    gated.stage("guide.md", f"Git writes:\n\n```text\n{CONFLICT}```\n\n{CONFLICT}")
    assert gated.findings() == [("conflicts", "guide.md", 11)]
