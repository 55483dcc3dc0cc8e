"""A stand-in for a host: it runs the hook commands that `init` wrote, with that host's payloads."""

import json
import shutil
from uuid import uuid4

from everyagent.hosts import catalog
from tests.scratch import Repo

CONFLICT = "\n".join(["<" * 7 + " ours", "one", "=" * 7, "two", ">" * 7 + " theirs", ""])
TOKEN = "glpat-" + "kQ7vN2xLr9TzW4mHc6Yb"
SKILL = "---\nname: deploy\ndescription: Ships a release.\n---\nRun the deploy script.\n"


def set_up(repo, *hosts):
    """Runs `init` for the hosts, and commits that together with a.txt, sub/b.txt and a skill."""
    repo.git("init", "-q")
    repo.write("a.txt", "a\n")
    repo.write("sub/b.txt", "b\n")
    repo.write(".agents/skills/deploy/SKILL.md", SKILL)
    repo.run("init", "--docs", *(f"--host={host}" for host in hosts))
    repo.commit()
    return repo


def copy(template, folder):
    shutil.copytree(template.root, folder / "my project's", symlinks=True)
    return Repo(folder / "my project's", template.home)


def head(repo):
    return repo.git("rev-parse", "HEAD")


class Agent:
    def __init__(self, repo, host, session=None, cwd=".", env=None):
        self.repo, self.host, self.session, self.cwd = repo, host, session or str(uuid4()), cwd
        self.events = catalog.find(host).events
        self.env = {self.events.root_variable or "CLAUDE_PROJECT_DIR": str(repo.root)} | (env or {})

    def definition(self, kind, tool=None):
        """Returns the entry that `init` wrote into the host's settings for this event."""
        events = catalog.find(self.events.uses_hooks_of or self.host).events
        hooks = json.loads(self.repo.read(events.path))["hooks"]
        if events.layout == "list":
            return next(hook["action"] for hook in hooks if hook["trigger"] == events.names[kind])
        is_action = events.layout == "actions" and kind.endswith("-tool")
        name = (tool or events.shell_tools[0]) if is_action else events.names[kind]
        entry = hooks[name][-1]
        return entry.get("hooks", [entry])[0]

    def argv(self, kind, tool=None):
        if (
            kind not in self.events.names
        ):  # No hook is installed for it. If it comes anyway, we must not answer.
            return ["sh", self.repo.root / ".everyagent/hook.sh", self.host, kind]
        match self.events.layout:
            case "groups" | "entries" | "actions" | "borrowed" | "list" if self.events.path.endswith(".json"):
                entry = self.definition(kind, tool)
                return ["sh", "-c", entry.get("command") or entry["bash"]]
            case "scripts":
                return ["bash", self.repo.root / self.events.path.format(name=self.events.names[kind])]
        return ["everyagent", "hook", self.host, kind]

    def payload(self, tool=None, arguments=None, **fields):
        cwd = str(self.repo.root / self.cwd)
        match self.host:
            case "copilot":
                given = {"sessionId": self.session, "cwd": cwd, "toolName": tool, "toolArgs": arguments}
            case "cline":
                given = {"sessionContext": {"rootSessionId": self.session}, "workspaceRoots": [cwd]}
                given["tool_call"] = {"name": tool, "input": arguments}
            case "cursor":
                given = {"conversation_id": self.session, "workspace_roots": [cwd]}
                given |= {"tool_name": tool, "tool_input": arguments}
            case "windsurf":
                given = {"agent_action_name": tool, "trajectory_id": self.session, "tool_info": arguments}
            case _:
                given = {"session_id": self.session, "cwd": cwd, "tool_name": tool, "tool_input": arguments}
        if self.host == "vscode":
            given["transcript_path"] = rf"C:\Code\User\GitHub.copilot-chat\transcripts\{self.session}.jsonl"
        return json.dumps(given | fields, separators=(",", ":"))

    def send(self, kind, tool=None, arguments=None, **fields):
        """Runs the hook, and returns its parsed reply, or `{}` if it printed nothing."""
        stdin = self.payload(tool, arguments, **fields)
        done = self.repo.call(*self.argv(kind, tool), stdin=stdin, cwd=self.cwd, env=self.env, expect=None)
        if self.events.dialect == "plain" and done.output:
            return {"status": done.returncode, "stdout": done.stdout, "stderr": done.stderr}
        assert (done.returncode, done.stderr) == (0, "")
        return json.loads(done.stdout or "{}")

    def before_shell(self, command):
        key = "command_line" if self.host == "windsurf" else "command"
        return self.send("pre-tool", self.events.shell_tools[0], {key: command})

    def write_event(self, kind, path, **fields):
        tool = self.events.write_tools[0]
        if self.events.layout == "actions" and kind == "post-tool":
            tool = self.events.write_tools[1]  # Such a host has another name for it after the write.
        return self.send(kind, tool, {"file_path": str(path)}, **fields)

    def shell(self, command):
        """What the model would read after a shell call, for a host that denies as Claude Code does."""
        if reply := self.before_shell(command):
            return reply["hookSpecificOutput"]["permissionDecisionReason"]
        env = {"CONFLICT": CONFLICT, "GIT_EDITOR": "true"}
        return self.repo.call("bash", "-c", command, cwd=self.cwd, expect=None, env=env).output
