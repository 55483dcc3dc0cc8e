"""From a file's bytes to a document. It never fails: what is wrong becomes one of the document's faults."""

import re
from contextlib import suppress
from hashlib import sha256

from everyagent.documents import files
from everyagent.documents.model import RELATIONS, RULE, STATUSES, TYPES, Document, name
from everyagent.formats import frontmatter
from everyagent.formats.structured import Table
from everyagent.project import DOCS, RULES
from everyagent.support.errors import UserError, did_you_mean

_KEYS = {key.replace("-", ""): key for key in ("type", "title", "status", "paths", *RELATIONS)} | {
    "globs": "paths",
    "path": "paths",
}
_SYNONYMS = {
    **dict.fromkeys(("active", "approved", "adopted", "decided", "final", "implemented"), "accepted"),
    **dict.fromkeys(("proposed", "pending"), "open"),
    **dict.fromkeys(("obsolete", "archived", "retired"), "deprecated"),
    "superceded": "superseded",
    "adr": "decision",
    "specification": "spec",
}
_FENCED = re.compile(r"(?ms)^ {0,3}(```|~~~).*?(?:^ {0,3}\1|\Z)")
_HEADING = re.compile(r"(?m)^ {0,3}#{1,6}[ \t]+(.+)|^(\S.*)\n(?:={3,}|-{3,})[ \t]*$")
# As in the usual decision records: a `## Status` section, or a `Status:` line.
_STATUS = re.compile(r"(?im)^[#*_ \t-]{0,9}status[*_ \t]{0,9}(?::|$)\W{0,20}(\w+)")


def parse(path: str, data: bytes) -> Document:
    document = Document(path=path, revision=revision(data), title=name(path))
    if path.startswith(f"{RULES}/"):
        return _rule(document, data)
    try:
        if len(data) > files.LARGEST:
            raise UserError(
                f"It is larger than {files.LARGEST >> 20} MiB, the limit for a document. Split it."
            )
        written = frontmatter.read(data, path)
    except UserError as error:
        problem = str(error).replace(f"{path}:", "Line ").removesuffix(" Nothing was changed.")
        return Document(
            **vars(document), body=data[: files.LARGEST].decode(errors="replace"), faults=[problem]
        )
    given = {key_of(key): value for key, value in written.fields.items() if value not in (None, "")}
    # An added folder, and a README, are taken as they are.
    is_strict = path.startswith(f"{DOCS}/") and name(path) != "readme"
    fields = _implied(written.body, document.title) | given
    kind, status = _word(fields["type"]), _word(fields["status"])
    return Document(
        path=path,
        revision=document.revision,
        type=kind if kind in TYPES else "note",
        status=status if status in STATUSES else "draft",
        title=" ".join(str(fields["title"]).split()),
        paths=_listed(fields.get("paths")),
        relations={key: _listed(fields[key]) for key in RELATIONS if key in fields},
        body=written.body,
        faults=_faults(given) if is_strict else [],
    )


def revision(data: bytes) -> str:
    return sha256(data).hexdigest()[:12]


def key_of(written: str) -> str:
    return _KEYS.get(re.sub(r"[\s_-]", "", written.lower()), written)


def prose(body: str) -> str:
    """The text without its blocks of code."""
    return _FENCED.sub("", body)


def headings(body: str) -> list[str]:
    return [(marked or underlined).strip("# \t") for marked, underlined in _HEADING.findall(prose(body))]


def _rule(document: Document, data: bytes) -> Document:
    from everyagent.sync.features.prompts import source as prompts_source

    document.type = RULE
    with suppress(UserError):  # `sync` names the fault
        rule = prompts_source.read("rules", document.path, data)
        document.status, document.hosts, document.body = "accepted", rule.hosts, rule.document.body
        document.paths = rule.document.fields.get("paths", ())
    return document


def _implied(body: str, file_name: str) -> Table:
    status = _STATUS.search(prose(body))
    return {
        "title": next(iter(headings(body)), file_name),
        "type": "decision" if status else "note",
        "status": status[1] if status else "accepted",
    }


def _faults(given: Table) -> list[str]:
    faults = [f"Its front matter has no `{key}`." for key in ("type", "title", "status") if key not in given]
    for key, known in (("type", TYPES), ("status", STATUSES)):
        if key in given and _word(given[key]) not in known:
            faults.append(f"There is no {key} {str(given[key])!r}. {did_you_mean(str(given[key]), [*known])}")
    return faults


def _word(value: object) -> str:
    """The first, since people write `Superseded by 12`."""
    word = "".join(re.findall(r"\w+", str(value).lower())[:1])
    return _SYNONYMS.get(word, word)


def _listed(value: object) -> list[str]:
    if isinstance(value, list):
        return [text for item in value if item is not None and (text := str(item).strip())]
    return frontmatter.split_commas(str(value or ""))
