"""Running a loop. Each step is saved before the next one starts, so that a later runner can resume it."""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any

from msgspec.structs import replace

from everyagent.gate.scope import Scope
from everyagent.loops import (
    commits,
    completion,
    host_run,
    left_out,
    processes,
    prompt,
    relocation,
    sandbox,
    scheduling,
    worktree,
)
from everyagent.loops.model import Loop, Round, State
from everyagent.loops.store import AlreadyRunning, LoopStore
from everyagent.review import reviewers
from everyagent.review.findings import Review, Reviewer
from everyagent.review.subject import Subject
from everyagent.sessions.redaction import excerpt
from everyagent.support import programs
from everyagent.support.errors import UserError
from everyagent.support.finding import Finding

STOP_SECONDS = 30
_NAP_SECONDS = 5  # A long sleep would not count the time that the machine is suspended.


class Runner:
    """The caller must hold `store.runner_lock()`. `on_progress` is called after each saved step."""

    def __init__(
        self, store: LoopStore, loop: Loop, on_progress: Callable[[Loop], None] | None = None
    ) -> None:
        self.store = store
        self.loop = loop
        self._on_progress = on_progress
        self._deadline = time.monotonic() + loop.limits.time

    def run(self) -> Loop:
        """Runs rounds until the loop ends, or until a `KeyboardInterrupt` stops it."""
        state: State = "stopped"
        try:
            with suppress(KeyboardInterrupt):
                self._save(state="running", pid=os.getpid(), has_started=False, waiting_until=None)
                self._prepare()
                state = self._run_rounds()
        finally:
            self.finish(state)
        return self.loop

    def finish(self, state: State) -> None:
        """Ends the loop's processes, commits an interrupted round's work, and saves the final state."""
        processes.end_all(self.loop)
        if self.loop.git_dir and os.path.isdir(self.loop.place.worktree):
            worktree.restore_git_files(self.loop)
            if self._has_open_round():
                self._commit()
            self.loop = worktree.remove_if_unused(replace(self.loop, state=state))
        self._save(state=state, waiting_until=None if state == "stopped" else self.loop.waiting_until)

    @cached_property
    def _gate(self) -> Scope:
        return completion.gate_scope(self.loop)

    def _prepare(self) -> None:
        processes.end_all(self.loop)  # A runner that was killed leaves its host running.
        self.loop = worktree.ensure_exists(self.loop)
        self.store.save(self.loop)
        sandbox.require_working(self.loop)
        self._save(has_started=True)
        if not self.loop.setup_has_run:
            self._run_setup_command()
        self._commit_and_check()

    def _run_setup_command(self) -> None:
        loop, log = self.loop, self.store.path("setup.log")
        argv = [programs.shell(), "-c", loop.setup]
        # It needs the user's package caches, so it runs outside the sandbox until an agent has changed files.
        if loop.sandbox == "wrapper" or loop.head != loop.place.base:
            argv = sandbox.prefix(loop) + argv
        try:
            if loop.setup and processes.run(loop, argv, log, loop.limits.round_time) != 0:
                output = excerpt(processes.log_tail(log), completion.MAX_OUTPUT_BYTES, head=0.2)
                raise UserError(f"The setup command `{loop.setup}` failed.\n{output}")
        finally:
            self.loop = left_out.record_leftovers(loop)
        self._save(setup_has_run=True)

    def _run_rounds(self) -> State:
        # The limits count only the rounds and reviews of this run.
        first_round, first_review = len(self.loop.rounds), len(self.loop.reviews)
        while True:
            if self.loop.check and not self.loop.check.problems and (state := self._verdict(first_review)):
                return state
            rounds = self.loop.rounds[first_round:]
            if state := scheduling.reason_to_give_up(self.loop, rounds, self._seconds_left()):
                return state
            host, start = scheduling.next_turn(self.loop, rounds, time.time())
            if not self._wait_until(start):
                return "no host"
            self._run_round(host)

    def _verdict(self, first_review: int) -> State | None:
        """Decides on a branch that passes its checks. Returns None if the worker is to fix findings."""
        if not self.loop.reviewers or not worktree.has_changes(self.loop):
            return "done"
        review = self.loop.current_review
        if not review or not (review.passed or review.serious):
            review = self._review_patiently()
        if not review.serious:
            return "done" if review.passed else "not reviewed"
        rejections = [one for one in self.loop.reviews[first_review:] if one.serious]
        return "rejected" if len(rejections) > self.loop.limits.review_rounds else None

    def _review_patiently(self) -> Review:
        """Asks again if reviewers were at their usage limit and the others found nothing serious."""
        attempts = 0
        while True:
            review = self._review()
            attempts += 1
            if review.passed or review.serious or not all(one.at_limit for one in review.not_checked):
                return review
            now = time.time()
            start = max(scheduling.retry_time(one.resets_at, now, attempts) for one in review.not_checked)
            if not self._wait_until(start):
                return review

    def _review(self) -> Review:
        loop, place = self.loop, self.loop.place
        subject = Subject(
            place.root, completion.first_config(loop), loop.goal, place.base, loop.head, loop.tree
        )
        job = reviewers.Job(loop.reviewers, loop.host_args, loop.limits.round_time, loop.marker)
        try:
            review = reviewers.review(subject, job)
        except UserError as error:  # Such as a diff that is too large.
            refused = tuple(Reviewer(host, checked=False, error=str(error)) for host in loop.reviewers)
            review = Review(place.base, loop.head, refused, (), ())
        self._save(reviews=(*loop.reviews, review))
        return review

    def _wait_until(self, moment: float) -> bool:
        """Returns False at once if the loop's time ends before that."""
        if moment <= time.time():
            return True
        if moment - time.time() >= self._seconds_left():
            self.loop = replace(self.loop, waiting_until=moment)
            return False
        self._save(waiting_until=moment)
        while (seconds := moment - time.time()) > 0:
            time.sleep(min(seconds, _NAP_SECONDS))
        self._save(waiting_until=None)
        return True

    def _run_round(self, host: str) -> None:
        loop = self.loop
        text = prompt.compose(loop)
        current = Round(len(loop.rounds) + 1, host, time.time())
        self._save(rounds=(*loop.rounds, current))
        log = self.store.path(f"round-{current.number}.log")
        seconds = min(loop.limits.round_time, self._seconds_left())
        current = host_run.run_round(loop, current, text, log, seconds)
        self.loop = replace(self.loop, rounds=(*loop.rounds, current))
        self._commit_and_check()
        self._update_last_round(check=self.loop.check)

    def _commit(self) -> list[Finding]:
        """Commits the work and closes the open round. Returns the findings that prevented the commit."""
        tree_before = self.loop.tree
        result = commits.commit_work(self.loop, self._gate)
        self.loop = result.loop
        if self._has_open_round():
            self.loop = replace(self.loop, left_out=left_out.after_round(self.loop))
            outcome = self.loop.rounds[-1].outcome
            self._update_last_round(
                outcome="interrupted" if outcome == "running" else outcome,
                ended=time.time(),
                changed=self.loop.tree != tree_before,
                commits=result.commits,
            )
        return result.blocked_by

    def _commit_and_check(self) -> None:
        blocked_by = self._commit()
        log = self.store.path("check.log")
        try:
            check = completion.check(self.loop, self._gate, blocked_by, log, self.loop.limits.round_time)
        finally:
            self.loop = left_out.record_leftovers(self.loop)
        self.loop = replace(self.loop, check=check)

    def _has_open_round(self) -> bool:
        return bool(self.loop.rounds) and self.loop.rounds[-1].ended is None

    def _seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def _update_last_round(self, **changes: Any) -> None:
        *earlier, last = self.loop.rounds
        self._save(rounds=(*earlier, replace(last, **changes)))

    def _save(self, **changes: Any) -> None:
        loop = replace(self.loop, **changes)
        self.store.save(loop)
        self.loop = loop
        if self._on_progress:
            self._on_progress(loop)


def stop(root: str, store: LoopStore) -> Loop:
    """Stops the loop's runner. If the runner was killed, this cleans up in its place."""
    processes.ask_to_stop(store.load().pid, store.lock_file)
    try:
        with store.runner_lock(wait=STOP_SECONDS):
            loop = store.load()
            if loop.state != "running":
                return loop
            runner = Runner(store, relocation.into(root, loop))
            runner.finish("stopped")
            return runner.loop
    except AlreadyRunning:
        pid = store.load().pid
        raise UserError(f"The runner (process {pid}) did not stop. End it, then try again.") from None
