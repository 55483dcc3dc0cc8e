"""Creating and updating documents. One lock and a revision keep agents from overwriting each other."""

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
_DEVICES = r"con|prn|aux|nul|com\d|lpt\d|readme"  # no file's name on Windows, or no document's


def create(root: str, fields: Table, body: str) -> Document:
    """The file is named after the title."""
    path = f"{DOCS}/{_slug(fields['title'])}.md"
    with _locked(root, path):
        if os.path.lexists(os.path.join(root, path)):
            raise UserError(
                f"There is already a document {id_of(path)!r}. Update it, or choose another title."
            )
        return _write(root, path, b"", {key: value for key, value in fields.items() if value}, body)


def update(root: str, path: str, revision: str, changes: Table, body: str | None) -> Document:
    """In `changes`, None leaves a field as it is and an empty list removes it."""
    changes = {key: value for key, value in changes.items() if value is not None}
    with _locked(root, path):
        data = files.read(root, path)
        if parsing.revision(data) != revision.strip():
            raise UserError(
                f"{id_of(path)} has changed since revision {revision!r}, so nothing was written."
                " Read it again, and make your change to what it says now."
            )
        try:
            _check_size(data)
            old = frontmatter.read(data, path)
        except UserError as error:
            if body is None:
                raise UserError(f"{error} To replace it, give its fields and its whole body.") from None
            data, old = b"", frontmatter.Document({}, "")
        spelled = {parsing.key_of(key): key for key in old.fields}
        fields = old.fields | {spelled.get(key, key): value for key, value in changes.items()}
        removed = {spelled.get(key, key) for key, value in changes.items() if not value}
        kept = {key: value for key, value in fields.items() if key not in removed}
        return _write(root, path, data, kept, old.body if body is None else body)


def _locked(root: str, path: str) -> AbstractContextManager[None]:
    if not files.is_inside(root, path):
        raise UserError(f"{path} is behind a link, and no link is followed. Nothing was written.")
    busy = UserError("Another program has been writing a document for too long. Try again.")
    return mutex.held(index.state(root, "lock"), WAIT_SECONDS, busy)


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
    if len(data) > files.LARGEST:
        raise UserError(f"A document holds {files.LARGEST >> 20} MiB at most.")


def _slug(title: str) -> str:
    plain = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", title)))
    slug = "-".join(re.findall(r"[^\W_]+", plain.casefold()))[:60].rstrip("-")
    if not slug:
        raise UserError("A title needs a word.")
    return f"{slug}-document" if re.fullmatch(_DEVICES, slug) else slug
