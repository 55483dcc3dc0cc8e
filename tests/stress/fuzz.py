"""Mangled input for the parsers and splicers that we wrote, and for hooks: a result or a clear error."""

import json
import os
import random
from contextlib import chdir, suppress
from pathlib import Path
from unittest import mock

from everyagent.formats import blocks, frontmatter, structured
from everyagent.hook_protocol.event import KINDS
from everyagent.hooks import entry
from everyagent.hosts import catalog
from everyagent.support.errors import UserError
from tests import lived_in
from tests.formats.test_editing import FILES
from tests.scratch import Repo
from tests.stress import run_here

PIECES = [
    *"{}[]\"'\\,:=#/*&!|>-.\n\r\t \0é",
    "//",
    "/*",
    "*/",
    '"""',
    "---\n",
    "null",
    "1e999",
    "${",
    "\\ud800",
    "\x85",
]
LAYOUT = b" \t\r\n,{}"  # may shift in a mangled file; the property tests hold real styles to the byte
ODD = [None, True, 7, "", "x" * 300, "\ud800", "\0", "../..", [], [None], {}, {"command": 1}, [{"path": []}]]


def mangled(rng, text):
    for _ in range(rng.randint(1, 3)):
        start = rng.randint(0, len(text))
        end = start + rng.choice([0, 0, 1, 1, rng.randint(0, 20)])
        text = text[:start] + rng.choice(["", rng.choice(PIECES), text[start:end] * 2]) + text[end:]
    return text.encode()


def with_odd_value(rng, value):
    if not isinstance(value, dict | list) or not value or rng.random() < 0.2:
        return rng.choice(ODD)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    changed = value.copy()
    changed[key] = with_odd_value(rng, value[key])
    return changed


def splicers(rng, runs, folder):
    documents = [text for path, text in lived_in.FILES.items() if path.endswith((".md", ".mdc"))]
    for _ in range(runs):
        kind = rng.choice([*FILES, "md"])
        data, path = mangled(rng, rng.choice(FILES.get(kind, documents))), f"f.{kind}"
        try:
            with suppress(UserError):
                _edit_markdown(data, path) if kind == "md" else _edit_table(data, path)
        except BaseException as error:
            error.add_note(f"{path}: {data!r}")
            raise


def _edit_table(data, path):
    table = structured.read(data, path)
    added = structured.write(data, path, table | {"ours": {"k": "v"}})
    assert structured.read(added, path)["ours"] == {"k": "v"}
    restored = structured.write(added, path, table)
    assert repr(structured.read(restored, path)) == repr(table)
    if data.endswith(b"\n"):  # or a YAML block at the very end is respelled, to keep its meaning
        assert restored.translate(None, LAYOUT) == data.translate(None, LAYOUT)


def _edit_markdown(data, path):
    assert blocks.write(blocks.write(data, path, {"a": "x\n"}), path, {}).strip() == data.strip()
    document = frontmatter.read(data, path)
    wanted = frontmatter.Document(document.fields | {"ours": "a: b"}, document.body)
    assert frontmatter.read(frontmatter.write(data, path, wanted), path).fields["ours"] == "a: b"


def adoption(rng, runs, folder):
    """Hosts' files with a mangled text, or with a value of the wrong type."""
    for number in range(runs):
        repo = Repo(folder / str(number), folder / "home")
        path, text = rng.choice([item for item in lived_in.FILES.items() if isinstance(item[1], str)])
        if ".json" in path and rng.random() < 0.7:
            repo.write(path, json.dumps(with_odd_value(rng, structured.read(text.encode(), path))))
        else:
            repo.write(path, mangled(rng, text))
        before = repo.snapshot()
        try:
            status, output = run_here(repo, "init", "--host=claude,codex,opencode,gemini", "--without=gate")
            assert status in (0, 2), output
            assert status or run_here(repo, "remove", "--all")[0] == 0
            assert repo.snapshot() == before, output
        except BaseException as error:
            error.add_note(f"{path}: {before[path][0]!r}")
            raise


def hook_payloads(rng, runs, folder):
    repo = Repo(folder / "project", folder / "home")
    repo.git("init", "-q")
    repo.write(".everyagent/config.toml", '[permissions]\ndeny = ["Bash(rm *)", "Read(.env)"]\n')
    hosts = [host for host in catalog.every() if host.events]
    repo.run("init", "--host", ",".join(host.id for host in hosts))
    commands = [
        "git commit -nm 'a b' && rm x <<EOF\n$(cat .env)\nEOF",
        'bash -c "git -c a.b=c status; cat .env > y"',
    ]
    with chdir(repo.root), mock.patch.dict(os.environ, repo.env, clear=True):
        for number in range(runs):
            host = rng.choice(hosts)
            tool = rng.choice(host.events.shell_tools + host.events.write_tools + host.events.read_tools)
            arguments = {"command": mangled(rng, rng.choice(commands)).decode(), "file_path": "a.txt"}
            arguments["replacements"] = [{"filePath": "b.txt"}]
            payload = {
                "session_id": str(number),
                "cwd": str(repo.root),
                "tool_name": tool,
                "tool_info" if host.events.layout == "actions" else "tool_input": arguments,
            }
            payload = with_odd_value(rng, payload) if rng.random() < 0.5 else payload
            try:
                kind = rng.choice([*KINDS, *["pre-tool"] * 8])
                reply, is_failure = entry.answer(host.id, kind, payload)
                assert not is_failure or kind in host.events.stderr_events
                assert '"allow"' not in reply and "failed with" not in reply, reply
                assert not reply or host.events.dialect == "plain" or isinstance(json.loads(reply), dict)
            except ValueError:  # `hook` reports that it did not run
                assert "\\x00" in repr(payload) or "\\ud800" in repr(payload)
            except BaseException as error:
                error.add_note(f"{host.id}: {payload!r}")
                raise


TARGETS = {"splicers": splicers, "adoption": adoption, "hook-payloads": hook_payloads}


def run(target, runs, folder, seed=0):
    TARGETS[target](random.Random(seed), runs, Path(folder))
