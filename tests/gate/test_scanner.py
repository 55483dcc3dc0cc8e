"""The secret scanner: its shortcuts lose no finding, our own rule works, and `redact` hides the values."""

import base64
import random
import re
import string
import subprocess
import sys
import zipfile
from functools import cache
from pathlib import Path
from re import _parser

import pytest

from everyagent.secrets import engine, prefilter, rule_index, scan
from everyagent.secrets.rule_patterns import Outline, outline
from tests.gate.project import OTHER_TOKEN, TOKEN

PRINTABLE = string.ascii_letters + string.digits + string.punctuation + " \n"
PATHS = ["a.php", "a.tf", "a.yaml", "NuGet.Config", ".git-credentials", "Bitwarden CLI/data.json"]
RANDOM = "q7Rt2LmX" + "9vKp4ZwB"
CATEGORIES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w", "NOT_SPACE": r"\S"}


def example(tree, rng):
    """A random text that the expression matches, anchors aside. The rules ship no examples of their own."""
    text = ""
    for operator, value in tree:
        if operator.name == "SUBPATTERN":
            text += example(value[-1], rng)
        elif operator.name == "BRANCH":
            text += example(rng.choice(value[1]), rng)
        elif operator.name.endswith("_REPEAT"):
            low, high, body = value
            count = rng.choice([low, rng.randint(low, min(high, low + 40))])
            text += "".join(example(body, rng) for _ in range(count))
        elif operator.name == "LITERAL":
            text += chr(value)
        elif operator.name != "AT":
            while not char_matches(char := rng.choice(PRINTABLE + "\t\r"), operator.name, value):
                pass
            text += char
    return text


def char_matches(char, kind, value):
    if kind == "IN":
        return any(char_matches(char, op.name, part) for op, part in value) != (value[0][0].name == "NEGATE")
    return {
        "ANY": lambda: char != "\n",
        "NEGATE": lambda: False,
        "LITERAL": lambda: ord(char) == value,
        "NOT_LITERAL": lambda: ord(char) != value,
        "RANGE": lambda: value[0] <= ord(char) <= value[1],
        "CATEGORY": lambda: bool(re.match(CATEGORIES[value.name.removeprefix("CATEGORY_")], char)),
    }[kind]()


def encodings(text):
    data = text.encode()
    yield from (data, data.upper(), data.swapcase(), b"\xef\xbb\xbf" + data + b"\r\n", b"\xff\xe9 " + data)
    yield from map(text.encode, ("utf-16", "utf-16-be", "utf-32-le"))
    yield from (b"\x89PNG\0\0\xff " + data + b"\n\0", b"".join(b"%%%02x" % byte for byte in data))
    for encoded in (base64.b64encode(data + b"\n"), base64.urlsafe_b64encode(b"?>~ " + data)):
        yield from (b"blob: " + encoded, encoded.rstrip(b"="), base64.b64encode(encoded))


definitions = cache(engine.definitions)


def examples(rule, rng, count):
    pattern = rule["detection_regex"].replace("(?i)", "").replace(r"\z", "$")
    tree = _parser.parse(pattern.replace("[:alnum:]", "a-zA-Z0-9"))
    return [example(tree, rng) for _ in range(count)]


def rule_ids(rule_files):
    by_name = {f"{rule['id'].replace('/', '.')}.yml": rule["id"] for rule in definitions()}
    return {by_name[Path(file).name] for file in rule_files}


def path_for(rule):
    """Some rules look only into certain files."""
    return next(path for path in PATHS if re.search(rule["path"] or "", path))


@pytest.mark.parametrize("rounds", [1, pytest.param(6, marks=pytest.mark.slow)])
def test_the_prefilter_keeps_every_rule_that_matches(rounds):
    rng, fired = random.Random(rounds), set()
    for rule in engine.definitions():
        path = path_for(rule)
        for text in examples(rule, rng, rounds):
            assert rule["id"] in rule_ids(prefilter.candidate_rules(text.encode(), path)), text
            for data in encodings(text):
                found = {finding.rule_id for finding in engine.scan(data, path)}
                fired |= found
                if found and (candidates := prefilter.candidate_rules(data, path)) is not None:
                    assert found <= rule_ids(candidates), data
    # The other rules have filters that reject random text.
    assert len(fired) > 0.75 * len(engine.definitions())


@pytest.mark.parametrize("every", [30, pytest.param(1, marks=pytest.mark.slow)])
def test_rules_loaded_alone_find_what_all_together_find(every, monkeypatch):
    def secrets(data, path, candidates):
        return {(each.secret, each.location["line"]) for each in engine.scan(data, path, candidates)}

    monkeypatch.setattr(engine, "_is_quicker_singly", lambda rule_ids: True)
    rng, hits = random.Random(every), 0
    rules = engine.definitions()[::every]
    for rule in rules:
        for path in (path_for(rule), f"node_modules/{path_for(rule)}"):
            for data in (data for text in examples(rule, rng, 2) for data in encodings(text)):
                together = secrets(data, path, None)
                assert secrets(data, path, prefilter.candidate_rules(data, path)) == together, (path, data)
                hits += bool(together)
    assert hits > len(rules)


@pytest.mark.parametrize("path", ["app.py", "tests/app.py"])
def test_a_password_in_a_url_counts_whatever_confidence_the_scanner_has(path, monkeypatch):
    data = f"postgres://app:{RANDOM}@localhost/app".encode()
    for alone in (False, True):
        monkeypatch.setattr(engine, "_is_quicker_singly", lambda rule_ids, alone=alone: alone)
        assert [each.secret for each in engine.scan(data, path, prefilter.candidate_rules(data))] == [RANDOM]


