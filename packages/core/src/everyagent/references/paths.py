"""Paths, links and imports that lead nowhere.

Much that looks like a path is an example, a branch or a file that is yet to be made. So the less git knows of
a path, the more the text around it has to show that it is meant to exist.
"""

import posixpath
import re
from collections.abc import Iterator

from everyagent.references import texts, wording
from everyagent.references.markdown import Piece
from everyagent.references.model import Kind, Stale, Text
from everyagent.references.project_files import ProjectFiles
from everyagent.support.record import Record

_WORD = re.compile(r"(?:\{[^\s{}]*\}|[^\s`'\"=,;|\u3001\u3002\uff01-\uff1f])+")
_KNOWN_FOLDER = re.compile(r"^(\$\{?\w*(SKILL|PROJECT)_(DIR|ROOT)\}?|\{baseDir\})/")
_POSITION = re.compile(r"(#.*|::.*|:[\w:.()-]*)$")
_PATH = re.compile(r"[\w.@+*/\[\](){},-]+")
_FILE_NAME = re.compile(r"[^/.]\.[A-Za-z]\w{0,9}$|(^|/)(\.[a-z][\w-]+|[A-Z][a-z]+file)$")
_NOT_RELATIVE = re.compile(r"[a-zA-Z][\w+.-]*:|[~$#{<]|//|www\.")
_CODE_FILE = re.compile(r"\.(py|[cm]?[jt]sx?|go|rs|java|kt|swift|rb|php|cs|c|h|cpp|sh|vue|svelte|dart|exs?)$")
_SOURCE_FILE = re.compile(rf"{_CODE_FILE.pattern}|\.mdc?$")
_HOSTS_FILE = re.compile(r"^(AGENTS|CLAUDE|GEMINI|SKILL|SPEC|PLAN|TODO)\.md$|^\.(env|mcp)|^\.\w+rules$")
_MAX_LENGTH = 300
_MAX_NAMESAKES = 5


class Mention(Record, frozen=True):
    kind: Kind
    written: str
    line: int
    piece: Piece
    sentence: str

    @property
    def target(self) -> str:
        return self.written.strip("/").removeprefix("./")


def mentions(piece: Piece) -> Iterator[Mention]:
    if piece.kind == "link":
        target = re.sub(r"[#?].*|:\d[\d:-]*$", "", piece.text.removeprefix("mdc:"))
        if target.strip("/") and not _NOT_RELATIVE.match(target):
            yield Mention("link", target, piece.line, piece, wording.sentence_with(target, piece.paragraph))
        return
    for offset, line in enumerate(piece.text.split("\n")):
        for word in _WORD.findall(line):
            if found := _as_path(word, piece):
                sentence = wording.sentence_with(found[1], piece.paragraph or line)
                yield Mention(*found, piece.line + offset, piece, sentence)


def _as_path(word: str, piece: Piece) -> tuple[Kind, str] | None:
    if len(word) > _MAX_LENGTH or "://" in word:
        return None
    word = word.rstrip(".:!?")
    if word.startswith("(") and ")/" not in word:
        word = word[1:]
    if word.count(")") > word.count("(") or word.count("]") > word.count("["):
        word = word.rstrip(")].")
    word = _POSITION.sub("", _KNOWN_FOLDER.sub("", word))
    if not _PATH.fullmatch(word) or not re.search(r"\w", word) or word.startswith("-"):
        return None
    if word.startswith("@"):
        is_import = piece.kind == "prose" and _FILE_NAME.search(word) and not word.startswith("@/")
        return ("import" if is_import else "path", word[1:]) if _FILE_NAME.search(word) else None
    if "*" in word or "{" in word:
        return ("glob", word) if "/" in word else None
    return ("path", word) if "/" in word.lstrip("/") or _FILE_NAME.search(word) else None


def check(files: ProjectFiles, text: Text, mention: Mention) -> tuple[Stale, list[str]] | None:
    """Returns the finding, and the paths that may be meant. It does not count if git ignores one of them."""
    places = _places(text, mention)
    if any(_exists(files, place) for place in places) or all(map(files.is_out_of_sight, places)):
        return None
    former = _former_path(files, text, mention, places)
    if former:
        new_path = files.history.new_name(former)
        fate = f"was renamed to {new_path}" if new_path else "no longer exists"
        replacement = new_path and _rewritten(text, mention, former, new_path)
        problem, meant = f"`{mention.written}` {fate}.", [] if new_path else [former]
    elif _is_meant_to_exist(files, text, mention, places):
        problem, replacement, meant = f"`{mention.written}` does not exist.", "", places
    else:
        return None
    if not replacement and _may_be_absent(text, mention, former):
        return None
    return Stale(text.path, mention.line, mention.kind, mention.written, problem, replacement), meant


def _may_be_absent(text: Text, mention: Mention, former: str) -> bool:
    """Whether the text may still be right without the file. Not asked if git knows its new name."""
    if wording.says_optional(mention.sentence):
        return True
    if mention.kind != "path" or not former:
        return False
    target = mention.target
    if "/" not in mention.written and not _is_one_file(text, mention, former):
        return True
    if target.startswith(".") and not _FILE_NAME.search(target):
        return True  # A hidden folder is a tool's, which makes it when it is needed.
    # A folder, data or a report may be an output that was committed for a while. Code is not.
    return not _CODE_FILE.search(target) and wording.raises_doubt(mention.sentence)


def _is_one_file(text: Text, mention: Mention, former: str) -> bool:
    """A bare name may be a product, as in Chart.js. In a skill or a command it may be any `tasks.md`."""
    skill = texts.skill_folder(text.path)
    is_own = texts.is_about_the_project(text.path) or bool(skill and former.startswith(f"{skill}/"))
    return is_own and mention.piece.kind != "prose"


