"""The shape of `descriptors/<id>.toml`."""

from everyagent.hosts.schema.doctor import Doctor
from everyagent.hosts.schema.hooks import Events
from everyagent.hosts.schema.loop import Headless
from everyagent.hosts.schema.places import FeaturePlaces, Instructions, Place, Setting
from everyagent.hosts.schema.plugin import Plugin
from everyagent.hosts.schema.run import Run
from everyagent.hosts.schema.sessions import Memory
from everyagent.hosts.schema.user import User


class Host(FeaturePlaces, frozen=True):
    id: str
    name: str
    aliases: tuple[str, ...] = ()
    docs: tuple[str, ...] = ()  # the maker's pages
    verified: tuple[str, ...] = ()  # features that a test shows on the real program
    marks: tuple[str, ...] = ()  # paths that show that a repository uses this host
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

    def places(self, feature: str) -> tuple[Place, ...]:
        if feature == "instructions":
            return self.user.instructions if self.user else ()
        found: tuple[Place, ...] = getattr(self, feature)
        return found
