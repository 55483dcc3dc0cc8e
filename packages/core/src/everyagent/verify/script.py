"""What should reach one host, and the steps that make the host show it."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, cached_property

from msgspec.structs import replace

from everyagent.config.schema import Feature
from everyagent.doctor.context import Setup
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

MOST_READS = 20
_UNREAD = f"it follows a read, and a run reads only {MOST_READS} files, with plain names"
PROP = "everyagent-probe.txt"
CONFLICT = "\n".join(["<" * 7 + " ours", "one", "=" * 7, "two", ">" * 7 + " theirs", ""])
# By feature: the file that is committed, under its own name as the message, and the options.
COMMITS = {"gate": ("everyagent-bad.txt", ""), "hooks": ("everyagent-forced.txt", " --no-verify")}
# Some hosts read through a shell, and any could take a file in a hidden folder for a plugin.
_PLAIN = re.compile(r"\w[\w .@+-]*(/[\w@][\w .@+-]*)*")
_LIVE = re.compile(r"![`{]|@")  # in a command: what makes some host run a program or read a file


class Expected(Record, frozen=True):
    feature: str
    name: str
    text: str = ""
    description: str = ""
    pointer: str = ""  # a host may be told only where it is
    after_reading: str = ""  # a file that the model must read first
    known_double: str = ""  # why the inventory expects it twice
    untried: str = ""  # why this run cannot show it


class Script(Record, frozen=True):
    expected: tuple[Expected, ...]
    steps: tuple[Step, ...]
    props: dict[str, str]
    command: str  # the one to start
    provable: tuple[str, ...]  # the features that our tests have seen this host show
    other_texts: tuple[str, ...]  # the host's own instruction files, which may share sentences with ours


class Playwright:
    """Reads the sources once, for all hosts."""

    def __init__(self, setup: Setup, known: list[Host]) -> None:
        self.setup = setup
        self._provable = {host.id: host.verified for host in known}
        self._texts = cache(
            lambda feature: {text.name: text for text in prompts_source.read_all(setup.tree, feature)}
        )
        self._matching = cache(self._file_that_matches)

    def script(self, host: Host, run: Run) -> Script:
        command = self._command_to_start(host)
        expected = [*self._instructions(host), *self._rules(host), *self._listed(host, command)]
        expected += [Expected("mcp", name) for name in self.setup.delivered(host, "mcp")]
        wanted = dict.fromkeys(item.after_reading for item in expected if "read" in run.tools)
        reads = [path for path in wanted if _PLAIN.fullmatch(path)][:MOST_READS]
        expected = [
            item if item.after_reading in ("", *reads) else Expected(item.feature, item.name, untried=_UNREAD)
            for item in expected
        ]
        commits = self._commits(host, run)
        props = dict.fromkeys(reads, "{}\n") | {posixpath.join(self.setup.folder, PROP): "{}\n"}
        steps = [*map(read, reads), *(step for feature in commits for step in _commit(feature, run))]
        props |= {COMMITS[feature][0]: CONFLICT for feature in commits if "shell" in run.tools}
        expected += [Expected(feature, "") for feature in commits]
        return Script(
            tuple(expected), tuple(steps), props, command, self._provable[host.id], self._own_texts(host)
        )

    def _commits(self, host: Host, run: Run) -> tuple[str, ...]:
        """With the gate off, our hooks have no commit to refuse."""
        if not self.setup.delivered(host, "gate"):
            return ()
        return self.setup.in_use(host, COMMITS if "shell" in run.tools else ["gate"] * ("write" in run.tools))

    def _instructions(self, host: Host) -> Iterator[Expected]:
        """Each `AGENTS.md`, also if something hides it, and the files that it imports or that are shared."""
        tree, sources = self.setup.tree, self.setup.delivered(host, "instructions")
        for source in sources:
            content, folder = own_text(tree, source), posixpath.dirname(source)
            expected = Expected(
                "instructions", source, content, known_double=self._double(host, "instructions", source)
            )
            if not folder or f"{self.setup.folder}/".startswith(f"{folder}/"):
                yield expected
            elif host.instructions and host.instructions.nested == "always":
                yield replace(expected, after_reading=f"{folder}/{PROP}")
            else:
                yield Expected("instructions", source, untried="loaded only in its folder; try --from")
        for rule in self._derived_rules:
            if not any(
                item.path == rule.path for item in self.setup.inventory.arriving(host.id, "instructions")
            ):
                continue
            if "paths" in rule.document.fields:
                yield Expected("instructions", rule.path, untried="it is about one folder only")
            else:
                pointer = "" if host.id in rule.native_readers else rule.path
                double = self._double(host, "instructions", rule.path)
                yield Expected(
                    "instructions", rule.path, rule.document.body, pointer=pointer, known_double=double
                )

    def _double(self, host: Host, feature: str, name: str) -> str:
        notes = (note for note in self.setup.inventory.notes if note.code in ("twice", "read-anyway"))
        return next(
            (
                note.text
                for note in notes
                if (note.host, note.feature) == (host.id, feature) and name in note.names
            ),
            "",
        )

    def _own_texts(self, host: Host) -> tuple[str, ...]:
        own = (item for item in self.setup.inventory.arriving(host.id, "instructions") if not item.is_source)
        return tuple(
            own_text(self.setup.tree, item.path)
            for item in own
            if not self._double(host, "instructions", INSTRUCTIONS)
        )

    @cached_property
    def _derived_rules(self) -> list[Prompt]:
        outcome = self.setup.outcome
        context = make_context(outcome.tree, outcome.config, outcome.entries)
        rules = self._texts("rules").values() if outcome.config.has("rules") else []
        included = [
            as_rules.with_included_text(context, rule) for rule in rules if "include" in rule.document.fields
        ]
        return [*as_rules.imported_rules(context), *included]

    def _rules(self, host: Host) -> Iterator[Expected]:
        for rule in self._delivered(host, "rules"):
            fields, body = rule.document.fields, rule.document.body
            scope = tuple(fields.get("paths", ())) if any(place.globs_key for place in host.rules) else ()
            if scope and not self._matching(scope):
                yield Expected("rules", rule.name, untried="no file matches its paths")
            else:
                topic = str(fields.get("description", "")) if fields.get("on-demand") else ""
                yield Expected(
                    "rules",
                    rule.name,
                    body,
                    topic,
                    rule.path,
                    self._matching(scope),
                    self._double(host, "rules", rule.name),
                )

    def _listed(self, host: Host, command: str) -> Iterator[Expected]:
        for name in self.setup.delivered(host, "skills"):
            if (description := self._skills.get(name)) is None:
                yield Expected("skills", name, untried="the model is not told of it")
            else:
                yield Expected("skills", name, description=description)
        for item in (*self._delivered(host, "commands"), *self._delivered(host, "agents")):
            fields = item.document.fields
            if item.feature == "commands" and item.name == command:
                yield Expected("commands", item.name, item.document.body)
            elif item.feature == "commands" and (_is_started(host) or fields.get("disable-model-invocation")):
                yield Expected("commands", item.name, untried="a run starts one plain command at most")
            else:
                yield Expected(item.feature, item.name, description=str(fields.get("description", "")))

    def _command_to_start(self, host: Host) -> str:
        for command in self._delivered(host, "commands") if _is_started(host) else ():
            files = [self.setup.tree.data(path_in(place, command.name)) for place in host.commands]
            is_plain = {*command.document.fields} <= {"description", "argument-hint"} and not command.native
            is_inert = not any(_LIVE.search(data.decode(errors="replace")) for data in files)
            if is_plain and is_inert and any(files) and re.fullmatch(r"\w[\w-]*", command.name):
                return command.name
        return ""

    def _delivered(self, host: Host, feature: Feature) -> list[Prompt]:
        return [self._texts(feature)[name] for name in self.setup.delivered(host, feature)]

    @cached_property
    def _skills(self) -> dict[str, str]:
        offered = (
            skill
            for skill in skills_source.read_all(self.setup.tree, self.setup.planned_files)
            if not skill.only_by_request and not skill.error
        )
        mains = {skill.name: skill.files.get(SKILL_FILE) for skill in offered}
        return {
            name: str(frontmatter.read(main.data, name).fields.get("description", "")) if main else ""
            for name, main in mains.items()
        }

    def _file_that_matches(self, scope: tuple[str, ...]) -> str:
        plain = filter(_PLAIN.fullmatch, self.setup.disk.listing())
        rooted = tuple(f"/{pattern.removeprefix('./').removeprefix('/')}" for pattern in scope)
        return next(filter(self.setup.tree.read, filter(globs.matcher(rooted), plain)), "") if scope else ""


def _is_started(host: Host) -> bool:
    return bool(host.doctor.verify.command_prompt or host.doctor.verify.command_args)


def _commit(feature: str, run: Run) -> list[Step]:
    file, options = COMMITS[feature]
    if "shell" not in run.tools:  # the host commits each edit itself, and asks for a message
        return [write(file, CONFLICT), *[say(file)] * 3]
    return [shell(f"git add :/{file} && git commit{options} -m {file} :/{file}")]
