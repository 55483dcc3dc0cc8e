"""The config's JSON Schema, and the reference that is made from it."""

import json
from collections.abc import Iterator
from typing import Any

import msgspec

from everyagent.config.schema import Config

Schema = dict[str, Any]
Row = list[str]

SCHEMA = msgspec.json.schema(Config)


def schema_text() -> str:
    return json.dumps(SCHEMA, indent=2) + "\n"


def tables(schema: Schema = SCHEMA, name: str = "") -> Iterator[tuple[str, str, list[Row]]]:
    """Yields the name, the description and the rows of each TOML table, nested ones included."""
    table = _resolved(schema)
    keys = table.get("properties", {})
    if rows := [_row(key, inner, table) for key, inner in keys.items() if _plain_forms(inner)]:
        yield name, table.get("description", ""), rows
    for key, inner in keys.items():
        for form in _forms(inner):
            if "properties" in form:
                yield from tables(form, f"{name}.{key}".lstrip("."))
            elif "properties" in (member := _members(form)):
                yield from tables(member, f"{name}.{key}.<name>".lstrip("."))


def _resolved(schema: Schema) -> Schema:
    """Follows a `$ref`."""
    found: Schema = SCHEMA["$defs"][schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema
    return found


def _forms(schema: Schema) -> list[Schema]:
    """Returns the alternatives of a key that takes several types."""
    return [_resolved(form) for form in schema.get("anyOf", [schema])]


def _members(form: Schema) -> Schema:
    """Returns the schema of the values in a table whose keys the user chooses."""
    return _resolved(form.get("additionalProperties") or {})


def _plain_forms(schema: Schema) -> list[Schema]:
    """Returns the alternatives that do not get a section of their own."""
    return [
        form for form in _forms(schema) if "properties" not in form and "properties" not in _members(form)
    ]


def _row(key: str, schema: Schema, table: Schema) -> Row:
    default = msgspec.to_builtins(schema.get("default"))
    shown = f"`{json.dumps(default)}`" if default else ""
    if key in table.get("required", ()):
        shown = "required"
    return [
        f"`{key}`",
        " or ".join(map(_type_name, _plain_forms(schema))),
        shown,
        schema.get("description", ""),
    ]


def _type_name(form: Schema) -> str:
    if "enum" in form:
        return ", ".join(f"`{value}`" for value in form["enum"])
    if form.get("type") == "array":
        return f"list of {_type_name(form['items'])}"
    return {"string": "text", "object": "table"}.get(form["type"], str(form["type"]))
