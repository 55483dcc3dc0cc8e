"""`mcp serve`, through the SDK's own client."""

import asyncio
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.documents import DOCS, decision_body, write_decision
from tests.hooks.agent import CONFLICT
from tests.scratch import PROGRAMS

TEXTS = {
    "hooks": "Run the pre-commit hook; don't use --no-verify.",
    "menu": "The café's crème brûlée, Straße and Øresund.",
    "japanese": "本番環境のデータベースはPostgresを使う。",
    "chinese": "我们决定使用消息队列来处理订单。",
    "korean": "캐시는 레디스를 사용한다.",
    "phrase": 'The connection pool says "hello world" OR NOT.',
    "scattered": "A pool for each connection.",
}
QUERIES = {
    "hooks": ["pre-commit", "--no-verify", "don't", "HOOKS running", "verif"],
    "menu": ["cafe", "café", "cre\u0300me", "STRASSE", "oresund"],
    "japanese": ["データベース", "環境", "postgres", "ﾃﾞｰﾀﾍﾞｰｽ", "データベースの選択"],
    "chinese": ["队列", "消息队列 订单"],
    "korean": ["레디스"],
    "phrase": ['"connection pool"', '"hello', "hello OR NOT", "title:hello* (world)", "hello\0world"],
}


def with_mcp_server(repo, conversation):
    from mcp import Client, StdioServerParameters

    async def talk():
        start = {"command": str(PROGRAMS / "everyagent"), "args": ["mcp", "serve"], "env": repo.env}
        async with Client(StdioServerParameters(cwd=repo.root / "src", **start)) as client:

            async def call(tool, fails=False, **arguments):
                result = await client.call_tool(tool, arguments)
                assert fails in (None, result.is_error), result.content
                return result.content[0].text

            await conversation(client, call)

    asyncio.run(talk())


def revision(text):
    return re.search(r"revision:? (\w{12})", text)[1]


def test_every_tool(project):
    for name, text in TEXTS.items():
        write_decision(project, name, text)
    project.write("src/db/pool.py", CONFLICT)

    async def conversation(client, call):
        tools = (await client.list_tools()).tools
        writing = [tool.name for tool in tools if not tool.annotations.read_only_hint]
        assert writing == ["create_document", "update_document"]
        assert max(len(tool.description) for tool in tools) < 250
        before = project.snapshot()
        for name, query in ((name, query) for name, queries in QUERIES.items() for query in queries):
            assert re.findall(r"(?m)^(\w+) \[", await call("search_documents", query=query)) == [name], query
        assert "needs a word" in await call("search_documents", fails=True, query='" *')
        assert "no document" in await call("read_document", fails=True, id="../../README.md")
        assert "src/db/pool.py:1: [conflicts]" in await call("check")
        assert json.loads(await call("status"))["gate"] == "wired"
        assert (
            json.loads(await call("doctor"))["findings"] == project.report("doctor", expect=None)["findings"]
        )
        assert "No session" in await call("handoff", fails=True)
        project.run("checkpoint", "-m", "The cache is cold.")
        assert "The cache is cold." in await call("handoff")
        assert project.snapshot() == before

        made = await call(
            "create_document", type="decision", title="Pool", body=decision_body("Ten."), paths=["*.py"]
        )
        assert (
            await call("list_documents", path="src/db/pool.py") == "pool [decision, accepted] Pool (for *.py)"
        )
        await call("update_document", id="pool", revision=revision(made), body=decision_body("Twenty."))
        assert "has changed" in await call("update_document", fails=True, id="pool", revision=revision(made))
        assert "Twenty." in await call("read_document", id="pool")
        assert await call("search_documents", query="twenty", type="note") == "No document matches."

    with_mcp_server(project, conversation)


def test_among_many_documents_an_edit_in_place_is_found_at_once(project):
    for number in range(301):
        write_decision(project, f"d{number}")

    async def conversation(_client, call):
        for word, name in ("alpha", "d7"), ("omega", "d7"), ("sigma", "new/one"), ("delta", "new/one"):
            await asyncio.sleep(0.05)  # until the files' stamps count as settled
            for _ in range(3):
                assert await call("search_documents", query=word) == "No document matches."
            write_decision(project, name, word)
            assert (await call("search_documents", query=word)).startswith(name)

    with_mcp_server(project, conversation)


@pytest.mark.slow
def test_twenty_concurrent_updates_lose_none(project):
    first = project.report("docs", "new", "note", "Log", "--body=start")["revision"]

    def update(revision, body):
        return project.run("docs", "update", "log", "--revision", revision, "--body", body, expect=None)

    with ThreadPoolExecutor(20) as pool:
        racing = list(pool.map(lambda number: update(first, f"start\nline {number}"), range(20)))
    assert sorted(done.returncode for done in racing) == [0] + [2] * 19

    async def append(call, number):
        while f"entry {number}." not in (text := await call("read_document", id="log")):
            body = f"{text.partition(chr(10) * 2)[2]}\nentry {number}."
            await call("update_document", fails=None, id="log", revision=revision(text), body=body)

    def agents(numbers):
        with_mcp_server(
            project, lambda _client, call: asyncio.gather(*(append(call, number) for number in numbers))
        )

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(agents, [range(start, 20, 4) for start in range(4)]))
    assert sorted(map(int, re.findall(r"entry (\d+)", project.read(f"{DOCS}/log.md")))) == list(range(20))


@pytest.mark.parametrize("way", ["roots", "roots, older protocol", "variable", "argument"])
def test_a_server_that_starts_in_the_home_folder_finds_the_project(repo, way):
    from mcp import Client, StdioServerParameters
    from mcp.types import ListRootsResult, Root

    async def list_roots(_context):
        return ListRootsResult(
            roots=[Root(uri=folder.as_uri()) for folder in (repo.home / "gone", repo.root)]
        )

    async def talk():
        args = ["-C", str(repo.root)] * (way == "argument") + ["mcp", "serve"]
        env = repo.env | ({"WORKSPACE_FOLDER_PATHS": str(repo.root)} if way == "variable" else {})
        start = StdioServerParameters(command=str(PROGRAMS / "everyagent"), args=args, env=env, cwd=repo.home)
        options = {"list_roots_callback": list_roots} if way.startswith("roots") else {}
        async with Client(start, mode="legacy" if "older" in way else "auto", **options) as client:
            assert "host_roots" not in str((await client.list_tools()).tools)
            return (await client.call_tool("search_documents", {"query": "pool"})).content[0].text

    repo.write(".everyagent/config.toml", "")
    write_decision(repo, "pool-size", "The pool has ten.")
    assert "pool-size" in asyncio.run(talk())
