"""Planning the additions on top of the team's plan. They go only into files that git does not commit."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from everyagent.config.schema import Config, Feature
from everyagent.formats import blocks
from everyagent.hook_protocol import launcher
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.places import Place
from everyagent.project import CONFIG, LOCAL_CONFIG
from everyagent.sync.additions import source
from everyagent.sync.additions.git_status import GitStatus
from everyagent.sync.context import Context, make_context
from everyagent.sync.engine import Outcome
from everyagent.sync.features import generated_marks, gitignore
from everyagent.sync.features.instructions import source as instructions
from everyagent.sync.features.mcp.plan import plan_server
from everyagent.sync.features.prompts.plan import place_prompts, render_for_project
from everyagent.sync.features.prompts.source import name_key
from everyagent.sync.levels import PROJECT
from everyagent.sync.notes import Note
from everyagent.sync.parts import entry_for
from everyagent.sync.paths import INSTRUCTIONS, PROMPT_FOLDERS, SERVER_PREFIX, feature_of
from everyagent.sync.plan import make_plan, through_links
from everyagent.sync.targets import Block, Planned, Target, from_setting

# What the team's plan puts into these is only about committed files.
_GIT_FILES = (gitignore.PATH, generated_marks.ATTRIBUTES, generated_marks.FORMATTER_IGNORE)


class TeamFiles:
    """The files that belong to the team, and so are closed to additions."""

    def __init__(self, outcome: Outcome, status: GitStatus) -> None:
        self._tree, self._status = outcome.tree, status
        self._entries = {entry_for(target) for target in outcome.plan.targets}
        self._identities = {entry.identity for entry in self._entries}
        self._paths = {entry.path for entry in self._entries}

    def has(self, target: Target) -> bool:
        """Whether the team's plan writes exactly this already."""
        return entry_for(target) in self._entries

    def obstacle(self, target: Target) -> str:
        """Returns why an addition cannot write this, or an empty string if it can."""
        is_taken = entry_for(target).identity in self._identities
        return _needs_change(target.path) if is_taken else self.obstacle_in(target.path)

    def obstacle_in(self, path: str) -> str:
        tree, status = self._tree, self._status
        real = tree.real(path) or path
        if real == INSTRUCTIONS or status.is_tracked(real):
            return _needs_change(path)
        is_ours = status.is_excluded_by_us(real)
        if tree.ignored([real]) and not is_ours:
            return ""
        is_committed_next = real in self._paths or (tree.read(real) and not is_ours)
        return _needs_change(path) if is_committed_next else ""


def plan_additions(outcome: Outcome, team: TeamFiles, sources: list[str]) -> list[Target | Note]:
    local = source.read_config(outcome.tree) if LOCAL_CONFIG in sources else Config()
    added_hosts = {*local.hosts} - {*outcome.config.hosts}
    config = replace(outcome.config, hosts=tuple(sorted({*outcome.config.hosts, *added_hosts})))
    # Planning may mark files in the tree as committed, which must not reach the real one.
    context = make_context(outcome.tree.fork(), config, outcome.entries)
    parts = [
        *_team_setup_for(context, added_hosts),
        *_servers(_with_personal_places(context, team, "mcp"), local),
    ]
    for feature in PROMPT_FOLDERS:
        parts += _prompts(_with_personal_places(context, team, feature), feature, sources, outcome)
    return list(_outside_team_files(team, list(through_links(context.tree, parts))))


def _team_setup_for(context: Context, added_hosts: set[str]) -> Iterator[Planned]:
    """All hosts are planned together, because they read each other's files."""
    if added_hosts:
        plan = make_plan(context, PROJECT)
        # The team's launcher serves any host. It names hosts only for people who lack everyagent.
        skipped = (*_GIT_FILES, launcher.PATH) if context.tree.read(launcher.PATH) else _GIT_FILES
        yield from (target for target in plan.targets if target.path not in skipped)
        yield from (note for note in plan.notes if note.host in added_hosts)


