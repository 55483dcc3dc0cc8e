"""Creating and updating documents. A lock and a revision check keep agents from overwriting each other."""

import os
import re
import unicodedata
from contextlib import AbstractContextManager

from everyagent.documents import files, index, parsing
from everyagent.documents.model import Document, id_of
from everyagent.formats import frontmatter
from everyagent.formats.structured import Table
from everyagent.project import DOCS
from everyagent.support import mutex
from everyagent.support.errors import UserError
from everyagent.support.files import delete_drafts, write_atomically

WAIT_SECONDS = 30
# Windows allows no file with a device's name, and a README is not checked as a document.
_RESERVED_NAMES = r"con|prn|aux|nul|com\d|lpt\d|readme"


def create(root: str, fields: Table, body: str) -> Document:
    """Writes a new document, in a file that is named after the title."""
    path = f"{DOCS}/{_slug(fields['title'])}.md"
    with _locked(root, path):
        if os.path.lexists(os.path.join(root, path)):
            raise UserError(
                f"There is already a document {id_of(path)!r}. Update it, or choose another title."
            )
        return _write(root, path, b"", {key: value for key, value in fields.items() if value}, body)


def update(root: str, path: str, revision: str, changes: Table, body: str | None) -> Document:
    """Changes a document, if it is still at `revision`.

    In `changes`, None leaves a field as it is and an empty list removes it. A `body` of None is kept too.
    """
    with _locked(root, path):
        data = files.read(root, path)
        if parsing.revision(data) != revision.strip():
            raise UserError(
                f"{id_of(path)} has changed since revision {revision!r}, so nothing was written."
                " Read it again, and make your change to its current text."
            )
        try:
            _check_size(data)
            old = frontmatter.read(data, path)
        except UserError as error:
            if body is None:
                raise UserError(f"{error} To replace it, give its fields and its whole body.") from None
            data, old = b"", frontmatter.Document({}, "")
        fields = _apply_changes(old.fields, changes)
        return _write(root, path, data, fields, old.body if body is None else body)


def _apply_changes(fields: Table, changes: Table) -> Table:
    """A key keeps the spelling that it has in the file, such as `Depends_On`."""
    spelling = {parsing.standard_key(key): key for key in fields}
    result = dict(fields)
    for key, value in changes.items():
        if value:
            result[spelling.get(key, key)] = value
        elif value is not None:
            result.pop(spelling.get(key, key), None)
    return result


def _locked(root: str, path: str) -> AbstractContextManager[None]:
    if not files.has_no_symlink(root, path):
        raise UserError(f"{path} is behind a link, and no link is followed. Nothing was written.")
    busy = UserError("Another program has been writing a document for too long. Try again.")
    return mutex.held(index.state_store(root).path("lock"), WAIT_SECONDS, busy)


def _write(root: str, path: str, old: bytes, fields: Table, body: str) -> Document:
    text = body.removeprefix("\ufeff").replace("\r\n", "\n").lstrip("\n").rstrip()
    try:
        data = frontmatter.write(old, path, frontmatter.Document(fields, text))
    except UnicodeEncodeError:
        raise UserError("That is not UTF-8 text. Nothing was written.") from None
    _check_size(data)
    delete_drafts(os.path.dirname(os.path.join(root, path)))
    write_atomically(os.path.join(root, path), data)
    return parsing.parse(path, data)


def _check_size(data: bytes) -> None:
    if len(data) > files.MAX_BYTES:
        raise UserError(f"A document holds {files.MAX_BYTES >> 20} MiB at most.")


def _slug(title: str) -> str:
    without_accents = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", title))
    plain = unicodedata.normalize("NFC", without_accents)
    slug = "-".join(re.findall(r"[^\W_]+", plain.casefold()))[:60].rstrip("-")
    if not slug:
        raise UserError("A title needs a word.")
    return f"{slug}-document" if re.fullmatch(_RESERVED_NAMES, slug) else slug
