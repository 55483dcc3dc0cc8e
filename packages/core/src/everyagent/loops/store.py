"""Loops on disk, in git's folder, where every worktree of the clone finds them."""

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


class Busy(UserError):
    """Another runner drives the loop."""


class Store:
    """The folder of one loop."""

    def __init__(self, root: str, name: str) -> None:
        self.name, self.folder = name, project.clone_store(root).path("loops", name)
        self.file, self.lock = self.path("loop.json"), self.path("lock")

    def path(self, name: str) -> str:
        return os.path.join(self.folder, name)

    def load(self) -> Loop:
        try:
            data = msgspec.json.decode(files.read(self.file), type=dict[str, object])
            return msgspec.convert(versioned.upgrade(data, self.file, VERSION), Loop)
        except msgspec.DecodeError as error:
            raise UserError(
                f"{self.file} is damaged ({error}). Delete its folder; the branch stays."
            ) from None

    def save(self, loop: Loop) -> Loop:
        write_atomically(self.file, msgspec.json.encode(loop), mode=0o600)
        with open(self.file, "r+b") as file:
            os.fsync(file.fileno())  # It must outlast a power cut.
        return loop

    def forget_unless_begun(self, loop: Loop) -> None:
        """A start that failed, and left no worktree, does not use up its name."""
        kept = self.load() if os.path.exists(self.file) else loop
        if kept.mark == loop.mark and not (kept.git_dir or kept.rounds):
            rmtree(self.folder, ignore_errors=True)

    def look(self) -> Loop:
        """The loop as it stands: one that was running and has no runner was killed."""
        loop = self.load()
        if loop.state != "running":
            return loop
        try:
            with self.driving(wait=0):
                loop = self.load()
        except (Busy, OSError):  # A sandbox may keep the lock read-only.
            return loop
        return replace(loop, state="killed") if loop.state == "running" else loop

    def driving(self, wait: float = 1) -> AbstractContextManager[None]:
        """`look` takes this lock for a moment, hence the wait."""
        return mutex.held(
            self.lock, wait, Busy(f"The loop {self.name} is running. `everyagent loop stop` ends it.")
        )


def every(root: str) -> list[Store]:
    """The one that changed last comes last."""
    folder = project.clone_store(root).path("loops")
    stores = [Store(root, name) for name in (os.listdir(folder) if os.path.isdir(folder) else ())]
    return sorted((one for one in stores if os.path.isfile(one.file)), key=lambda s: os.path.getmtime(s.file))


def find(root: str, name: str | None) -> Store:
    """By its name; without one, the latest."""
    stores = {store.name: store for store in every(root)}
    if not stores:
        raise UserError("This repository has no loop. `everyagent loop start` begins one.")
    if name and name not in stores:
        raise UserError(f"There is no loop {name!r}. {did_you_mean(name, list(stores))}")
    return stores[name or list(stores)[-1]]
