"""Parsing a document's file. It never raises: whatever is wrong goes into the document's `errors`."""

import re
from hashlib import sha256

from everyagent.documents import adr, files
from everyagent.documents.model import RELATIONS, RULE, STATUSES, TYPES, Document, base_name
from everyagent.formats import frontmatter
from everyagent.formats.structured import Table
from everyagent.project import DOCS, RULES
from everyagent.support.errors import UserError, did_you_mean

_STANDARD_KEYS = {key.replace("-", ""): key for key in ("type", "title", "status", "paths", *RELATIONS)} | {
    "globs": "paths",
    "path": "paths",
}
_SYNONYMS = {
    **dict.fromkeys(("active", "approved", "adopted", "decided", "final", "implemented"), "accepted"),
    **dict.fromkeys(("proposed", "pending"), "open"),
    **dict.fromkeys(("obsolete", "archived", "retired", "reverted"), "deprecated"),
    "declined": "rejected",
    "superceded": "superseded",
    "adr": "decision",
    "specification": "spec",
}
_CODE_BLOCK = re.compile(r"(?ms)^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)")
_HEADING = re.compile(r"(?m)^ {0,3}#{1,6}[ \t]+(.+)|^(\S.*)\n(?:={3,}|-{3,})[ \t]*$")


def parse(path: str, data: bytes) -> Document:
    document = Document(path=path, revision=revision(data), title=base_name(path))
    if path.startswith(f"{RULES}/"):
        return _parse_rule(document, data)
    try:
        if len(data) > files.MAX_BYTES:
            raise UserError(
                f"It is larger than {files.MAX_BYTES >> 20} MiB, the limit for a document. Split it."
            )
        written = frontmatter.read(data, path)
    except UserError as error:
        problem = str(error).replace(f"{path}:", "Line ").removesuffix(" Nothing was changed.")
        return document.replace(body=data[: files.MAX_BYTES].decode(errors="replace"), errors=[problem])
    given = {standard_key(key): value for key, value in written.fields.items() if value not in (None, "")}
    # Front matter is optional in a README, and in the folders that the config adds.
    is_strict = path.startswith(f"{DOCS}/") and base_name(path) != "readme"
    stated = str(given["status"]) if "status" in given else adr.stated_status(without_code(written.body))
    title = next(iter(headings(written.body)), document.title)
    fields: Table = {"title": title, "type": "note" if stated is None else "decision"} | given
    kind, status = _first_word(fields["type"]), _status(stated or "")
    return Document(
        path=path,
        revision=document.revision,
        type=kind if kind in TYPES else "note",
        status=status if status in STATUSES else "draft",
        title=" ".join(str(fields["title"]).split()),
        paths=_as_list(fields.get("paths")),
        relations={key: _as_list(fields[key]) for key in RELATIONS if key in fields},
        status_links=adr.links(stated or ""),
        body=written.body,
        errors=_field_errors(given) if is_strict else [],
    )


def revision(data: bytes) -> str:
    return sha256(data).hexdigest()[:12]


def standard_key(written: str) -> str:
    """Returns our spelling of a front matter key: `depends-on` for `Depends_On`."""
    return _STANDARD_KEYS.get(re.sub(r"[\s_-]", "", written.lower()), written)


def without_code(body: str) -> str:
    return _CODE_BLOCK.sub("", body)


def headings(body: str) -> list[str]:
    return [
        (marked or underlined).strip("# \t") for marked, underlined in _HEADING.findall(without_code(body))
    ]


def _parse_rule(document: Document, data: bytes) -> Document:
    from everyagent.sync.features.prompts import source as prompts_source

    try:
        rule = prompts_source.read("rules", document.path, data)
    except UserError:  # `sync` reports the error.
        return document.replace(type=RULE)
    paths = rule.document.fields.get("paths", ())
    return document.replace(
        type=RULE, status="accepted", hosts=rule.hosts, body=rule.document.body, paths=paths
    )


def _field_errors(given: Table) -> list[str]:
    errors = [f"Its front matter has no `{key}`." for key in ("type", "title", "status") if key not in given]
    for key, known, read in (("type", TYPES, _first_word), ("status", STATUSES, _status)):
        if key in given and read(given[key]) not in known:
            errors.append(f"There is no {key} {str(given[key])!r}. {did_you_mean(str(given[key]), [*known])}")
    return errors


def _status(value: object) -> str:
    return _first_word(adr.status_word(str(value)))


def _first_word(value: object) -> str:
    """Reads a type or a status. Only the first word counts."""
    word = "".join(re.findall(r"\w+", str(value).lower())[:1])
    return _SYNONYMS.get(word, word)


def _as_list(value: object) -> list[str]:
    if isinstance(value, list):
        return [text for item in value if item is not None and (text := str(item).strip())]
    return frontmatter.split_commas(str(value or ""))