def test_every_rule_has_an_outline_and_ordinary_files_are_cleared():
    assert all(words and start for words, _, start, _ in rule_index.load()[1].values())
    with open(random.__file__, "rb") as file:
        assert prefilter.candidate_rules(file.read()) == []
    assert prefilter.candidate_rules(b"\x89PNG\0\0" + random.Random(1).randbytes(50_000)) == []


def test_a_lookalike_or_a_secret_does_not_load_all_rules():
    rule_index.load()
    text = f"postgres://user:${{PASSWORD}}@localhost/app {TOKEN}"
    code = (
        "import sys; from everyagent.secrets import engine, scan;"
        "print(scan.redact(sys.argv[1]), engine._all_rules.cache_info().currsize)"
    )
    printed = subprocess.check_output([sys.executable, "-c", code, text], text=True)
    assert printed == f"{text.replace(TOKEN, '[redacted]')} 0\n"


@pytest.mark.slow
def test_secrets_are_found_where_no_rule_can_be_stored(tmp_path):
    (tmp_path / "file").touch()
    code = (
        "import sys; from everyagent.secrets import engine, scan;"
        "engine.cache_folder = lambda: sys.argv[1];"
        "print(scan.redact(sys.argv[2]))"
    )
    argv = [sys.executable, "-c", code, tmp_path / "file/rule", TOKEN]
    assert subprocess.check_output(argv, text=True) == "[redacted]\n"


@pytest.mark.parametrize(
    "form",
    [
        'password = "{}"',
        "  'clientSecret': '{}',",
        'const API_KEY: string = "{}";',
        "DB_PASSWORD={}",
        "export AUTH_TOKEN={}\r\n",
        "  db_pass: {} # production\n",
    ],
)
def test_a_random_value_under_a_secret_name_is_a_secret(form):
    assert scan.redact(form.format(RANDOM)) == form.format("[redacted]")
    assert [secret.rule for secret in scan.find(form.format(RANDOM).encode())] == ["assigned-secret"]
    for harmless in ("correct-horse-battery", "Ed25519PrivateKey", "${DB_PASSWORD_2}", "aB3dE9example7Gh"):
        assert not scan.find(form.format(harmless).encode())


def test_a_token_is_reported_under_its_providers_rule_and_cursors_and_regexes_pass():
    assert [secret.rule for secret in scan.find(f'token = "{TOKEN}"'.encode())] == ["github-pat"]
    assert not scan.find(f'next_page_token = "{RANDOM}"\nsecret = r"([a-z0-9]{{64}})"'.encode())


@pytest.mark.parametrize("pattern", [r"\p{L}+key", r"[a-z&&[^k]]{9}", r"(?<=a)key", r"(?U)key"])
def test_a_rule_in_unknown_syntax_sends_everything_to_the_scanner(pattern):
    assert outline(pattern) == Outline(word_groups=(), run=(b"", 0), start=b"")


def test_redact_keeps_all_but_the_values():
    hidden = base64.b64encode(TOKEN.encode()).decode()
    text = "\ufeffnaïve {} and\0 {}\r\nagain {}, as {}\n"
    assert scan.redact(text.format(TOKEN, OTHER_TOKEN, TOKEN, hidden)) == text.format(*["[redacted]"] * 4)
    assert scan.redact("nothing here") == "nothing here"


def test_each_half_of_a_pair_is_a_secret_but_no_lookalike_is():
    key_id, key = "AKIA" + "Q3EGUV7ZP5KD2MXT", "wJq8rXUtn7EMI/K7MDzNG" + "/bPxRfiCY9kLm2Vb4Ts"
    assert scan.redact(f"id = {key_id}\n") == "id = [redacted]\n"
    assert scan.redact(f"AWS_SECRET_ACCESS_KEY={key}\n") == "AWS_SECRET_ACCESS_KEY=[redacted]\n"
    assert scan.redact(f"id = {key_id}\nsecret = {key}\n") == "id = [redacted]\nsecret = [redacted]\n"
    harmless = f"cache_key = {key}\nid = AKIAIOSFODNN7EXAMPLE\n"
    assert scan.redact(harmless) == harmless


def test_a_hook_with_another_home_finds_the_compiled_rules_outside_the_package(gated):
    _, python, boot = gated.read(".git/everyagent/program").splitlines()
    code = (
        boot.partition("from everyagent")[0]
        + "from everyagent.secrets import engine; print(engine.cache_folder())"
    )
    folder = Path(gated.call(python, "-IS", "-c", code).stdout.strip())
    assert list(folder.glob("outlines"))
    assert "site-packages" not in folder.parts and not folder.is_relative_to(Path(engine.__file__).parent)


@pytest.mark.slow
def test_a_wheel_scans_without_building_its_rules_where_nothing_but_gits_folder_can_be_written(
    repo, tmp_path
):
    core = Path(__file__).parents[2] / "packages/core"
    repo.call(sys.executable, "-m", "build", "-nw", "-o", tmp_path, core)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "installed")
    assert (tmp_path / "installed/everyagent/secrets/rules/LICENSE").exists()
    code = (
        "import sys; from everyagent.secrets import engine, scan; from everyagent.support import files;"
        "files.can_write_in = lambda folder: False;"  # Permissions would not stop root.
        "print(scan.redact(sys.argv[1]), engine._all_rules.cache_info().currsize)"
    )
    done = repo.call(sys.executable, "-c", code, TOKEN, env={"PYTHONPATH": str(tmp_path / "installed")})
    assert done.stdout == "[redacted] 0\n"
    assert list(repo.root.glob(".git/everyagent/installation-*/rules/*"))
