"""Reading a host's file or key back in the form of its source."""

from typing import Any, cast

from everyagent.config.servers import Server
from everyagent.formats.frontmatter import Document
from everyagent.hosts.schema.places import PromptPlace
from everyagent.support.errors import UserError
from everyagent.sync.features.mcp import translate as mcp_translate
from everyagent.sync.features.prompts import translate as prompts_translate
from everyagent.sync.features.prompts.source import normalised
from everyagent.sync.features.translation import Untranslatable
from everyagent.sync.parts import as_bytes, content_of
from everyagent.sync.paths import PROMPT_FOLDERS, feature_of
from everyagent.sync.targets import Target
from everyagent.sync.tree.staging import Tree


def server(tree: Tree, target: Target, content: Any) -> Server:
    place = next(place for place in tree.catalog.find(target.host).mcp if place.path == target.path)
    return mcp_translate.from_host(content, target.host, place)


def prompt(tree: Tree, target: Target, content: Any) -> Document:
    feature = feature_of(target.source)
    places = cast(tuple[PromptPlace, ...], tree.catalog.find(target.host).places(feature))
    place = next((place for place in places if prompts_translate.name_in(place, target.path)), places[0])
    data = tree.relinked(as_bytes(content), target.path, target.source)
    return prompts_translate.from_host(data, target.path, target.host, place)


def means_the_same(tree: Tree, target: Target, content: Any) -> bool:
    """Whether the team's own wording of a server, rule, command or subagent says what the target does."""
    feature, contents = feature_of(target.source), (content, content_of(target))
    try:
        if feature == "mcp":
            return server(tree, target, content) == server(tree, target, content_of(target))
        if feature in PROMPT_FOLDERS and target.host:
            one, other = (prompt(tree, target, each) for each in contents)
            fields = [normalised(feature, each.fields, target.path) for each in (one, other)]
            return one.body == other.body and fields[0] == fields[1]
    except Untranslatable, UserError:
        return False
    return False
