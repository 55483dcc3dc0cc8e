"""Telling reviewers and formatters which files are generated, in `.gitattributes` and `.prettierignore`.

Both name folders where they can, so that a new source changes neither.
"""

import re
from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from everyagent.hook_protocol import launcher
from everyagent.project import FOLDER
from everyagent.sync.context import Context
from everyagent.sync.paths import SKILLS, feature_of, is_copy_of_one_source
from everyagent.sync.targets import Block, File, Item, Key, Target
from everyagent.sync.tree.staging import Tree

ATTRIBUTES = ".gitattributes"
FORMATTER_IGNORE = ".prettierignore"  # oxfmt reads it too.
_BLOCK = "generated"
_FORMATTER_FILES = (
    FORMATTER_IGNORE,
    *(f".prettierrc{suffix}" for suffix in ("", ".json", ".json5", ".yaml", ".yml", ".toml")),
    *(
        f"{stem}.{suffix}"
        for stem in (".prettierrc", "prettier.config")
        for suffix in ("js", "cjs", "mjs", "ts")
    ),
    *(".oxfmtrc.json", ".oxfmtrc.jsonc", "oxfmt.config.ts"),
)


def plan_marks(context: Context, targets: list[Target]) -> Iterator[Block]:
    tree = context.tree
    if not tree.store.has_history():
        return
    ignored = tree.ignored({target.path for target in targets})  # They may differ from clone to clone.
    targets = [target for target in targets if target.path not in ignored]
    originals = {entry.path for entries in context.adopted.values() for entry in entries}
    files = [one for one in targets if isinstance(one, File) and not one.is_link]
    files = [file for file in map(partial(_where_it_lands, tree), files) if file]
    # Where the folder of sources is a link to a host's folder, the files there are the team's own.
    files = [file for file in files if tree.real(file.source) != file.path]
    generated = [file for file in files if file.path not in originals]
    if lines := list(_attributes(tree, generated)):
        yield Block(_BLOCK, "".join(f"{line}\n" for line in lines), is_disposable=True, path=ATTRIBUTES)
    if _uses_formatter(tree):
        # An original of AGENTS.md must be formatted along with it.
        copies = [one for one in files if one.path not in originals or is_copy_of_one_source(one.source)]
        paths = {FOLDER, *(_folder_of(file) or file.path for file in copies)}
        paths |= {target.path for target in targets if isinstance(target, Key | Item)}
        if any(feature_of(source) == "skills" for source in context.adopted):
            paths.add(SKILLS)  # `init` has put files there, perhaps from a folder that is not formatted.
        shown = sorted(path for path in paths if not path.startswith(f"{FOLDER}/"))
        yield Block(
            _BLOCK,
            "".join(f"/{_escaped(path)}\n" for path in shown),
            is_disposable=True,
            path=FORMATTER_IGNORE,
        )


def _where_it_lands(tree: Tree, file: File) -> File | None:
    """Through a link, a host's folder may be that of the source skills, where a command then lands."""
    real = tree.real(file.path)
    if real == file.path:
        return file
    is_among_sources = real and real.startswith(f"{SKILLS}/") and feature_of(file.source) != "skills"
    return replace(file, path=real) if real and is_among_sources else None


def _attributes(tree: Tree, generated: list[File]) -> Iterator[str]:
    paths = {file.path for file in generated}
    for file in sorted(generated, key=lambda file: file.path):
        if file.path == launcher.PATH:  # A shell cannot run a script that git checked out with CRLF.
            yield f"/{file.path} linguist-generated text eol=lf"
        elif _folder_of(file) in ("", SKILLS):
            yield f"/{_escaped(file.path)} linguist-generated"
    # The folder of the source skills is the team's, so our files in it were named one by one.
    by_folder: dict[str, list[str]] = {}
    for file in generated:
        by_folder.setdefault(_folder_of(file), []).append(file.path)
    for folder in sorted(by_folder.keys() - {"", SKILLS}):
        yield f"/{_escaped(folder)}/** linguist-generated"
        others = {path for path in tree.under(folder) if path not in paths}
        teams = [path.removeprefix(f"{folder}/") for path in others - tree.ignored(others)]
        known = {path.removeprefix(f"{folder}/").partition("/")[0] for path in by_folder[folder]}
        for pattern in sorted({_team_pattern(path, known) for path in teams}):
            yield f"/{_escaped(folder)}/{pattern} -linguist-generated"


def _team_pattern(path: str, tops_with_copies: set[str]) -> str:
    top, is_in_folder, _ = path.partition("/")
    return f"{_escaped(top)}/**" if is_in_folder and top not in tops_with_copies else _escaped(path)


def _folder_of(file: File) -> str:
    """The host's folder for copies like this one, such as `.claude/skills`. Empty for a file on its own."""
    return "/".join(file.path.split("/")[:-1][:2]) if is_copy_of_one_source(file.source) else ""


def _uses_formatter(tree: Tree) -> bool:
    package = tree.data("package.json")
    return b'"prettier"' in package or b'"oxfmt"' in package or any(map(tree.is_file, _FORMATTER_FILES))


def _escaped(path: str) -> str:
    """White space would end the pattern, so it becomes a wildcard."""
    return re.sub(r"\s", "?", re.sub(r"([][*?\\])", r"\\\1", path))
