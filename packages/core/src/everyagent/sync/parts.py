"""Reading and changing our parts of one file, whichever kind they are."""

import json
from itertools import dropwhile
from typing import Any, Protocol

from everyagent.formats import blocks, named, structured
from everyagent.formats.structured import Table, lookup
from everyagent.support.errors import UserError
from everyagent.sync.lockfile import Entry, Kind, digest, digest_value
from everyagent.sync.targets import Block, Body, File, Item, Key, KeyPath, Target
from everyagent.sync.tree.stores import Blob


class Parts(Protocol):
    """A working copy of one file. `made` holds the containers that exist only for our parts."""

    made: dict[KeyPath, Entry]

    def get(self, entry: Entry) -> Any:
        """The content in the entry's slot; None if it is empty."""

    def put(self, target: Any) -> None: ...

    def drop(self, entry: Entry) -> None: ...

    def result(self) -> Blob | None: ...


def content_of(target: Target) -> Any:
    if isinstance(target, File):
        return Blob(target.data, target.executable)
    if isinstance(target, Body):
        return Blob(target.data)
    if isinstance(target, Block):
        return target.text
    assert isinstance(target, Key | Item)
    return target.value


def digest_of(content: Any) -> str:
    return digest(content.data) if isinstance(content, Blob) else digest_value(content)


def entry_for(target: Target) -> Entry:
    kind: Kind = "body" if isinstance(target, Body) else "file"
    key: KeyPath = ()
    if isinstance(target, Block):
        kind, key = "block", (*target.inside, target.name)
    elif isinstance(target, Key | Item):
        kind, key = "key" if isinstance(target, Key) else "item", target.key
    return Entry(target.path, kind, key, digest_of(content_of(target)), target.source, target.basis)


def shown(content: Any) -> bytes:
    """For a diff."""
    if isinstance(content, Blob):
        return content.data
    if isinstance(content, str | None):
        return (content or "").encode()
    return json.dumps(content, indent=2, ensure_ascii=False, default=str).encode() + b"\n"


class WholeFile:
    def __init__(self, blob: Blob | None) -> None:
        self.made: dict[KeyPath, Entry] = {}
        self._blob = blob

    def get(self, entry: Entry) -> Any:
        return self._blob

    def put(self, target: File) -> None:
        self._blob = content_of(target)

    def drop(self, entry: Entry) -> None:
        self._blob = None

    def result(self) -> Blob | None:
        return self._blob


class AroundBlocks(WholeFile):
    def get(self, entry: Entry) -> Any:
        return self._blob and Blob(blocks.write(self._blob.data, entry.path, {}))

    def put(self, target: File | Body) -> None:
        marked = blocks.read(self._blob.data if self._blob else b"", target.path)
        self._blob = Blob(blocks.write(target.data, target.path, marked))

    def drop(self, entry: Entry) -> None:
        marked = blocks.read(self._blob.data if self._blob else b"", entry.path)
        self._blob = Blob(blocks.write(b"", entry.path, marked)) if marked else None


class _SharedFile:
    """A file that is the user's, apart from our parts of it."""

    def __init__(self, path: str, blob: Blob | None, made: dict[KeyPath, Entry]) -> None:
        self.path, self.made = path, made
        self._blob, self._data = blob, blob.data if blob else b""
        self._touched = False

    def _touch(self) -> None:
        self._touched = True
        if self._blob is None:
            self.made[()] = Entry(self.path, "made")

    def _edited(self) -> bytes:
        raise NotImplementedError

    def result(self) -> Blob | None:
        if not self._touched:
            return self._blob
        data = self._edited()
        if () in self.made and b"".join(data.split()) in (b"", b"{}"):
            return None
        return Blob(data, bool(self._blob and self._blob.executable))


class MarkedBlocks(_SharedFile):
    def __init__(self, path: str, blob: Blob | None, made: dict[KeyPath, Entry]) -> None:
        super().__init__(path, blob, made)
        self._blocks = blocks.read(self._data, path)

    def get(self, entry: Entry) -> Any:
        return self._blocks.get("".join(entry.key[-1:]))

    def put(self, target: Block) -> None:
        self._touch()
        self._blocks[target.name] = target.text

    def drop(self, entry: Entry) -> None:
        self._touch()
        del self._blocks[entry.key[-1]]

    def _edited(self) -> bytes:
        return blocks.write(self._data, self.path, self._blocks)


class BlocksInKey(MarkedBlocks):
    """Marked blocks in the text of one key, such as Codex's `developer_instructions`."""

    def __init__(self, path: str, blob: Blob | None, key: KeyPath) -> None:
        self._key, self._file = key, KeysAndItems(path, blob, {})
        found = self._file.get(Entry(path, "key", key))
        super().__init__(path, Blob(found.encode() if isinstance(found, str) else b""), {})

    def result(self) -> Blob | None:
        if self._touched:
            self._file.put(Key(self._key, self._edited().decode(), path=self.path))
        return self._file.result()


