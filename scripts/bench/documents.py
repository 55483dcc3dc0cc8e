"""Search through MCP, the hook before a write, and the server's start, with few and with many documents."""

import asyncio
import json
import random
import statistics
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from mcp import Client, StdioServerParameters

from bench.harness import Bench, Contender, Goal
from bench.hooks import hook

BARE_SERVER = "from mcp.server.mcpserver import MCPServer; MCPServer('bare').run()"
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
# Word n is in the text about 1/n times as often as the first, as in natural language.
WORDS = [f"word{number}x" for number in range(1, 5001)]
USUAL_COUNT = 100
QUERIES = {"a rare word": "42", "two words": "word20x word90x", "a word in all": "word1x"}


def measure(bench: Bench) -> Iterator[Goal]:
    for count in (USUAL_COUNT, 10_000):
        root = _project(bench, count)
        times = asyncio.run(_searches(bench, root))
        print(f"\nSearch through MCP, {count:,} documents")
        print("\n".join(f"  {name:<24}{taken:9.1f} ms" for name, taken in times.items()))
        slowdown = _before_write(bench, root, count)
        if count == USUAL_COUNT:  # Each call checks every file, so 10,000 documents are only measured.
            yield Goal("slowest search, ms", max(times.values()), at_most=20)
            yield Goal("slowest hook / bare start", slowdown, at_most=5)
    request = (
        json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}).encode() + b"\n"
    )
    bare = Contender("the SDK alone", [bench.python, "-c", BARE_SERVER], root, stdin=request)
    ours = replace(bare, name="everyagent", argv=[bench.everyagent, "mcp", "serve"])
    answering = (replace(one, worked=lambda output: "serverInfo" in output) for one in (bare, ours))
    baseline, start = bench.compare("A server's start, answer to `initialize` and end", *answering)
    yield Goal("our server / the SDK alone", start.seconds / baseline.seconds, at_most=1.15)


def _project(bench: Bench, count: int) -> Path:
    """Creates a project with decisions of 150 words, each of which constrains one folder."""
    chance, weights = random.Random(7), [1 / rank for rank in range(1, len(WORDS) + 1)]
    files = {"AGENTS.md": "# Notes\n"}
    for number in range(count):
        text = " ".join(chance.choices(WORDS, weights, k=150))
        paths = f"paths: [src/m{number}/**]\n"
        files[f".everyagent/docs/d{number}.md"] = (
            f"---\ntype: decision\ntitle: Matter {number}\nstatus: accepted\n{paths}---\n"
            f"## Context\n\n{text}\n\n## Decision\n\nSo it is.\n"
        )
    root = bench.repository("documents", files)
    bench.call(root, bench.everyagent, "init", "--host=claude")
    began = time.perf_counter()
    bench.call(root, bench.everyagent, "docs", "search", "word1x")
    print(f"\nIndexing {count:,} documents took {time.perf_counter() - began:.1f} s")
    return root


async def _searches(bench: Bench, root: Path) -> dict[str, float]:
    start = StdioServerParameters(
        command=str(bench.everyagent), args=["mcp", "serve"], env=bench.env, cwd=root
    )
    times: dict[str, list[float]] = {name: [] for name in QUERIES}
    async with Client(start) as client:
        for name, query in [*QUERIES.items()] * (bench.rounds or 31):
            began = time.perf_counter()
            result = await client.call_tool("search_documents", {"query": query})
            times[name].append((time.perf_counter() - began) * 1000)
            assert "[decision, accepted]" in str(result.content), result
    return {name: statistics.median(taken) for name, taken in times.items()}


def _before_write(bench: Bench, root: Path, count: int) -> float:
    """Returns the time of the slowest hook, as a multiple of a bare Python start."""

    def forget() -> None:
        for told in root.glob(".git/everyagent/events-v1/told-*"):
            told.unlink()

    bound = replace(_write("a constrained file", root, "src/m7/a.py", "Matter 7"), before=forget)
    title = f"Before a write, {count:,} scoped documents"
    bare, *ours = bench.compare(
        title, bench.bare_python(bench.folder), _write("another file", root, "a.py"), bound, rounds=31
    )
    return max(one.seconds for one in ours) / bare.seconds


def _write(name: str, root: Path, path: str, answer: str = "") -> Contender:
    given = {"file_path": str(root / path), "content": "a line of text\n" * 100}
    return hook(name, root, "claude", "pre-tool", answer, tool_name="Write", tool_input=given)
