"""Reading and changing our parts of one file: all of it, its marked blocks, or some keys and list items."""

import json
from collections.abc import Iterator
from typing import Any, Protocol

from everyagent.formats import blocks, named_lists, normal_form, structured
from everyagent.formats.structured import Table, lookup
from everyagent.support.errors import UserError
from everyagent.sync.lockfile.entries import (
    BlockEntry,
    BodyEntry,
    CreatedContainer,
    FileEntry,
    ItemEntry,
    KeyEntry,
    KeyPath,
    PartEntry,
)
from everyagent.sync.lockfile.hashes import digest, digest_value
from everyagent.sync.targets import Block, Body, File, Item, Key, Target
from everyagent.sync.tree.staging import Tree
from everyagent.sync.tree.stores import Blob

_MAX_FORMATTED_BYTES = 2**20
# The containers in one file that exist only to hold our parts, by key. The empty key is the file itself.
Containers = dict[KeyPath, CreatedContainer]


class Parts(Protocol):
    """A working copy of one file. Each class takes the entries and targets of its own kind."""

    containers: Containers

    def get(self, entry: Any) -> Any:
        """Returns what is now in the place that the entry describes, or None if nothing is there."""

    def put(self, target: Any) -> None: ...

    def drop(self, entry: Any) -> None: ...

    def result(self) -> Blob | None:
        """Returns the file with all changes made, or None if it should not exist."""


def open_parts(entry: PartEntry, blob: Blob | None, containers: Containers) -> Parts:
    """Opens the content of the entry's file, to work on parts of the same kind as the entry."""
    match entry:
        case FileEntry():
            return WholeFile(blob)
        case BodyEntry():
            return FileBody(blob)
        case BlockEntry() if entry.inside:
            return BlocksInKey(entry.path, blob, entry.inside)
        case BlockEntry():
            return MarkedBlocks(entry.path, blob, containers)
    return KeysAndItems(entry.path, blob, containers)


def content_of(target: Target) -> Any:
    """Returns what `Parts.get` will give once the target has been written."""
    if isinstance(target, File):
        return Blob(target.content, target.executable, target.is_link)
    if isinstance(target, Body):
        return Blob(target.data)
    if isinstance(target, Block):
        return target.text
    assert isinstance(target, Key | Item)
    return target.value


def digest_of(content: Any) -> str:
    """Returns the hash of a result of `Parts.get` or `content_of`."""
    return content.digest if isinstance(content, Blob) else digest_value(content)


def meaning_of(content: Any, entry: PartEntry) -> str:
    """Returns a hash of the content that no formatter changes, or nothing if `digest_of` is the only one."""
    if isinstance(content, str) and isinstance(entry, BlockEntry) and entry.path.endswith(".md"):
        form: str | None = normal_form.of_markdown(content)
    elif not isinstance(content, Blob) or len(content.content) > _MAX_FORMATTED_BYTES:
        form = None
    elif not entry.source and entry.path.endswith((".js", ".mjs", ".ts")):
        form = normal_form.of_javascript(content.data)
    elif entry.path.endswith(normal_form.SUFFIXES):
        form = normal_form.of_file(content.data, entry.path)
    else:
        form = None
    return "" if form is None else digest(form.encode(errors="surrogatepass"))[:12]


def is_reformatted(content: Any, entry: PartEntry, target: Target) -> bool:
    """Whether the content is what the target asks for, in another layout."""
    meaning = meaning_of(content, entry)
    return bool(meaning) and meaning == meaning_of(content_of(target), entry)


def as_bytes(content: Any) -> bytes:
    """Returns a result of `Parts.get` or `content_of` as text for a person to read, as in a diff."""
    if isinstance(content, Blob):
        return content.data
    if isinstance(content, str | None):
        return (content or "").encode()
    return json.dumps(content, indent=2, ensure_ascii=False, default=str).encode() + b"\n"


def entry_for(target: Target) -> PartEntry:
    """Returns the lockfile entry that records the target as written."""
    common = {
        "hash": digest_of(content_of(target)),
        "source": target.source,
        "source_hash": target.source_hash,
    }
    match target:
        case Block():
            return BlockEntry(target.path, target.name, target.inside, **common)
        case Key():
            return KeyEntry(target.path, target.key, **common)
        case Item():
            return ItemEntry(target.path, target.key, **common)
        case Body():
            return BodyEntry(target.path, **common)
    return FileEntry(target.path, **common)


def containers_for(target: Target) -> Iterator[CreatedContainer]:
    """Yields the file, tables and lists that would have to be created to write the target."""
    if isinstance(target, Key | Item):
        depth = len(target.key) + 1 if isinstance(target, Item) else len(target.key)
        keys = [named_lists.list_key(target.key[:end]) or target.key[:end] for end in range(depth)]
        if isinstance(target, Item):
            keys += [(*target.key[:-1], name) for name in target.required_lists]
        yield from (CreatedContainer(target.path, key) for key in keys)
    elif isinstance(target, Block) and not target.inside:
        yield CreatedContainer(target.path)


