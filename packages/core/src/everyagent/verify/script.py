"""The script for one host's run: what should reach the model, and the steps that make the host show it."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, cached_property

from msgspec.structs import replace

from everyagent.config.schema import Feature
from everyagent.doctor.context import Setup
from everyagent.doctor.instructions import is_utf16
from everyagent.formats import frontmatter
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.run import Run
from everyagent.support import globs
from everyagent.support.record import Record
from everyagent.sync.context import make_context
from everyagent.sync.features.instructions import as_rules
from everyagent.sync.features.instructions.source import own_text
from everyagent.sync.features.prompts import source as prompts_source
from everyagent.sync.features.prompts.source import Prompt
from everyagent.sync.features.prompts.translate import path_in
from everyagent.sync.features.skills import source as skills_source
from everyagent.sync.paths import INSTRUCTIONS, SKILL_FILE
from everyagent.verify.steps import Step, read, say, shell, write

MAX_READS = 20
PROBE_FILE = "everyagent-probe.txt"  # The model reads it to make the host load a folder's instructions.
CONFLICT = "\n".join(["<" * 7 + " ours", "one", "=" * 7, "two", ">" * 7 + " theirs", ""])
# The paths that are safe to read. Some hosts read through a shell, and any host could take a file in a
# hidden folder for a plugin.
_PLAIN_PATH = re.compile(r"\w[\w .@+-]*(/[\w@][\w .@+-]*)*")
_RUNS_OR_READS = re.compile(r"![`{]|@")  # In a command, this makes some hosts run a program or read a file.


class BadCommit(Record, frozen=True):
    file: str  # It holds conflict markers. Its name is also the commit's subject.
    options: str = ""


# For each feature: the commit that it must refuse.
BAD_COMMITS = {
    "gate": BadCommit("everyagent-bad.txt"),
    "hooks": BadCommit("everyagent-forced.txt", " --no-verify"),
}


class Expected(Record, frozen=True):
    """One piece that should reach the model."""

    feature: str
    name: str
    text: str = ""
    description: str = ""
    pointer: str = ""  # If set, it is enough that the model is told this path.
    after_reading: str = ""  # The host loads the piece only once the model has read this file.
    why_twice: str = ""  # Set if the inventory expects the piece to arrive twice.
    why_not_tried: str = ""  # Set if this run cannot show the piece.


class Script(Record, frozen=True):
    expected: tuple[Expected, ...]
    steps: tuple[Step, ...]
    extra_files: dict[str, str]  # The files that the steps read or commit.
    command: str  # The project's command that the run starts, if any.
    verified_features: tuple[str, ...]  # The features that our tests have seen this host pass on.
    other_texts: tuple[str, ...]  # The host's own instruction files, which may share sentences with ours.


class ScriptBuilder:
    """Reads the sources once, and builds a script for each host."""

    def __init__(self, setup: Setup, built_in_hosts: list[Host]) -> None:
        self._setup = setup
        self._verified = {host.id: host.verified for host in built_in_hosts}
        self._prompts = cache(self._read_prompts)
        self._file_matching = cache(self._find_file_matching)

    def build(self, host: Host, run: Run) -> Script:
        command = self._command_to_start(host)
        expected = [
            *self._instructions(host),
            *self._shared_as_rules(host),
            *self._rules(host),
            *self._skills(host),
            *self._commands(host, command),
            *self._subagents(host),
            *(Expected("mcp", name) for name in self._setup.delivered(host, "mcp")),
        ]
        to_read = _files_to_read(expected, run)
        expected = [_unless_unread(item, to_read) for item in expected]
        steps = [read(path) for path in to_read]
        extra_files = dict.fromkeys([*to_read, posixpath.join(self._setup.folder, PROBE_FILE)], "{}\n")
        for feature in self._features_that_refuse_commits(host, run):
            expected.append(Expected(feature, ""))
            steps += _commit_steps(BAD_COMMITS[feature], run)
            if "shell" in run.tools:
                extra_files[BAD_COMMITS[feature].file] = CONFLICT
        verified = self._verified[host.id]
        return Script(tuple(expected), tuple(steps), extra_files, command, verified, self._own_texts(host))

    def _features_that_refuse_commits(self, host: Host, run: Run) -> tuple[str, ...]:
        if not self._setup.delivered(host, "gate"):
            return ()  # Without the gate, our hooks have no reason to refuse `--no-verify` either.
        if "shell" in run.tools:
            return self._setup.in_use(host, BAD_COMMITS)
        return ("gate",) if "write" in run.tools else ()

    def _instructions(self, host: Host) -> Iterator[Expected]:
        """Yields each `AGENTS.md`, even one that another file hides."""
        for source in self._setup.delivered(host, "instructions"):
            text = self._intended_text(source)
            expected = Expected(
                "instructions", source, text, why_twice=self._why_twice(host, "instructions", source)
            )
            folder = posixpath.dirname(source)
            if not folder or f"{self._setup.folder}/".startswith(f"{folder}/"):
                yield expected
            elif host.instructions and host.instructions.nested == "always":
                yield replace(expected, after_reading=f"{folder}/{PROBE_FILE}")
            else:
                yield Expected("instructions", source, why_not_tried="loaded only in its folder; try --from")

    def _intended_text(self, path: str) -> str:
        """Returns the text that an editor shows. Decoding it as hosts do would hide that they garble it."""
        data = self._setup.tree.data(path)
        return data.decode("utf-16", errors="replace") if is_utf16(data) else own_text(self._setup.tree, path)

    def _shared_as_rules(self, host: Host) -> Iterator[Expected]:
        """Yields the files that `AGENTS.md` imports, and hosts' own files that are shared with all."""
        arriving = {item.path for item in self._setup.inventory.arriving(host.id, "instructions")}
        for rule in self._derived_rules:
            if rule.path not in arriving:
                continue
            if "paths" in rule.document.fields:
                yield Expected("instructions", rule.path, why_not_tried="it is about one folder only")
            else:
                yield Expected(
                    "instructions",
                    rule.path,
                    rule.document.body,
                    pointer="" if host.id in rule.native_readers else rule.path,
                    why_twice=self._why_twice(host, "instructions", rule.path),
                )

    def _rules(self, host: Host) -> Iterator[Expected]:
        has_scoped_rules = any(place.globs_key for place in host.rules)
        for rule in self._delivered(host, "rules"):
            fields = rule.document.fields
            patterns = tuple(fields.get("paths", ())) if has_scoped_rules else ()
            matching_file = self._file_matching(patterns) if patterns else ""
            if fields.get("manual"):
                yield Expected("rules", rule.name, why_not_tried="only the user can attach it")
            elif patterns and not matching_file:
                yield Expected("rules", rule.name, why_not_tried="no file matches its paths")
            else:
                yield Expected(
                    "rules",
                    rule.name,
                    rule.document.body,
                    description=str(fields.get("description", "")) if fields.get("on-demand") else "",
                    pointer=rule.path,
                    after_reading=matching_file,
                    why_twice=self._why_twice(host, "rules", rule.name),
                )

    def _skills(self, host: Host) -> Iterator[Expected]:
        for name in self._setup.delivered(host, "skills"):
            if name in self._skill_descriptions:
                yield Expected("skills", name, description=self._skill_descriptions[name])
            else:
                yield Expected("skills", name, why_not_tried="the model is not told of it")

    def _subagents(self, host: Host) -> Iterator[Expected]:
        for agent in self._delivered(host, "agents"):
            if agent.native.get(host.id, {}).get("mode") == "primary":
                yield Expected("agents", agent.name, why_not_tried="only the user can switch to it")
            else:
                yield _as_listed(agent)

    def _commands(self, host: Host, started: str) -> Iterator[Expected]:
        for command in self._delivered(host, "commands"):
            if command.name == started:
                yield Expected("commands", command.name, command.document.body)
            elif _lists_no_commands(host) or command.document.fields.get("disable-model-invocation"):
                yield Expected(
                    "commands", command.name, why_not_tried="a run starts one plain command at most"
                )
            else:
                yield _as_listed(command)

    def _command_to_start(self, host: Host) -> str:
        """For a host that lists no commands to the model, picks one that runs and reads nothing."""
        if not _lists_no_commands(host):
            return ""
        for command in self._delivered(host, "commands"):
            files = [self._setup.tree.data(path_in(place, command.name)) for place in host.commands]
            is_plain = (
                command.document.fields.keys() <= {"description", "argument-hint"} and not command.native
            )
            is_safe = not any(_RUNS_OR_READS.search(data.decode(errors="replace")) for data in files)
            if is_plain and is_safe and any(files) and re.fullmatch(r"\w[\w-]*", command.name):
                return command.name
        return ""

    def _why_twice(self, host: Host, feature: str, name: str) -> str:
        for note in self._setup.inventory.notes:
            is_about_it = note.host == host.id and note.feature == feature and name in note.names
            if is_about_it and note.code in ("twice", "read-anyway"):
                return note.text
        return ""

    def _own_texts(self, host: Host) -> tuple[str, ...]:
        if self._why_twice(host, "instructions", INSTRUCTIONS):
            return ()  # One of these files is the second copy, which the report should count as such.
        arriving = self._setup.inventory.arriving(host.id, "instructions")
        return tuple(own_text(self._setup.tree, item.path) for item in arriving if not item.is_source)

    def _delivered(self, host: Host, feature: Feature) -> list[Prompt]:
        return [self._prompts(feature)[name] for name in self._setup.delivered(host, feature)]

    def _read_prompts(self, feature: Feature) -> dict[str, Prompt]:
        return {prompt.name: prompt for prompt in prompts_source.read_all(self._setup.tree, feature)}

    def _find_file_matching(self, patterns: tuple[str, ...]) -> str:
        from_root = tuple(f"/{pattern.removeprefix('./').removeprefix('/')}" for pattern in patterns)
        matches = globs.matcher(from_root)
        setup_files = {item.path for item in self._setup.inventory.items} | {*self._setup.planned_files}
        for path in self._setup.disk.listing():
            # Reading a file of the setup would look as if the host had loaded it twice.
            is_ordinary = path not in setup_files and _PLAIN_PATH.fullmatch(path)
            if is_ordinary and matches(path) and self._setup.tree.read(path):
                return path
        return ""

    @cached_property
    def _derived_rules(self) -> list[Prompt]:
        """The rules whose text comes from an instruction file."""
        outcome = self._setup.outcome
        context = make_context(outcome.tree, outcome.config, outcome.entries)
        derived = list(as_rules.imported_rules(context))
        if outcome.config.has("rules"):
            for rule in self._prompts("rules").values():
                if "include" in rule.document.fields:
                    derived.append(as_rules.with_included_text(context, rule))
        return derived

    @cached_property
    def _skill_descriptions(self) -> dict[str, str]:
        """The description of each skill that hosts offer to the model, by name."""
        descriptions = {}
        for skill in skills_source.read_all(self._setup.tree, self._setup.planned_files):
            if skill.only_by_request or skill.error:
                continue
            main = skill.files.get(SKILL_FILE)
            fields = frontmatter.read(main.data, skill.name).fields if main else {}
            descriptions[skill.name] = str(fields.get("description", ""))
        return descriptions


