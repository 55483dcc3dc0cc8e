"""One folder of another store, as if it were the root."""

from everyagent.sync.tree.stores import Kind, Store


class Subfolder(Store):
    def __init__(self, store: Store, folder: str) -> None:
        self.root = store.root
        self._store = store
        self._prefix = f"{folder}/" if folder else ""

    def kind(self, path: str) -> Kind:
        return self._store.kind(self._prefix + path)

    def data(self, path: str) -> bytes:
        return self._store.data(self._prefix + path)

    def walk(self, folder: str) -> list[str]:
        return []  # A submodule's files are not this store's.

    def link_target(self, path: str) -> str:
        target = self._store.link_target(self._prefix + path)
        return target.removeprefix(self._prefix) if target.startswith(self._prefix) else ".."

    def listing(self) -> list[str]:
        paths = self._store.listing()
        return [path.removeprefix(self._prefix) for path in paths if path.startswith(self._prefix)]

    def ignored(self, paths: list[str]) -> set[str]:
        return set()  # `listing` has left them out.
