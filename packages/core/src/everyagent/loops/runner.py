"""Driving a loop. Each step is saved before the next begins, so that any runner can go on from there."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from everyagent.gate.scope import Scope
from everyagent.loops import commits, completion, headless, processes, prompt, sandbox, scheduling, worktree
from everyagent.loops.model import Loop, Receipt, State
from everyagent.loops.store import Busy, Store
from everyagent.sessions.redaction import excerpt
from everyagent.support import programs
from everyagent.support.errors import UserError
from everyagent.support.finding import Finding

STOP_SECONDS = 30


class Runner:
    """Its caller holds the store's lock. `tell` hears of each step."""

    def __init__(self, store: Store, loop: Loop, tell: Callable[[Loop], None]) -> None:
        self.store, self.loop, self.tell = store, loop, tell
        self.deadline = time.monotonic() + loop.limits.time

    def drive(self) -> Loop:
        """Works to an end. A `KeyboardInterrupt` stops it."""
        state: State = "stopped"
        try:
            with suppress(KeyboardInterrupt):
                self._note(state="running", pid=os.getpid(), is_under_way=False)
                self._prepare()
                state = self._rounds()
        finally:
            self.wind_up(state)
        return self.loop

    def wind_up(self, state: State) -> None:
        processes.end_all(self.loop)
        if self.loop.git_dir and os.path.isdir(self.loop.place.worktree):
            worktree.reclaim(self.loop)
            if self._is_in_mid_round():
                self._commit()
            self.loop = worktree.remove_if_unused(replace(self.loop, state=state))
        self._note(state=state)

    @cached_property
    def _gate(self) -> Scope:
        return completion.policy(self.loop)

    def _prepare(self) -> None:
        processes.end_all(self.loop)  # A runner that was killed leaves its host at work.
        self.loop = self.store.save(worktree.provide(self.loop))
        sandbox.require(self.loop)
        self._note(is_under_way=True)
        if not self.loop.is_prepared:
            self._set_up()
        self._check(self._commit())

    def _set_up(self) -> None:
        loop, log = self.loop, self.store.path("setup.log")
        # It needs the package caches. So it is confined only in a wrapper, or once an agent has worked.
        is_confined = loop.sandbox == "wrapper" or loop.head != loop.place.base
        argv = [*(sandbox.prefix(loop) if is_confined else ()), programs.shell(), "-c", loop.setup]
        try:
            if loop.setup and processes.run(loop, argv, log, loop.limits.round_time) != 0:
                output = excerpt(processes.tail(log), completion.OUTPUT_BYTES, head=0.2)
                raise UserError(f"The setup command `{loop.setup}` failed.\n{output}")
        finally:
            self.loop = worktree.with_litter(loop)
        self._note(is_prepared=True)

    def _rounds(self) -> State:
        earlier = len(self.loop.rounds)
        while not (state := scheduling.ending(self.loop, self.loop.rounds[earlier:], self._seconds_left())):
            self._round()
        return state

    def _round(self) -> None:
        loop = self.loop
        text = prompt.compose(loop)
        receipt = Receipt(len(loop.rounds) + 1, scheduling.next_host(loop.hosts, loop.rounds), time.time())
        self._note(rounds=(*loop.rounds, receipt))
        log, seconds = self.store.path(f"round-{receipt.number}.log"), self._seconds_left()
        receipt = headless.work(loop, receipt, text, log, min(loop.limits.round_time, seconds))
        self.loop = replace(self.loop, rounds=(*loop.rounds, receipt))
        self._check(self._commit())
        self._note_round(replace(self.loop.rounds[-1], check=self.loop.check))

    def _commit(self) -> list[Finding]:
        """Also closes the receipt of an open round."""
        before = self.loop.tree
        self.loop, made, held = commits.save(self.loop, self._gate)
        if self._is_in_mid_round():
            last = self.loop.rounds[-1]
            outcome = "interrupted" if last.outcome == "running" else last.outcome
            changed = self.loop.tree != before
            self._note_round(replace(last, outcome=outcome, ended=time.time(), changed=changed, commits=made))
        return held

    def _check(self, held: list[Finding]) -> None:
        log = self.store.path("check.log")
        try:
            check = completion.check(self.loop, self._gate, held, log, self.loop.limits.round_time)
        finally:
            self.loop = worktree.with_litter(self.loop)
        self.loop = replace(self.loop, check=check)

    def _is_in_mid_round(self) -> bool:
        return bool(self.loop.rounds) and self.loop.rounds[-1].ended is None

    def _seconds_left(self) -> float:
        return self.deadline - time.monotonic()

    def _note_round(self, receipt: Receipt) -> None:
        self._note(rounds=(*self.loop.rounds[:-1], receipt))

    def _note(self, **changes: Any) -> None:
        self.loop = self.store.save(replace(self.loop, **changes))
        self.tell(self.loop)


def stop(store: Store) -> Loop:
    """Ends the runner; or, if it was killed, what it left at work."""
    processes.ask_to_stop(store.load().pid, store.lock)
    try:
        with store.driving(wait=STOP_SECONDS):
            runner = Runner(store, store.load(), lambda _: None)
            if runner.loop.state == "running":
                runner.wind_up("stopped")
            return runner.loop
    except Busy:
        raise UserError(
            f"The runner (process {store.load().pid}) did not stop. End it, then try again."
        ) from None