def _servers(context: Context, local: Config) -> Iterator[Planned]:
    for name, server in sorted(local.mcp.items()):
        if name in context.config.mcp:
            yield _name_is_taken("mcp", name, CONFIG)
        elif not context.config.has("mcp"):
            yield _switched_off("mcp", name)
        else:
            yield from plan_server(context, name, server, SERVER_PREFIX + name)


def _prompts(context: Context, feature: Feature, sources: list[str], outcome: Outcome) -> Iterator[Planned]:
    taken = {name_key(one.name): one.path for one in outcome.plan.sources if one.feature == feature}
    prompts = []
    for prompt in source.read_prompts(context.tree, feature, sources):
        if other := taken.get(name_key(prompt.name)):
            yield _name_is_taken(feature, prompt.path, other)
        elif not context.config.has(feature):
            yield _switched_off(feature, prompt.path)
        else:
            taken[name_key(prompt.name)] = prompt.path
            prompts.append(prompt)
    # Our hook knows only the team's rules, so a personal rule must not be left to it.
    without_hooks = replace(context.config, without=(*context.config.without, "hooks"))
    render = partial(render_for_project, replace(context, config=without_hooks))
    for part in place_prompts(context, feature, render, prompts):
        yield part
        if isinstance(part, Block):
            yield from _hidden_instructions(context, part.path)


def _hidden_instructions(context: Context, path: str) -> Iterator[Planned]:
    """A file that hosts read in place of `AGENTS.md` must bring its text, unless the person wrote it."""
    tree = context.tree
    hosts = [host for host in context.selected if host.instructions and path in host.instructions.hidden_by]
    if not hosts or not tree.data(INSTRUCTIONS) or instructions.own_text(tree, path).strip():
        return
    text = blocks.without_markers(instructions.as_text(tree.data(INSTRUCTIONS))).rstrip("\n") + "\n"
    yield Block("instructions", text, path=path, source=INSTRUCTIONS)
    advice = f"the host reads this copy in place of {INSTRUCTIONS}, so run `everyagent sync` after a pull"
    yield from (Note("info", host.id, "", advice, (path,)) for host in hosts)


def _with_personal_places(context: Context, team: TeamFiles, feature: Feature) -> Context:
    """Lets each host write only to its places for one person or, without any, to the usual ones.

    A place is left out if it would change a file of the team's.
    """

    def changed(host: Host) -> Host:
        local: tuple[Place, ...] = getattr(host.local, feature)
        places, limits = list[Place](), dict(host.limits)
        for place in (*local, *host.places(feature)):
            if place.use in ("read", "overhear"):
                places.append(place)
            elif obstacle := _obstacle_in_place(team, place):
                limits[feature] = obstacle
            else:
                places.append(replace(place, use="read") if local and place not in local else place)
        return replace(host, limits=limits, **{feature: tuple(places)})

    return replace(context, selected=tuple(map(changed, context.selected)))


def _obstacle_in_place(team: TeamFiles, place: Place) -> str:
    settings = [target for target in map(from_setting, place.needs) if not team.has(target)]
    obstacles = [team.obstacle(target) for target in settings]
    if "{name}" not in place.path:
        obstacles.insert(0, team.obstacle_in(place.path))
    return next(filter(None, obstacles), "")


def _outside_team_files(team: TeamFiles, parts: list[Planned]) -> Iterator[Target | Note]:
    for part in parts:
        if isinstance(part, Note):
            yield part
        elif not isinstance(part, Target) or team.has(part):
            continue
        elif obstacle := team.obstacle(part):
            feature = feature_of(part.source) if part.source else ""
            name = part.source or "a setting for your own hosts"
            yield Note("unsupported", part.host, feature, f"not delivered: {obstacle}", (name,))
        else:
            yield part


def _needs_change(path: str) -> str:
    return f"a personal addition would have to change {path}, which goes into git"


def _name_is_taken(feature: Feature, name: str, other: str) -> Note:
    return Note("unsupported", "", feature, f"not delivered: {other} has this name; rename yours", (name,))


def _switched_off(feature: Feature, name: str) -> Note:
    return Note("switched-off", "", feature, "not delivered: the config switches this feature off", (name,))
