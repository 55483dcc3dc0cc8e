"""Saving loops in git's folder, where every worktree of the clone finds them."""

import os
from contextlib import AbstractContextManager
from shutil import rmtree

import msgspec
from msgspec.structs import replace

from everyagent import project
from everyagent.loops.model import VERSION, Loop
from everyagent.support import files, mutex, versioned
from everyagent.support.errors import UserError, did_you_mean
from everyagent.support.files import write_atomically
from everyagent.support.state import Store

_MIGRATIONS = {1: dict}  # Version 2 only added fields, which have defaults.


class AlreadyRunning(UserError):
    """Another runner holds the loop's lock."""


class LoopStore(Store):
    """The folder of one loop, with its state, its lock and its logs."""

    def __init__(self, root: str, name: str) -> None:
        super().__init__(project.clone_store(root).path("loops", name))
        self.name = name
        self.file = self.path("loop.json")
        self.lock_file = self.path("lock")

    def load(self) -> Loop:
        try:
            data = msgspec.json.decode(files.read(self.file), type=dict[str, object])
            return msgspec.convert(versioned.upgrade(data, self.file, VERSION, _MIGRATIONS), Loop)
        except msgspec.DecodeError as error:
            remedy = "Delete its folder; the branch stays."
            raise UserError(f"{self.file} is damaged ({error}). {remedy}") from None

    def load_current(self) -> Loop:
        """Like `load`, but a loop that is stored as running and has no runner gets the state "killed"."""
        loop = self.load()
        if loop.state != "running":
            return loop
        try:
            with self.runner_lock(wait=0):
                loop = self.load()
        except AlreadyRunning, OSError:  # In a sandbox, the lock file may be read-only.
            return loop
        return replace(loop, state="killed") if loop.state == "running" else loop

    def save(self, loop: Loop) -> None:
        write_atomically(self.file, msgspec.json.encode(loop), mode=0o600)
        with open(self.file, "r+b") as file:
            os.fsync(file.fileno())  # It must survive a power cut.

    def delete_if_never_started(self, loop: Loop) -> None:
        """Frees the name of a loop that failed to start and left no worktree."""
        stored = self.load() if os.path.exists(self.file) else loop
        if stored.marker == loop.marker and not (stored.git_dir or stored.rounds):
            rmtree(self.folder, ignore_errors=True)

    def runner_lock(self, wait: float = 1) -> AbstractContextManager[None]:
        """A runner holds this lock while it lives. It waits, since `load_current` takes it for a moment."""
        busy = AlreadyRunning(f"The loop {self.name} is running. `everyagent loop stop` ends it.")
        return mutex.held(self.lock_file, wait, busy)


def every(root: str) -> list[LoopStore]:
    """Returns the clone's loops, the most recently changed one last."""
    folder = project.clone_store(root).path("loops")
    if not os.path.isdir(folder):
        return []
    stores = [LoopStore(root, name) for name in os.listdir(folder)]
    stores = [store for store in stores if os.path.isfile(store.file)]
    return sorted(stores, key=lambda store: os.path.getmtime(store.file))


def find(root: str, name: str | None) -> LoopStore:
    """Returns the loop with this name; without a name, the latest."""
    stores = {store.name: store for store in every(root)}
    if not stores:
        raise UserError("This repository has no loop. `everyagent loop start` starts one.")
    if name and name not in stores:
        raise UserError(f"There is no loop {name!r}. {did_you_mean(name, list(stores))}")
    return stores[name or list(stores)[-1]]