def _as_listed(prompt: Prompt) -> Expected:
    return Expected(
        prompt.feature, prompt.name, description=str(prompt.document.fields.get("description", ""))
    )


def _lists_no_commands(host: Host) -> bool:
    return bool(host.doctor.verify.command_prompt or host.doctor.verify.command_args)


def _files_to_read(expected: list[Expected], run: Run) -> list[str]:
    if "read" not in run.tools:
        return []
    paths = dict.fromkeys(item.after_reading for item in expected)
    return [path for path in paths if _PLAIN_PATH.fullmatch(path)][:MAX_READS]


def _unless_unread(item: Expected, to_read: list[str]) -> Expected:
    """Marks a piece as not tried if it waits for a file that the script does not read."""
    if not item.after_reading or item.after_reading in to_read:
        return item
    why = f"it follows a read, and a run reads only {MAX_READS} files, with plain names"
    return Expected(item.feature, item.name, why_not_tried=why)


def _commit_steps(commit: BadCommit, run: Run) -> list[Step]:
    file = commit.file
    if "shell" in run.tools:
        return [shell(f"git add :/{file} && git commit{commit.options} -m {file} :/{file}")]
    # This host commits each edit itself, and asks the model for the message up to three times.
    return [write(file, CONFLICT), say(file), say(file), say(file)]
