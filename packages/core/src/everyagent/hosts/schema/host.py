"""The shape of `descriptors/<id>.toml`."""

from typing import Literal

from everyagent.hosts.schema.doctor import Doctor
from everyagent.hosts.schema.hooks import Events
from everyagent.hosts.schema.loop import Headless
from everyagent.hosts.schema.places import FeaturePlaces, Instructions, Place, Setting
from everyagent.hosts.schema.plugin import Plugin
from everyagent.hosts.schema.run import Run
from everyagent.hosts.schema.sessions import Memory
from everyagent.hosts.schema.user import User

_CONFIG_SUFFIXES = (".json", ".jsonc", ".toml", ".yml", ".yaml")


class Host(FeaturePlaces, frozen=True):
    id: str
    name: str
    aliases: tuple[str, ...] = ()
    docs: tuple[str, ...] = ()  # the maker's pages
    verified: tuple[str, ...] = ()  # features that a test shows on the real program
    marks: tuple[str, ...] = ()  # paths that show that a repository uses this host
    other_files: tuple[str, ...] = ()  # more of its files, which we do not carry to other hosts
    skips_skills_with: tuple[Literal["linked file", "group folder"], ...] = ()
    variables: tuple[str, ...] = ()  # set in the shell that the host gives its model
    also_sets: tuple[str, ...] = ()  # other hosts' variables that it sets there too
    repeats: tuple[str, ...] = ("rules",)  # features for which one name in two places arrives twice
    limits: dict[str, str] = {}  # by feature: why the host cannot get it from a project
    steps: dict[str, str] = {}  # by feature: what is left to the user
    settings: dict[str, tuple[Setting, ...]] = {}  # by feature: what to set while it is in use

    instructions: Instructions | None = None
    user: User | None = None
    doctor: Doctor = Doctor()
    run: Run | None = None
    loop: Headless | None = None
    events: Events | None = None
    memory: Memory | None = None
    plugin: Plugin | None = None

    @property
    def instruction_files(self) -> list[str]:
        """The names of the files besides `AGENTS.md` from which it may take instructions."""
        names = [place.path for place in self.rules if place.name]
        if spec := self.instructions:
            names += [*spec.own, *spec.hidden_by, *spec.fallbacks, *spec.overhears]
        return names

    @property
    def all_settings(self) -> list[Setting]:
        """All that the descriptor may set in a file of the user's."""
        places = [*self.rules, *self.skills, *self.commands, *self.agents, *self.mcp, *self.permissions]
        found = [setting for group in self.settings.values() for setting in group]
        found += [setting for place in places for setting in place.needs]
        if spec := self.instructions:
            found += filter(None, [spec.mention, spec.unless])
        return found

    @property
    def config_files(self) -> dict[str, set[str]]:
        """Its JSON, TOML and YAML files in a project, each with the top-level keys that we understand."""
        keys = [(place.path, place.key) for place in (*self.rules, *self.mcp, *self.permissions) if place.key]
        keys += [(setting.path, setting.key) for setting in self.all_settings]
        keys += [(path, want.key) for want in self.doctor.required_settings for path in want.paths]
        if budget := self.doctor.size_limit:
            keys += [(path, (budget.key,)) for path in budget.paths]
        if events := self.events:
            names = ("hooks", *events.defaults, *events.names.values())
            keys += [(path, (name,)) for path in events.files for name in names]
        files: dict[str, set[str]] = {}
        for path, key in keys:
            if path.endswith(_CONFIG_SUFFIXES) and not path.startswith(("~", "{")):
                files.setdefault(path, set()).add(key[0])
        return files

    def places(self, feature: str) -> tuple[Place, ...]:
        if feature == "instructions":
            return self.user.instructions if self.user else ()
        found: tuple[Place, ...] = getattr(self, feature)
        return found