def _places(text: Text, mention: Mention) -> list[str]:
    """Returns what the path may mean: from the file, from its skill, from a package or from the root."""
    folders = texts.folders_above(text.path)
    if mention.written.startswith("../") and mention.kind != "path":
        folders = [folders[0], texts.skill_folder(text.path) or folders[0]]
    places = [texts.join(folder, mention.target) for folder in folders]
    return [place for place in places if not place.startswith("..")]


def _exists(files: ProjectFiles, path: str) -> bool:
    """Code names a module without its ending, and a TypeScript file as if it were JavaScript."""
    if files.exists(path):
        return True
    if path.endswith(".js"):
        return files.exists(f"{path[:-3]}.ts")
    return not _FILE_NAME.search(path) and any(map(files.exists, files.listing.starting_with(f"{path}.")))


def _former_path(files: ProjectFiles, text: Text, mention: Mention, places: list[str]) -> str:
    """Returns the removed file or folder that the text means, or an empty string."""
    if _is_generic(text, mention):
        return ""
    target = mention.target
    exact = [place for place in places if files.was_removed(place)]
    is_full_path = "/" in target or mention.kind != "path"
    if is_full_path and (true_once := _true_once(files, text, mention, exact)):
        return true_once
    if mention.kind == "path" and files.ending_in(target):
        return ""
    if is_full_path and exact:
        return exact[0] if _is_plain_statement(text, mention) else ""
    if not _may_be_shortened(text, mention, is_exact=bool(exact)):
        return ""
    return _true_once(files, text, mention, exact or files.removed_ending_in(target)[:_MAX_NAMESAKES])


def _is_generic(text: Text, mention: Mention) -> bool:
    """Whether it is data in a code sample, or a folder such as `.github/` in a text for any project."""
    target = mention.target
    if mention.piece.kind == "listing" and "──" not in mention.sentence:
        return not _SOURCE_FILE.search(target)
    return target.startswith(".") and "." not in target[1:] and not texts.is_about_the_project(text.path)


def _true_once(files: ProjectFiles, text: Text, mention: Mention, removed: list[str]) -> str:
    """The strongest sign is that the text had this very line while the file still existed."""
    return next((path for path in removed if files.had_line(text, mention.line, path)), "")


def _is_plain_statement(text: Text, mention: Mention) -> bool:
    """For a line that was written or changed after the file had gone."""
    if mention.piece.kind == "listing" or wording.says_gone(f"{mention.sentence}\n{mention.piece.lead_in}"):
        return False
    if mention.kind != "path":
        return True
    is_specific = _FILE_NAME.search(mention.target) or texts.is_about_the_project(text.path)
    return (
        bool(is_specific)
        and not mention.target.startswith(".")
        and not wording.raises_doubt(mention.sentence)
    )


def _may_be_shortened(text: Text, mention: Mention, *, is_exact: bool) -> bool:
    """Whether a bare name, or the end of a path, stands for one file and not for a kind of file."""
    target, is_about_project = mention.target, texts.is_about_the_project(text.path)
    if not _FILE_NAME.search(target):
        return (
            is_about_project and mention.written.endswith("/") and not wording.raises_doubt(mention.sentence)
        )
    if _HOSTS_FILE.search(target):
        return False
    if is_exact:
        return not wording.says_gone(mention.sentence)
    is_in_code_sample = mention.piece.kind == "listing" and "──" not in mention.sentence
    return (
        bool(_SOURCE_FILE.search(target))
        and not is_in_code_sample
        and not wording.raises_doubt(mention.sentence)
    )


def _is_meant_to_exist(files: ProjectFiles, text: Text, mention: Mention, places: list[str]) -> bool:
    """For a path that git has never seen."""
    target, piece = mention.target, mention.piece
    if (
        wording.is_placeholder(target)
        or re.search(r"[\[\]{}<>$*]", target)
        or mention.written.startswith("/")
    ):
        return False
    if mention.kind == "link":
        return bool("/" in mention.written or _FILE_NAME.search(target)) and not wording.says_example(
            mention.sentence
        )
    if files.ending_in(target):
        return False
    if mention.kind == "import" and target.endswith((".md", ".mdc")):
        return not wording.says_example(mention.sentence)
    if piece.kind != "code" or "/" not in target or not _SOURCE_FILE.search(target):
        return False
    if " " in piece.text:
        return False  # A command's arguments are mostly examples.
    if target.startswith(".") or wording.raises_doubt(
        f"{piece.paragraph.replace(target, '')}\n{piece.lead_in}"
    ):
        return False
    if not texts.is_about_the_project(text.path):
        skill = texts.skill_folder(text.path)
        places = [
            place
            for place in places
            if skill and place.startswith((f"{skill}/references/", f"{skill}/scripts/"))
        ]
    return any(files.listing.has(posixpath.dirname(place)) for place in places)


def _rewritten(text: Text, mention: Mention, old: str, new: str) -> str:
    """Writes the new path in the way that the old one was written."""
    written, folders = mention.written, texts.folders_above(text.path)
    start = next((one for one in folders if texts.join(one, mention.target) == old), None)
    if start is None:
        start = old.removesuffix(mention.target).rstrip("/")
    is_relative = start == folders[0] and (mention.kind != "path" or written.startswith("../"))
    if is_relative or new.startswith(f"{start}/"):
        new = posixpath.relpath(f"/{new}", f"/{start}")
    prefix = "" if new.startswith("../") else written[: written.index(mention.target)]
    return prefix + new + ("/" if written.endswith("/") else "")
