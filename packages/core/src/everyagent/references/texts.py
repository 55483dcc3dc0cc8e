"""Which files are written for agents, and which folders their references start from."""

import posixpath
import re
from collections.abc import Iterable

from everyagent.project import DOCS

_INSTRUCTIONS = r"(AGENTS?|CLAUDE|GEMINI|QWEN|CRUSH|WARP|HERMES)(\.\w+)?\.md|\.\w+rules|\.goosehints"
_RULES = r"\.[\w-]+/((rules?|instructions|steering)/.+\.mdc?|copilot-instructions\.md)|\.\w+rules/.+\.md"
_PROMPTS = r"\.[\w-]+/(skills?|commands?|agents?|prompts|workflows|droids)/.+\.md"
# These go by names and not by the hosts' descriptors, which a commit has no time to load.
_ABOUT_THE_PROJECT = re.compile(rf"(^|/)({_INSTRUCTIONS}|{_RULES})$")
_PROMPT = re.compile(rf"(^|/){_PROMPTS}$")
_SKILL_FOLDER = re.compile(r"(.*/)?skills?/[^/]+(?=/)")
# What is in such a folder is about some other project.
_NOT_THIS_PROJECT = re.compile(
    r"(^|/)(\.everyagent/originals|\.github/workflows|node_modules|vendor|_*fixtures?_*|testdata|templates?|assets)/"
)


def may_be_text(path: str) -> bool:
    return path.endswith((".md", ".mdc", "rules", "hints"))


def is_text(path: str, document_folders: Iterable[str] = ()) -> bool:
    """Whether the file is an instruction file, a rule, a skill, a command, a subagent or a document."""
    if not may_be_text(path) or _NOT_THIS_PROJECT.search(path):
        return False
    return bool(
        _ABOUT_THE_PROJECT.search(path) or _PROMPT.search(path) or is_document(path, document_folders)
    )


def is_document(path: str, document_folders: Iterable[str]) -> bool:
    folders = (f"{posixpath.normpath(folder)}/" for folder in (DOCS, *document_folders))
    return path.endswith(".md") and path.startswith(tuple(folders))


def is_about_the_project(path: str) -> bool:
    """True for instructions and rules. A skill or a command is often written for any project at all."""
    return bool(_ABOUT_THE_PROJECT.search(path)) and not skill_folder(path)


def skill_folder(path: str) -> str:
    """Returns the folder of the skill that the file belongs to, or an empty string."""
    match = _SKILL_FOLDER.match(path)
    return match[0] if match else ""


def folders_above(path: str) -> list[str]:
    """Returns each folder that holds `path`, nearest first. The last is the root, as an empty string."""
    names = path.split("/")[:-1]
    return ["/".join(names[:depth]) for depth in range(len(names), -1, -1)]


def join(folder: str, reference: str) -> str:
    """Returns the path from the root. It starts with `..` if it leads out of the project."""
    return posixpath.normpath(posixpath.join(folder, reference))