class PartReader:
    """Reads parts from a tree that does not change meanwhile. It parses each file once."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._opened: dict[tuple[str, type, KeyPath], Parts] = {}

    def get(self, entry: PartEntry) -> Any:
        """Returns what `Parts.get` does. A file that cannot be read has no parts."""
        key = (entry.path, type(entry), entry.inside if isinstance(entry, BlockEntry) else ())
        try:
            if key not in self._opened:
                self._opened[key] = open_parts(entry, self._tree.read(entry.path), {})
            return self._opened[key].get(entry)
        except UserError:
            self._opened[key] = WholeFile(None)
            return None

    def hash_of(self, entry: PartEntry) -> str:
        """It is empty if the part is missing."""
        content = self.get(entry)
        return "" if content is None else digest_of(content)


class WholeFile:
    def __init__(self, blob: Blob | None) -> None:
        self.containers: Containers = {}
        self._blob = blob

    def get(self, entry: PartEntry) -> Blob | None:
        return self._blob

    def put(self, target: File) -> None:
        self._blob = content_of(target)

    def drop(self, entry: PartEntry) -> None:
        self._blob = None

    def result(self) -> Blob | None:
        return self._blob


class FileBody(WholeFile):
    """All of a Markdown file except its marked blocks, which are kept."""

    def get(self, entry: PartEntry) -> Blob | None:
        return Blob(blocks.strip(self._blob.data, entry.path)) if self._blob else None

    def put(self, target: File | Body) -> None:
        marked = blocks.read(self._blob.data if self._blob else b"", target.path)
        self._blob = Blob(blocks.write(target.data, target.path, marked))

    def drop(self, entry: PartEntry) -> None:
        marked = blocks.read(self._blob.data if self._blob else b"", entry.path)
        self._blob = Blob(blocks.write(b"", entry.path, marked)) if marked else None


class _UserFile:
    """A file that is the user's, apart from our parts of it."""

    def __init__(self, path: str, blob: Blob | None, containers: Containers) -> None:
        self.path = path
        self.containers = containers
        self._blob = blob
        self._data = blob.data if blob else b""
        self._is_changed = False

    def _mark_changed(self) -> None:
        self._is_changed = True
        if self._blob is None:
            self.containers[()] = CreatedContainer(self.path)
        elif _is_blank(self._blob.data):
            self.containers.setdefault((), CreatedContainer(self.path, replaced="empty"))

    def _changed_data(self) -> bytes:
        raise NotImplementedError

    def result(self) -> Blob | None:
        if not self._is_changed:
            return self._blob
        data = self._changed_data()
        we_created_the_file = () in self.containers and not self.containers[()].replaced
        if we_created_the_file and _is_blank(data):
            return None
        return Blob(data, bool(self._blob and self._blob.executable))


def _is_blank(data: bytes) -> bool:
    return b"".join(data.split()) in (b"", b"{}")


class MarkedBlocks(_UserFile):
    def __init__(self, path: str, blob: Blob | None, containers: Containers) -> None:
        super().__init__(path, blob, containers)
        self._blocks = blocks.read(self._data, path)

    def get(self, entry: BlockEntry) -> str | None:
        return self._blocks.get(entry.name)

    def put(self, target: Block) -> None:
        self._mark_changed()
        self._blocks[target.name] = target.text

    def drop(self, entry: BlockEntry) -> None:
        self._mark_changed()
        del self._blocks[entry.name]

    def _changed_data(self) -> bytes:
        return blocks.write(self._data, self.path, self._blocks)


class BlocksInKey(MarkedBlocks):
    """Marked blocks in the text of one key, such as Codex's `developer_instructions`."""

    def __init__(self, path: str, blob: Blob | None, key: KeyPath) -> None:
        self._key = key
        self._file = KeysAndItems(path, blob, {})
        text = self._file.get(KeyEntry(path, key))
        super().__init__(path, Blob(text.encode() if isinstance(text, str) else b""), {})

    def result(self) -> Blob | None:
        if self._is_changed:
            self._file.put(Key(self._key, self._changed_data().decode(), path=self.path))
        return self._file.result()


