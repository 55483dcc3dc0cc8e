"""Opening a pack's source: a folder, an archive or a git repository. Nothing in it is run."""

import os
import posixpath
import re
import subprocess
from collections.abc import Iterator
from contextlib import closing, contextmanager

from everyagent.packs import remote_refs
from everyagent.packs.local_folder import LocalFolder
from everyagent.support import git
from everyagent.support.errors import UserError
from everyagent.support.record import Record
from everyagent.sync.tree.git_snapshot import Snapshot
from everyagent.sync.tree.stores import Kind, Store, file_kind

MAX_FILES = 20_000
MAX_BYTES = 256 * 2**20
MAX_DEPTH = 64
MAX_LISTING_BYTES = 32 * 2**20

_GIT_URL = re.compile(r"(https?|ssh|git|file)://|[\w.-]+@[\w.-]+:")
_WEB_PAGE_OF_FOLDER = re.compile(r"(https://.+?)(?:/-)?/tree/(.+?)/?")
_ON_GITHUB = re.compile(r"\w[\w-]*/\w[\w.-]*")


class Origin(Record, frozen=True):
    """Where a pack comes from, and which part of it is wanted."""

    source: str  # an absolute path, or a git URL
    ref: str = ""
    subfolder: str = ""
    picked: tuple[str, ...] = ()  # the skills given with --skill; empty means all

    @property
    def is_local(self) -> bool:
        return not is_url(self.source) or self.source.startswith("file:")

    @property
    def is_git(self) -> bool:
        """Whether a commit is fetched. A folder without a ref is read as it is, even if it is a clone."""
        return is_url(self.source) or bool(self.ref)

    @property
    def default_name(self) -> str:
        last = re.split(r"[/\\:]", self.source.rstrip("/\\"))[-1]
        return re.sub(r"\.(git|zip|tgz|tar(\.\w+)?)$", "", last)


def is_url(source: str) -> bool:
    return bool(_GIT_URL.match(source))


def parse(
    source: str, ref: str = "", subfolder: str = "", picked: tuple[str, ...] = (), *, start: str = "."
) -> Origin:
    """`source` is a git URL, `owner/repo` or a path, with an optional `#REF:SUBFOLDER`.

    It may also be a folder's web page. A relative path begins at `start`.
    """
    if re.match(r"https?://[^/]*@", source):
        raise UserError(
            "The URL holds a credential, which would be stored. Let git's credential helper give it."
        )
    is_path = os.path.lexists(os.path.join(start, source))
    place, _, fragment = (source, "", "") if is_path else source.partition("#")
    own_ref, _, own_subfolder = fragment.partition(":")
    path = os.path.abspath(os.path.join(start, os.path.expanduser(place)))
    if page := _WEB_PAGE_OF_FOLDER.fullmatch(place):
        place = page[1]
        own_ref, own_subfolder = remote_refs.split_ref_and_folder(place, page[2])
    elif _ON_GITHUB.fullmatch(place) and not os.path.lexists(os.path.dirname(path)):
        place = f"https://github.com/{place.removesuffix('.git')}.git"
    elif not is_url(place):
        place = path
    return Origin(place, ref or own_ref, (subfolder or own_subfolder).strip("/"), picked)


@contextmanager
def opened(origin: Origin) -> Iterator[tuple[Store, str]]:
    """Yields the source's files, and its commit id (empty unless it is a git repository)."""
    if origin.is_git:
        from tempfile import TemporaryDirectory

        with TemporaryDirectory(prefix="everyagent-") as folder:
            git.run(folder, "init", "--quiet", "--bare", "--template=")
            git.run(folder, "fetch", "--quiet", "--depth=1", "--", origin.source, origin.ref or "HEAD")
            commit = git.text(folder, "rev-parse", "FETCH_HEAD^{commit}")
            _refuse_huge_listing(folder, commit)
            with closing(Snapshot(folder, commit)) as snapshot:
                yield snapshot, commit
    elif os.path.isdir(origin.source):
        yield LocalFolder(os.path.realpath(origin.source)), ""
    elif os.path.isfile(origin.source):
        yield _Archive(origin.source), ""
    else:
        raise UserError(f"{origin.source} is not a folder, an archive or a git URL.")


def check_limits(files: int, size: int, path: str) -> None:
    if files > MAX_FILES or size > MAX_BYTES or path.count("/") > MAX_DEPTH:
        limits = f"{MAX_FILES} files, {MAX_BYTES >> 20} MiB and {MAX_DEPTH} levels"
        raise UserError(f"At {path[:200]}, the pack is past the limit of {limits}.")


def _refuse_huge_listing(repository: str, commit: str) -> None:
    """A small repository can list one folder over and over, and so hold billions of files."""
    command = ["git", "-C", repository, "ls-tree", "-r", "--name-only", commit]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as lister:
        assert lister.stdout
        is_too_long = len(lister.stdout.read(MAX_LISTING_BYTES + 1)) > MAX_LISTING_BYTES
        lister.kill()
    if is_too_long:
        raise UserError(
            f"The repository's file names alone are past the limit of {MAX_LISTING_BYTES >> 20} MiB."
        )


class _Archive(Store):
    """A zip or tar archive. It is read into memory, so that no path in it ever touches the disk."""

    def __init__(self, path: str) -> None:
        self.root = path
        self._members: dict[str, tuple[Kind, bytes]] = {}
        self._size = 0
        try:
            self._read(path)
        except UserError:
            raise
        except Exception as error:  # Each compression format raises its own errors.
            raise UserError(
                f"{path} cannot be read as a zip or tar archive: {str(error).partition(':')[0]}."
            ) from None

    def kind(self, path: str) -> Kind:
        return self._members.get(path, (None, b""))[0]

    def data(self, path: str) -> bytes:
        return self._members[path][1]

    def link_target(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(path), os.fsdecode(self.data(path))))

    def listing(self) -> list[str]:
        return [path for path, (kind, _) in self._members.items() if kind != "folder"]

    def walk(self, folder: str) -> list[str]:
        return []  # `listing` already has every file.

    def ignored(self, paths: list[str]) -> set[str]:
        return set()

    def _read(self, path: str) -> None:
        import zipfile

        if not zipfile.is_zipfile(path):
            self._read_tar(path)
            return
        with zipfile.ZipFile(path) as archive:
            for entry in archive.infolist():
                if not entry.is_dir():
                    name = self._add_path(entry.filename, entry.file_size)
                    self._members[name] = file_kind(entry.external_attr >> 16), archive.read(entry)

    def _read_tar(self, path: str) -> None:
        import tarfile

        with tarfile.open(path) as archive:
            for member in archive:
                name = self._add_path(member.name, member.size)
                if member.issym():
                    self._members[name] = "link", os.fsencode(member.linkname)
                elif member.islnk():  # A hard link names its target from the top of the archive.
                    self._members[name] = "link", os.fsencode("../" * name.count("/") + member.linkname)
                elif member.isfile() and (content := archive.extractfile(member)):
                    self._members[name] = file_kind(member.mode), content.read()

    def _add_path(self, name: str, size: int) -> str:
        """Checks a member's name and size, records its parent folders, and returns its normalised path."""
        parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]
        if ".." in parts or re.match(r"[/\\]|[A-Za-z]:", name):
            raise UserError(f"The pack is refused: {name} leads outside it.")
        self._size += size + 512  # The header counts too, which limits the number of empty entries.
        check_limits(len(self._members) // 2, self._size, name)
        self._members |= {"/".join(parts[:end]): ("folder", b"") for end in range(1, len(parts))}
        return "/".join(parts)
