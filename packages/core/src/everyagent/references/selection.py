"""Choosing the texts to check. This imports no Markdown parser."""

from everyagent import project
from everyagent.config.schema import Config
from everyagent.references import texts
from everyagent.sync.features.instructions.source import imported_files, in_other_project
from everyagent.sync.lockfile import light_reader
from everyagent.sync.paths import SKILLS
from everyagent.sync.tree.staging import Tree


def text_paths(tree: Tree, listing: list[str], config: Config) -> list[str]:
    """Returns each text that the team writes for agents once: no link to it, and no copy of it."""
    folders = config.docs.folders
    paths = [path for path in listing if texts.is_text(path, folders)]
    paths += [path for path in tree.under(SKILLS) if path.endswith(".md")]  # These may be behind a link.
    copies = {path for path, entry in light_reader.generated_files(tree.root).items() if entry.get("source")}
    own = [
        path
        for path in paths
        if path not in copies
        and not config.excludes(path)
        and not in_other_project(tree, path.rpartition("/")[0])
    ]
    imported = [one for path in own if texts.is_about_the_project(path) for one in imported_files(tree, path)]
    by_content: dict[bytes, str] = {}
    for path in (*own, *(path for path in imported if path.endswith(".md"))):
        real = tree.real(path)
        if real and tree.is_file(real) and not _is_retired_document(tree, real, folders):
            by_content.setdefault(tree.data(real), real)
    return list(by_content.values())


def _is_retired_document(tree: Tree, path: str, folders: tuple[str, ...]) -> bool:
    """A draft names what is to come, and a replaced decision what once was."""
    if not texts.is_document(path, folders) or path.startswith(f"{project.RULES}/"):
        return False
    from everyagent.documents.parsing import parse

    return not parse(path, tree.data(path)).is_in_force