class KeysAndItems(_UserFile):
    """Keys and list items in a JSON, TOML or YAML file."""

    def __init__(self, path: str, blob: Blob | None, containers: Containers) -> None:
        super().__init__(path, blob, containers)
        self._table = structured.read(self._data, path)
        # Two indexes, by the key of the list. They save searching a long list once for each of our parts.
        self._items_by_hash: dict[KeyPath, dict[str, Any]] = {}
        self._tables_by_name: dict[KeyPath, Table] = {}
        self._required_lists: set[KeyPath] = set()

    def get(self, entry: KeyEntry | ItemEntry) -> Any:
        value = self._value_at(entry.key)
        if isinstance(entry, KeyEntry):
            return structured.encodable(value, self.path)
        if entry.key not in self._items_by_hash:
            items = structured.encodable(value if isinstance(value, list) else [value], self.path)
            self._items_by_hash[entry.key] = {digest_value(item): item for item in items}
        return self._items_by_hash[entry.key].get(entry.hash)

    def put(self, target: Key | Item) -> None:
        self._mark_changed()
        if isinstance(target, Item):
            self._container(target.key, list).append(target.value)
            if target.key in self._items_by_hash:
                self._items_by_hash[target.key][digest_value(target.value)] = target.value
        elif list_key := named_lists.list_key(target.key[:-1]):
            self._put_named_table(list_key, target.key[-1], target.value)
        else:
            _set_key(self._container(target.key[:-1], dict), target)

    def drop(self, entry: KeyEntry | ItemEntry) -> None:
        self._mark_changed()
        name = entry.key[-1]
        if list_key := named_lists.list_key(entry.key[:-1]):
            self._drop_named_table(list_key, name)
            return
        parent = lookup(self._table, entry.key[:-1])
        if isinstance(entry, ItemEntry) and isinstance(parent[name], list):
            parent[name].remove(self.get(entry))
        else:
            del parent[name]
        self._items_by_hash.get(entry.key, {}).pop(entry.hash, None)

    def add_required_lists(self, item: Item) -> None:
        """Creates the lists that the host needs next to the item's own, and keeps them even when empty."""
        for name in item.required_lists:
            key = (*item.key[:-1], name)
            self._required_lists.add(key)
            if lookup(self._table, key) is None:
                self._mark_changed()
            if not lookup(self._table, key):
                self._container(key, list)

    def _value_at(self, key: KeyPath) -> Any:
        if list_key := named_lists.list_key(key[:-1]):
            return self._named_tables(list_key).get(key[-1])
        if not key or named_lists.list_key(key):
            return None  # A whole file, or a whole list of named tables, is never one key of ours.
        return lookup(self._table, key)

    def _named_tables(self, list_key: KeyPath) -> Table:
        if list_key not in self._tables_by_name:
            self._tables_by_name[list_key] = named_lists.as_table(lookup(self._table, list_key))
        return self._tables_by_name[list_key]

    def _put_named_table(self, list_key: KeyPath, name: str, value: Any) -> None:
        """Puts it at the end, because a change in the middle of a list rewrites the user's items after it."""
        self._drop_named_table(list_key, name)
        self._container(list_key, list).extend(named_lists.as_list({name: value}))
        self._named_tables(list_key)[name] = value

    def _drop_named_table(self, list_key: KeyPath, name: str) -> None:
        if self._named_tables(list_key).pop(name, None) is not None:
            named_lists.remove(lookup(self._table, list_key), name)

    def _container(self, key: KeyPath, container_type: type) -> Any:
        """Returns the list or table at `key`. If it is missing, creates it and records that we did."""
        if not key:
            return self._table
        parent: Table = self._container(key[:-1], dict)
        name = key[-1]
        value = parent.get(name)
        if value is None:
            self.containers[key] = CreatedContainer(self.path, key, replaced="null" if name in parent else "")
            parent[name] = container_type()
        elif value == container_type():
            # Another clone takes a container that holds only our parts for ours, unless it is told.
            self.containers.setdefault(key, CreatedContainer(self.path, key, replaced="empty"))
        elif container_type is list and isinstance(value, str):
            self.containers[key] = CreatedContainer(self.path, key, replaced="scalar")
            parent[name] = [value]
        elif not isinstance(value, container_type):
            expected = "a list" if container_type is list else "a table of keys"
            raise UserError(f"{self.path}: `{'.'.join(key)}` must be {expected}. Nothing was changed.")
        return parent[name]

    def _changed_data(self) -> bytes:
        removable = [key for key in self.containers if key and key not in self._required_lists]
        for key in sorted(removable, key=len, reverse=True):  # Inner containers go first.
            self._remove_if_unused(self.containers[key])
        return structured.write(self._data, self.path, self._table)

    def _remove_if_unused(self, container: CreatedContainer) -> None:
        """Puts back what the key had before we created the container."""
        parent, name = lookup(self._table, container.key[:-1]), container.key[-1]
        value = parent.get(name) if isinstance(parent, dict) else None
        if container.replaced == "scalar" and isinstance(value, list) and len(value) == 1:
            parent[name] = value[0]
        elif value in ({}, []) and container.replaced:
            parent[name] = value if container.replaced == "empty" else None
        elif value in ({}, []):
            del parent[name]
        elif value is not None:
            return
        del self.containers[container.key]


def _set_key(table: Table, target: Key) -> None:
    """An existing key keeps its position. A new one goes last, but before any key in `goes_before`."""
    name = target.key[-1]
    is_new = name not in table
    table[name] = target.value
    if not is_new or not target.goes_before:
        return
    old_names = list(table)[:-1]
    for position, other in enumerate(old_names):
        if other in target.goes_before:
            for later in old_names[position:]:
                table[later] = table.pop(later)
            return
