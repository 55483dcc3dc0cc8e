"""Running the adopters of all features."""

from everyagent.config.schema import Config
from everyagent.sync.adoption.results import Adoption, Choices, Result
from everyagent.sync.features.hooks.adopt import adopt_hooks
from everyagent.sync.features.instructions.adopt import adopt_instructions
from everyagent.sync.features.instructions.adopt_user_level import adopt_personal_instructions
from everyagent.sync.features.mcp.adopt import adopt_servers
from everyagent.sync.features.permissions.adopt import adopt_permissions
from everyagent.sync.features.prompts.adopt import adopt_prompts
from everyagent.sync.features.skills.adopt import adopt_skills
from everyagent.sync.levels import level_of
from everyagent.sync.lockfile.entries import Entry
from everyagent.sync.paths import PROMPT_FOLDERS
from everyagent.sync.tree.staging import Tree


def adopt_all(tree: Tree, config: Config, entries: list[Entry], choices: Choices) -> list[Result]:
    """Looks through the places of every host, selected or not, and stages a source for each new piece."""
    adoption = Adoption(tree, config, entries, choices)
    results: list[Result] = []
    if config.has("instructions"):
        adopt = adopt_instructions if level_of(tree).is_project else adopt_personal_instructions
        results += adopt(adoption)
    if config.has("skills"):
        results += adopt_skills(adoption)
    for feature in filter(config.has, PROMPT_FOLDERS):
        results += adopt_prompts(adoption, feature)
    if config.has("mcp"):
        results += adopt_servers(adoption)
    return [*results, *adopt_permissions(adoption), *adopt_hooks(adoption)]
