"""What `doctor` takes for a stale reference, and what `--fix` does about it."""

import json

import pytest

from tests.doctor.helpers import findings, write

SKILL = "---\nname: {0}\ndescription: Does {0}\n---\n{1}\n"


def start(repo, files, config=""):
    write(repo, {".everyagent/config.toml": f'without = ["gate", "docs", "hooks"]\n{config}'} | files)
    repo.commit()


def stale(repo):
    return [one["problem"] for one in findings(repo) if one["code"] == "stale-reference"]


def test_paths_links_and_imports_that_lead_nowhere(repo):
    text = """\
Start in `src/app.py:12`, and read src/gone.py too.
The [guide](docs/guide.md#setup) and the [notes](docs/notes.md) explain it.
@docs/style.md

Queries are in `src/queries.py`; helpers in `lib/` and `lib/*.py`.

```sh
python src/gone.py --check
```
"""
    kept = dict.fromkeys(["src/app.py", "docs/guide.md", "src/gone.py", "lib/util.py"], "")
    start(repo, {"AGENTS.md": text} | {path: path for path in kept})
    repo.git("rm", "-rq", "src/gone.py", "lib")
    repo.commit()
    assert stale(repo) == [
        "AGENTS.md:1: `src/gone.py` no longer exists.",
        "AGENTS.md:2: `docs/notes.md` does not exist.",
        "AGENTS.md:3: `docs/style.md` does not exist.",
        "AGENTS.md:5: `lib/` no longer exists.",
        "AGENTS.md:5: `lib/*.py` no longer matches a file.",
        "AGENTS.md:5: `src/queries.py` does not exist.",
        "AGENTS.md:8: `src/gone.py` no longer exists.",
    ]


def test_what_only_looks_like_a_reference(repo):
    text = """\
Name tests after their module, e.g. `src/parser_test.py`.

Create `src/plugin.py` for it.

See `src/<name>.py`, `src/your_module.py` and [a page](path/to/page.md).

The bundle is `src/dist/main.js`. Branch from `origin/main` as `feature/login`. Send `application/json`.

Read `src/local.py` if it exists.

We use Node.js, @types/node and/or [the site](https://example.com/a.md). See `~/.config/tool.py`.

It is in `db/schema.py`, `src/db/schema` and `../other/repo.py`.

Look at `src/planned.py`. <!-- everyagent:allow -->

<!--
Look at `src/comment.py`.
-->

```markdown
[a link](docs/sample.md)
```

Run `pnpm install`, `pnpm eslint .`, `npm run <script>` and `cargo test`. Make sure that it works.
"""
    package = {"scripts": {}, "devDependencies": {"eslint": "9"}}
    files = {".gitignore": "dist/\n", "src/db/schema.py": "", "src/dist/.keep": "", "package.json": package}
    start(repo, {"AGENTS.md": text} | files)
    assert stale(repo) == []


def test_commands_are_looked_up_in_the_package_that_the_text_is_about(repo):
    text = """\
Run `npm run build`, `npm run lint:css`, `make test`, `make docs`, `just fmt`, `just ship` and `poe check`.

```bash
cd web && pnpm run dev
cd web && pnpm run build
pnpm --filter @shop/web run start  # the server
uv run seed && cargo xtask
```
"""
    start(
        repo,
        {
            "AGENTS.md": text,
            "web/AGENTS.md": "Run `pnpm run dev` and `pnpm run serve`.\n",
            "package.json": {"scripts": {"build": "tsc"}},
            "web/package.json": {"name": "@shop/web", "scripts": {"dev": "vite"}},
            "api/package.json": {"scripts": {"serve": "node ."}},
            "Makefile": ".PHONY: docs\nFLAGS := -q\nlint test: deps\n\tpytest\n",
            "justfile": "fmt *args:\n  ruff format\n",
            "pyproject.toml": '[project.scripts]\nseed = "a:b"\n[tool.poe.tasks]\ntest = "pytest"\n',
            ".cargo/config.toml": '[alias]\nxtask = "run -p xtask"\n',
        },
    )
    write(repo, {"pyproject.toml": '[tool.poe.tasks]\ntest = "pytest"\n', ".cargo/config.toml": ""})
    repo.commit()
    assert stale(repo) == [
        "AGENTS.md:1: `poe check`: pyproject.toml has no task `check`.",
        "AGENTS.md:1: `make docs`: Makefile has no target `docs`.",
        "AGENTS.md:1: `npm run lint:css`: package.json has no script `lint:css`.",
        "AGENTS.md:1: `just ship`: justfile has no recipe `ship`.",
        "AGENTS.md:5: `pnpm run build`: web/package.json has no script `build`.",
        "AGENTS.md:6: `pnpm run start`: web/package.json has no script `start`.",
        "AGENTS.md:7: `uv run seed`: pyproject.toml has no task `seed`.",
        "AGENTS.md:7: `cargo xtask`: .cargo/config.toml has no alias `xtask`.",
    ]


