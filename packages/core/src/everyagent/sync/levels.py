"""A project's setup and a person's own (`--global`) share one engine. A `Level` holds all that differs."""

from collections.abc import Callable, Iterator
from functools import partial

from msgspec.structs import replace

from everyagent.config.load import parse
from everyagent.config.schema import Config
from everyagent.hosts import catalog, user_level
from everyagent.project import CONFIG
from everyagent.support.record import Record
from everyagent.sync.context import Context
from everyagent.sync.features import documents, generated_marks, gitignore
from everyagent.sync.features.hooks.plan import plan_personal_hooks, plan_project_hooks
from everyagent.sync.features.instructions import as_rules
from everyagent.sync.features.instructions.plan import plan_instructions
from everyagent.sync.features.instructions.plan_user_level import plan_personal_instructions
from everyagent.sync.features.mcp.plan import plan_servers
from everyagent.sync.features.permissions.plan import plan_permissions
from everyagent.sync.features.prompts import subfolders
from everyagent.sync.features.prompts.plan import (
    Renderer,
    plan_prompts,
    render_for_person,
    render_for_project,
)
from everyagent.sync.features.prompts.source import Prompt
from everyagent.sync.features.skills.plan import plan_skills
from everyagent.sync.targets import Block, Delivery, Planned, Target
from everyagent.sync.tree.home import Home
from everyagent.sync.tree.staging import Tree


class Level(Record, frozen=True):
    option: str  # what follows a command's name to select this level
    plan: Callable[[Context], list[Planned]]
    selected_hosts: Callable[[Config], tuple[str, ...]]
    is_project: bool  # It is shared through git, so it has a gate, and needs a config.


def _plan_project(context: Context) -> list[Planned]:
    derived_rules = [*as_rules.imported_rules(context), *subfolders.scoped_rules(context)]
    parts = [
        *_plan_common(context, partial(render_for_project, context), derived_rules),
        *documents.plan_documents(context),
        *plan_project_hooks(context),
        *(Delivery(host.id, "gate", "") for host in context.hosts("gate")),
    ]
    # These come last, because they depend on what the others write.
    parts += plan_instructions(context, [part for part in parts if isinstance(part, Block)])
    parts += gitignore.plan_exceptions(context, [part for part in parts if isinstance(part, Target)])
    parts += generated_marks.plan_marks(context, [part for part in parts if isinstance(part, Target)])
    return parts


def _plan_personal(context: Context) -> list[Planned]:
    return [
        *_plan_common(context, partial(render_for_person, context), []),
        *plan_personal_hooks(context),
        *plan_personal_instructions(context),
    ]


def _plan_common(context: Context, render: Renderer, more_rules: list[Prompt]) -> Iterator[Planned]:
    if context.config.has("skills"):
        yield from plan_skills(context)
    if context.config.has("rules"):
        yield from plan_prompts(context, "rules", render, more_rules)
    if context.config.has("commands"):
        yield from plan_prompts(context, "commands", render)
    if context.config.has("agents"):
        yield from plan_prompts(context, "agents", render)
    if context.config.has("mcp"):
        yield from plan_servers(context)
    yield from plan_permissions(context)


def _named_and_installed(config: Config) -> tuple[str, ...]:
    """A person's setup goes to every host that they have, besides those that they name."""
    installed = [host.id for host in catalog.every() if user_level.is_installed(host)]
    return tuple(sorted({*config.hosts, *installed}))


PROJECT = Level("", _plan_project, lambda config: config.hosts, is_project=True)
PERSONAL = Level(" --global", _plan_personal, _named_and_installed, is_project=False)


def level_of(tree: Tree) -> Level:
    return PERSONAL if isinstance(tree.store, Home) else PROJECT


def read_config(tree: Tree) -> Config:
    """The config as it is written."""
    return parse(tree.data(CONFIG), tree.catalog)


def effective_config(tree: Tree) -> Config:
    """The config, with all the hosts that this level serves."""
    config = read_config(tree)
    return replace(config, hosts=level_of(tree).selected_hosts(config))