class KeysAndItems(_SharedFile):
    def __init__(self, path: str, blob: Blob | None, made: dict[KeyPath, Entry]) -> None:
        super().__init__(path, blob, made)
        self._table = structured.read(self._data, path)
        self._members: dict[KeyPath, dict[str, Any]] = {}  # of each list, by digest
        self._named: dict[KeyPath, Table] = {}  # of each list of named tables, by name
        self._needed: set[KeyPath] = set()

    def get(self, entry: Entry) -> Any:
        found = self._at(entry.key)
        if entry.kind == "key":
            return structured.encodable(found, self.path)
        if entry.key not in self._members:
            members = structured.encodable(found if isinstance(found, list) else [found], self.path)
            self._members[entry.key] = {digest_value(member): member for member in members}
        return self._members[entry.key].get(entry.hash)

    def put(self, target: Key | Item) -> None:
        self._touch()
        if isinstance(target, Item):
            self._container(target.key, list).append(target.value)
            self._members.get(target.key, {})[digest_value(target.value)] = target.value
            return
        if listed := named.list_key(target.key[:-1]):
            self._put_named(listed, target.key[-1], target.value)
            return
        table = self._container(target.key[:-1], dict)
        later = (
            [] if target.key[-1] in table else [*dropwhile(lambda key: key not in target.goes_before, table)]
        )
        table[target.key[-1]] = target.value
        table |= {key: table.pop(key) for key in later}

    def drop(self, entry: Entry) -> None:
        self._touch()
        if listed := named.list_key(entry.key[:-1]):
            self._drop_named(listed, entry.key[-1])
            return
        parent = lookup(self._table, entry.key[:-1])
        if entry.kind == "item" and isinstance(parent[entry.key[-1]], list):
            parent[entry.key[-1]].remove(self.get(entry))
        else:
            del parent[entry.key[-1]]
        self._members.get(entry.key, {}).pop(entry.hash, None)

    def keep_lists(self, item: Item) -> None:
        for key in ((*item.key[:-1], name) for name in item.beside):
            self._needed.add(key)
            if lookup(self._table, key) is None:
                self._touch()
                self._container(key, list)

    def _at(self, key: KeyPath) -> Any:
        """Neither a whole file nor a whole list of named tables is ever one part of ours."""
        if listed := named.list_key(key[:-1]):
            return self._by_name(listed).get(key[-1])
        return lookup(self._table, key) if key and not named.list_key(key) else None

    def _by_name(self, listed: KeyPath) -> Table:
        if listed not in self._named:
            self._named[listed] = named.as_table(lookup(self._table, listed))
        return self._named[listed]

    def _put_named(self, listed: KeyPath, name: str, value: Any) -> None:
        """At the end, because a change in a list's middle rewrites the user's members after it."""
        self._drop_named(listed, name)
        self._container(listed, list).extend(named.as_list({name: value}))
        self._by_name(listed)[name] = value

    def _drop_named(self, listed: KeyPath, name: str) -> None:
        if self._by_name(listed).pop(name, None) is not None:
            named.remove(lookup(self._table, listed), name)

    def _container(self, key: KeyPath, kind: type) -> Any:
        if not key:
            return self._table
        parent: Table = self._container(key[:-1], dict)
        found = parent.get(key[-1])
        if found is None:
            self.made[key] = Entry(self.path, "made", key, was="null" if key[-1] in parent else "")
            parent[key[-1]] = kind()
        elif kind is list and isinstance(found, str):
            self.made[key] = Entry(self.path, "made", key, was="scalar")
            parent[key[-1]] = [found]
        elif not isinstance(found, kind):
            expected = "a list" if kind is list else "a table of keys"
            raise UserError(f"{self.path}: `{'.'.join(key)}` must be {expected}. Nothing was changed.")
        return parent[key[-1]]

    def _edited(self) -> bytes:
        for key in sorted(filter(None, self.made.keys() - self._needed), key=len, reverse=True):
            self._unmake(self.made[key])
        return structured.write(self._data, self.path, self._table)

    def _unmake(self, made: Entry) -> None:
        """Takes back a container that nothing needs any more."""
        parent, name = lookup(self._table, made.key[:-1]), made.key[-1]
        found = parent.get(name) if isinstance(parent, dict) else None
        if made.was == "scalar" and isinstance(found, list) and len(found) == 1:
            parent[name] = found[0]
        elif found in ({}, []) and made.was:
            parent[name] = None
        elif found in ({}, []):
            del parent[name]
        elif found is not None:
            return
        del self.made[made.key]


def open_parts(
    path: str, kind: Kind, blob: Blob | None, made: dict[KeyPath, Entry], inside: KeyPath = ()
) -> Parts:
    """`inside` is the key that holds the blocks, if they are not directly in the file."""
    if inside:
        return BlocksInKey(path, blob, inside)
    if kind in ("file", "body"):
        return (WholeFile if kind == "file" else AroundBlocks)(blob)
    return (MarkedBlocks if kind == "block" else KeysAndItems)(path, blob, made)
