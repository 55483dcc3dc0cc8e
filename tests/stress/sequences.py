"""Random sequences of source edits, hand edits, host changes, syncs, pulls and removals.

No byte of the user's is lost, a second sync changes nothing, and removal restores their files.
"""

import json
import random
import re
import shutil

from tests.scratch import Repo, snapshot
from tests.stress import run_here
from tests.sync import skill

HOSTS = [
    "claude",
    "codex",
    "copilot",
    "cursor",
    "gemini",
    "opencode",
    "kilo",
    "aider",
    "hermes",
    "qwen",
    "vibe",
]
COMMENTS = {"json": "// {}", "jsonc": "// {}", "toml": "# {}", "yml": "# {}", "md": "{}"}
SOURCES = {
    ".agents/skills/{}/SKILL.md": lambda name, mark: skill(name, mark),
    ".everyagent/rules/{}.md": lambda name, mark: f"---\npaths: [src/**]\n---\n{mark}\n",
    ".everyagent/commands/{}.md": lambda name, mark: f"---\ndescription: {name}\n---\n{mark} $ARGUMENTS\n",
    ".everyagent/agents/{}.md": lambda name, mark: f"---\ndescription: {name}\ntools: Read\n---\n{mark}\n",
}


class Run:
    def __init__(self, seed, folder):
        self.random, self.repo = random.Random(seed), Repo(folder / "project", folder / "home")
        self.marks = set()  # each must be somewhere in the project, or in a backup
        self.own = {}  # the user's files, as removal must leave them
        self.sources = {}  # those that the user added, with the mark in each
        self.servers, self.count, self.log = [], 0, []

    def mark(self):
        self.count += 1
        self.marks.add(mark := f"USER{self.count}X")
        return mark

    def command(self, *arguments, statuses=(0, 1)):
        status, output = run_here(self.repo, *arguments)
        self.log.append(f"$ {' '.join(arguments)} -> {status}")
        assert status in statuses, output
        return status

    def styled(self, text):
        text = text.replace("\n", self.random.choice(["\n", "\n", "\r\n"]))
        return self.random.choice(["", "", "\ufeff"]) + (
            text.rstrip() if self.random.random() < 0.3 else text
        )

    def json_config(self, key, server):
        pick = self.random.choice
        table = {"note": self.mark()} | pick(
            [{}, {key: {}}, {key: None}, {key: {f"own{self.count}": server}}]
        )
        text = json.dumps(table, indent=pick([None, 2, 4, "\t"])) + "\n"
        text = re.sub(r'(["}\]])(\n\s*[}\]])', r"\1,\2", text) if pick([0, 1]) else text
        return text.replace("\n", f" // {self.mark()}\n", 1) if pick([0, 1]) else text

    def start(self):
        pick, mark = self.random.choice, self.mark
        files = {
            "AGENTS.md": lambda: f"# Rules\n\n{mark()}\n",
            "CLAUDE.md": lambda: f"{mark()}\n",
            "GEMINI.md": lambda: f"{mark()}\n" + pick(["", "\n"]),
            ".mcp.json": lambda: self.json_config("mcpServers", {"command": "run"}),
            ".gemini/settings.json": lambda: self.json_config(
                "mcpServers", {"command": "run", "trust": False}
            ),
            "opencode.jsonc": lambda: self.json_config("mcp", {"type": "local", "command": ["run"]}),
            ".codex/config.toml": lambda: (
                f"model = 'x' # {mark()}\n"
                + pick(
                    [
                        "",
                        "mcp_servers = {}\n",
                        "features.a = true\n",
                        f"\n[mcp_servers.t]\n# {mark()}\ncommand = 'run'\n",
                    ]
                )
            ),
            ".vibe/config.toml": lambda: (
                f"theme = 'x' # {mark()}\n"
                + pick(
                    ["", "mcp_servers = []\n", f"[[mcp_servers]]\n# {mark()}\nname = 'v'\ncommand = 'run'\n"]
                )
            ),
            ".aider.conf.yml": lambda: (
                f"# {mark()}\n" + pick(["", "read: A.md\n", "read: [A.md]\n", "read:\n- A.md\n"])
            ),
            ".claude/commands/old.md": lambda: f"{mark()}\n",
            ".cursor/rules/older.mdc": lambda: f"---\nglobs: *.ts\n---\n{mark()}\n",
            ".codex/skills/oldest/SKILL.md": lambda: skill("oldest", mark()),
        }
        for path in self.random.sample(sorted(files), self.random.randint(2, 7)):
            self.own[path] = self.styled(files[path]())
            self.repo.write(path, self.own[path])
        self.marks = {*re.findall(r"USER\d+X", str(self.own))}
        self.add_hosts()

    def add_hosts(self):
        hosts = ",".join(self.random.sample(HOSTS, self.random.randint(1, 2)))
        self.command("init", "--json", "--host", hosts, "--without", "gate")

    def drop_host(self):
        self.command("remove", "--host", self.random.choice(HOSTS))

    def edit_source(self):
        template, name = self.random.choice(sorted(SOURCES)), f"new{len(self.sources) % 2}"
        name += template.split("/")[1]
        self.forget(path := template.format(name))
        self.sources[path] = SOURCES[template](name, self.mark())
        self.repo.write(path, self.styled(self.sources[path]))

    def delete_source(self):
        if self.sources:
            self.forget(path := self.random.choice(sorted(self.sources)))
            (self.repo.root / path).unlink()
            del self.sources[path]

    def forget(self, path):
        """What the user overwrites or deletes is theirs to lose."""
        if self.repo.exists(path):
            self.marks -= {*re.findall(r"USER\d+X", self.repo.read(path))}

    def change_server(self):
        if self.servers and self.random.random() < 0.4:
            if self.command("mcp", "remove", self.servers[-1]) == 0:
                self.servers.pop()
        elif (
            self.command(
                "mcp",
                "add",
                name := f"s{len(self.log)}",
                *self.random.choice([["-e", "T"], []]),
                "--",
                "run",
                '"odd" \\ é',
            )
            == 0
        ):
            self.servers.append(name)

    def edit_own_file(self):
        """A comment on top, where it is the same edit with or without our parts."""
        shared = [path for path in self.own if path.count("/") < 2 and self.repo.exists(path)]
        if shared:
            path = self.random.choice(shared)
            line = COMMENTS[path.rpartition(".")[2]].format(self.mark()) + (
                "\r\n" if "\r" in self.repo.read(path) else "\n"
            )
            if "\n" in self.own[path]:
                self.own[path], now = (
                    re.sub("^\ufeff?", lambda bom: bom[0] + line, t)
                    for t in (self.own[path], self.repo.read(path))
                )
                self.repo.write(path, now)
            else:
                self.marks.discard(f"USER{self.count}X")

    def edit_copy(self):
        copies = [path for path in snapshot(self.repo.root) if "/new" in path and path not in self.sources]
        if copies := [path for path in sorted(copies) if path.endswith(".md")]:
            path = self.random.choice(copies)
            self.repo.write(path, self.repo.read(path) + f"\n{self.mark()}\n")

    def sync(self):
        flag = self.random.choice([[], [], ["--pull"], ["--force"]])
        before = snapshot(self.repo.root)
        status = self.command("sync", *flag, statuses=(0, 2) if flag == ["--pull"] else (0, 1))
        after = snapshot(self.repo.root)
        if status:
            assert after == before, "a refused sync changed files"
            return
        self.command("sync", "--check", statuses=(0,))
        self.command("sync", statuses=(0,))
        assert snapshot(self.repo.root) == after, "a second sync changed files"

    def check_marks(self):
        files = [*snapshot(self.repo.root).values(), *snapshot(self.repo.home).values()]
        found = {mark.decode() for data, _ in files for mark in re.findall(rb"USER\d+X", data)}
        assert self.marks <= found, f"lost {self.marks - found}"

    def finish(self):
        self.command("remove", "--all", statuses=(0,))
        self.check_marks()
        for path, text in self.own.items():
            assert self.repo.read(path) == text, (
                f"{path} was not restored: {self.repo.read(path)!r} != {text!r}"
            )
        left = [
            path
            for path in snapshot(self.repo.root)
            if path not in self.own and not re.search("new|config.toml$", path)
        ]
        assert not left, f"left behind: {left}"


def run(seed, folder):
    one = Run(seed, folder)
    steps = [
        one.add_hosts,
        one.drop_host,
        one.delete_source,
        one.change_server,
        one.edit_own_file,
        one.edit_copy,
    ]
    steps += [one.edit_source, one.sync] * 2
    try:
        one.start()
        for step in one.random.choices(steps, k=one.random.randint(3, 10)):
            one.log.append(step.__name__)
            step()
            one.check_marks()
        one.finish()
    except BaseException as error:
        error.add_note("\n".join([f"seed {seed}", *one.log]))
        raise
    shutil.rmtree(folder)
