"""The top-level keys of a descriptor, `descriptors/<id>.toml`."""

from typing import Literal

from everyagent.hosts.schema.context import Context
from everyagent.hosts.schema.doctor import Doctor
from everyagent.hosts.schema.hooks import Events
from everyagent.hosts.schema.loop import Headless
from everyagent.hosts.schema.places import FeaturePlaces, IgnoreFile, Instructions, Place, Setting
from everyagent.hosts.schema.plugin import Plugin
from everyagent.hosts.schema.run import Run
from everyagent.hosts.schema.sessions import Memory
from everyagent.hosts.schema.user import User

_CONFIG_SUFFIXES = (".json", ".jsonc", ".toml", ".yml", ".yaml")


class Host(FeaturePlaces, frozen=True):
    id: str
    name: str
    aliases: tuple[str, ...] = ()
    # The pages of its maker's manual that the descriptor is based on.
    docs: tuple[str, ...] = ()
    # The features that a test shows to work on the real program.
    verified: tuple[str, ...] = ()
    # Paths whose presence shows that a repository uses this host.
    marks: tuple[str, ...] = ()
    # Its other files, which we do not translate for other hosts.
    other_files: tuple[str, ...] = ()
    # Its files in the format of `.gitignore` that keep paths from it.
    ignore_files: tuple[IgnoreFile, ...] = ()
    skips_skills_with: tuple[Literal["linked file", "group folder"], ...] = ()
    # Whether a test shows that it loads a skill whose folder is a symlink.
    follows_skill_links: bool = False
    # What it understands in a skill besides the open format: `paths`, and Claude Code's placeholders.
    skill_extras: tuple[Literal["paths", "placeholders"], ...] = ()
    # Whether it keeps a skill from the model by the skill's `agents/openai.yaml`, and not by front matter.
    reads_skill_policy: bool = False
    # Environment variables that it sets in the shell that its model uses.
    variables: tuple[str, ...] = ()
    # Other hosts' variables that it sets there too.
    also_sets: tuple[str, ...] = ()
    # The features for which it loads both copies, if the same name is in two of its places.
    repeats: tuple[str, ...] = ("rules",)
    # By feature: why the host cannot get it from a project.
    limits: dict[str, str] = {}
    # By feature: what the user has to do by hand.
    steps: dict[str, str] = {}
    # By feature: the settings that it needs while the feature is in use.
    settings: dict[str, tuple[Setting, ...]] = {}

    instructions: Instructions | None = None
    # The places for one person's additions in a project, where the usual ones are often committed.
    local: FeaturePlaces = FeaturePlaces()
    user: User | None = None
    doctor: Doctor = Doctor()
    context: Context = Context()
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
        """Every setting that the descriptor may add to a file of the user's."""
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
        """Returns where the host looks for a feature. Instructions have places only at user level."""
        if feature == "instructions":
            return self.user.instructions if self.user else ()
        found: tuple[Place, ...] = getattr(self, feature)
        return found