def test_globs_names_skills_and_documents(repo):
    document = "---\ntype: guide\nstatus: {}\n---\n# Deploying\nSee [the steps](../../docs/steps.md).\n"
    start(
        repo,
        {
            "AGENTS.md": "Use the `deploy` skill, the `triage` skill and the `critic` subagent.\n\n"
            "Ask `mcp__wiki__search` and `mcp__tracker__search`.\n",
            ".agents/skills/deploy/SKILL.md": SKILL.format(
                "deploy", "Run `scripts/go.sh`, then `scripts/undo.sh`."
            ),
            ".agents/skills/deploy/scripts/go.sh": "",
            ".everyagent/agents/scribe.md": "---\ndescription: Writes\nskills: [deploy, prose]\n---\nGo.\n",
            ".everyagent/rules/api.md": '---\npaths: ["api/**"]\n---\nBe strict.\n',
            ".everyagent/rules/shell.md": '---\npaths: ["*.sh", "*.bash"]\n---\nQuote.\n',
            ".everyagent/docs/deploying.md": document.format("accepted"),
            ".everyagent/docs/earlier.md": document.format("deprecated"),
        },
        '[mcp.wiki]\nurl = "http://127.0.0.1:1/mcp"\n',
    )
    assert stale(repo) == [
        ".agents/skills/deploy/SKILL.md:5: `scripts/undo.sh` does not exist.",
        ".everyagent/agents/scribe.md:3: The setup has no skill `prose`.",
        ".everyagent/docs/deploying.md:6: `../../docs/steps.md` does not exist.",
        ".everyagent/rules/api.md:2: `api/**` matches no file.",
        "AGENTS.md:1: The setup has no subagent `critic`.",
        "AGENTS.md:1: The setup has no skill `triage`.",
        "AGENTS.md:3: The setup has no MCP server `tracker`.",
    ]


def test_a_name_that_only_happens_to_be_gone(repo):
    package = {"scripts": {"patch": "true"}}
    files = {
        "AGENTS.md": "Run `bun patch`. This is notes.md.\n",
        "package.json": package,
        "notes.md": "a",
        "tasks.md": "b",
    }
    start(repo, files | {".everyagent/commands/plan.md": "Tick the boxes in tasks.md.\n"})
    repo.git("rm", "-q", "notes.md", "tasks.md")
    write(repo, {"package.json": {}})
    assert stale(repo) == []


def test_a_deleted_file_counts_only_where_the_text_needs_it(repo):
    text = """\
Steering is in `.kiro/steering/`.

The tests write `out/report.json`.

Add routes to `src/routes.py`.

The limits are in `limits.json`.

The server has its own docs/widgets.md.
"""
    gone = [".kiro/steering/a.txt", "out/report.json", "src/routes.py", "limits.json", "tsconfig.json"]
    gone += [".agents/skills/deploy/go.sh"]
    files = {
        "AGENTS.md": text,
        "docs/index.md": "",
        ".agents/skills/deploy/SKILL.md": SKILL.format("deploy", "Read `tsconfig.json`. Run `go.sh`."),
    }
    start(repo, files | {path: path for path in gone})
    repo.git("rm", "-q", *gone)
    assert stale(repo) == [
        ".agents/skills/deploy/SKILL.md:5: `go.sh` no longer exists.",
        "AGENTS.md:5: `src/routes.py` no longer exists.",
        "AGENTS.md:7: `limits.json` no longer exists.",
    ]


def test_a_deletion_counts_before_it_is_staged(repo):
    gone = ["src/db.py", "src/api/routes.py", ".everyagent/commands/ship.md"]
    start(
        repo, {"AGENTS.md": "See `src/db.py` and `routes.py`, then `/ship`.\n"} | {one: one for one in gone}
    )
    for path in gone:
        (repo.root / path).unlink()
    assert stale(repo) == [
        "AGENTS.md:1: `routes.py` no longer exists.",
        "AGENTS.md:1: The setup no longer has `/ship`.",
        "AGENTS.md:1: `src/db.py` no longer exists.",
    ]


def test_fix_writes_the_new_names_into_the_source_and_its_copies(repo):
    text = "\ufeffSee `src/db.py:3`, not web/src/db.py.\r\n[Guide](docs/a%20guide.md#top) and `tools/`.\r\n"
    skill = SKILL.format("deploy", "Read [it](../../../src/db.py).")
    names = ["src/db.py", "web/src/db.py", "docs/a guide.md", "tools/run.sh"]
    write(repo, {"AGENTS.md": text, ".agents/skills/deploy/SKILL.md": skill} | {name: name for name in names})
    repo.run("init", "--host=claude", "--without=docs")
    repo.commit()
    for old, new in [("src/db.py", "src/sql.py"), ("src/sql.py", "src/store.py"), ("tools", "bin")]:
        repo.git("mv", old, new)
        repo.commit()
    repo.git("mv", "docs/a guide.md", "docs/the guide.md")
    assert len(stale(repo)) == 4

    assert "fixes 4" in repo.run("doctor", "--fix", expect=1).output
    assert repo.read("AGENTS.md") == text  # Nobody has agreed yet.

    repo.run("doctor", "--fix", "--yes")
    assert repo.read("AGENTS.md") == (
        "\ufeffSee `src/store.py:3`, not web/src/db.py.\r\n[Guide](docs/the%20guide.md#top) and `bin/`.\r\n"
    )
    assert "(../../../src/store.py)" in repo.read(".claude/skills/deploy/SKILL.md")


@pytest.mark.parametrize(
    "config", ['[gate]\nreferences = "off"', '[gate.references]\nexclude = ["AGENTS.md"]']
)
def test_the_check_can_be_switched_off(repo, config):
    start(repo, {"AGENTS.md": "See [it](docs/gone.md).\n"}, config)
    assert stale(repo) == []


def test_odd_input_and_a_repository_without_commits(repo):
    odd = [
        "[a](%00b/c.md)",
        "`:(top)a/b.py`",
        "[b](.git/x.md)",
        "`a/{" + "{a,b}" * 30 + "}/*.py`",
        "[c](a%0Ab/c.md)",
    ]
    files = {
        "AGENTS.md": "\n\n".join([*odd, "`npm run x1`", "[d](:x/y.md)", "```"]).encode() + b"\xff",
        "package.json": "{",
    }
    write(repo, {".everyagent/config.toml": 'without = ["gate"]\n'} | files)
    report = json.loads(repo.run("doctor", "--json", expect=None).stdout)
    assert "check-failed" not in [one["code"] for one in report["findings"]]
