"""Running the reviewers side by side, each in its read-only mode on a throwaway worktree."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from tempfile import TemporaryDirectory
from threading import Event

from everyagent import project
from everyagent.headless import host_errors, launch, throwaway
from everyagent.hosts import catalog
from everyagent.hosts.placeholders import fill
from everyagent.hosts.schema.loop import ReadOnly
from everyagent.hosts.schema.run import Run
from everyagent.review import findings, prompt
from everyagent.review.findings import Finding, Review, Reviewer
from everyagent.review.subject import Subject
from everyagent.sessions.redaction import excerpt
from everyagent.support import files, git, globs, process
from everyagent.support.errors import UserError
from everyagent.support.record import Record


class Job(Record, frozen=True):
    hosts: tuple[str, ...]
    host_args: Mapping[str, Sequence[str]]
    seconds: float
    marker: str  # the value of `launch.MARKER_VARIABLE`


def require_usable(hosts: Sequence[str]) -> None:
    for name in hosts:
        launch.require_installed(catalog.find(name).name, _descriptor(name)[0])


def review(subject: Subject, job: Job) -> Review:
    is_denied = prompt.denied_matcher(subject, job.hosts)
    request = prompt.compose(subject, is_denied)
    cancelled = Event()
    with ExitStack() as stack:
        folders = [_make_copy(stack, subject, host, request, is_denied) for host in job.hosts]
        pool = stack.enter_context(ThreadPoolExecutor(len(job.hosts)))
        stack.callback(cancelled.set)  # After Ctrl-C, the hosts end before their worktrees go.
        futures = [
            pool.submit(_ask, host, folder, request.prompt, job, cancelled)
            for host, folder in zip(job.hosts, folders, strict=True)
        ]
        answers = [future.result() for future in futures]
    merged = findings.merge([finding for _, found in answers for finding in found])
    return Review(subject.base, subject.head, tuple(one for one, _ in answers), merged, request.left_out)


def _descriptor(name: str) -> tuple[Run, ReadOnly]:
    host = catalog.find(name)
    if host.run and host.loop and host.loop.read_only:
        return host.run, host.loop.read_only
    able = ", ".join(other.id for other in catalog.every() if other.loop and other.loop.read_only)
    raise UserError(f"We know no read-only mode of {host.name}, so it cannot review. These can: {able}.")


def _make_copy(
    stack: ExitStack, subject: Subject, host: str, request: prompt.Request, is_denied: Callable[[str], bool]
) -> str:
    """Returns the project's folder in a worktree that lasts as long as `stack`."""
    scratch = stack.enter_context(TemporaryDirectory(prefix="everyagent-", ignore_cleanup_errors=True))
    top = os.path.join(os.path.realpath(scratch), f"review-{host}")
    stack.enter_context(throwaway.worktree(subject.root, subject.head, top))
    git.run(top, *throwaway.NO_HOOKS, "read-tree", subject.tree)
    _, read_only = _descriptor(host)
    is_settings = globs.matcher(read_only.hides)
    prefix = project.from_top(subject.root, "")
    listed = b"".join(
        os.fsencode(path) + b"\0"
        for path in git.split(git.run(top, *throwaway.NO_HOOKS, "ls-files", "-z"))
        if not (is_settings(path.lower()) or is_denied(path.removeprefix(prefix)))
    )
    git.run(top, *throwaway.NO_HOOKS, "checkout-index", "-z", "--stdin", stdin=listed)
    folder = os.path.normpath(os.path.join(top, prefix))
    os.makedirs(folder, exist_ok=True)
    for name, text in (request.files | read_only.files).items():
        files.delete(os.path.join(folder, name))  # The branch could have a link of that name.
        files.write_atomically(os.path.join(folder, name), text.encode())
    return folder


def _ask(host: str, folder: str, text: str, job: Job, cancelled: Event) -> tuple[Reviewer, list[Finding]]:
    run, read_only = _descriptor(host)
    argv = [
        run.program,
        *launch.subcommand(run),
        *job.host_args.get(host, ()),
        *read_only.args,
        *fill(run.prompt, {"prompt": text}),
    ]
    try:
        result = process.run(
            argv,
            cwd=folder,
            env=launch.environment(folder, []) | read_only.env | {launch.MARKER_VARIABLE: job.marker},
            timeout=job.seconds,
            is_cancelled=cancelled.is_set,
            cleanup=process.kill_group,
        )
    except process.CannotStart as error:
        return Reviewer(host, checked=False, error=str(error)), []
    if result.status == 0:
        found = findings.read_reply(result.stdout.decode(errors="replace"), host, folder)
        if found is not None:
            return Reviewer(host, checked=True), found
    return _not_checked(host, result, text), []


def _not_checked(host: str, result: process.Result, request: str) -> Reviewer:
    if result.status is None:
        return Reviewer(host, checked=False, error="It ran out of time.")
    # A host may print the request too, and a diff that mentions a limit is not one.
    output = (result.stderr + b"\n" + result.stdout).decode(errors="replace").rpartition(request)[2]
    last_lines = " ".join(output.strip().splitlines()[-4:])[-4000:]
    has_replied = result.status == 0 and result.stdout.strip()
    summary = "Its reply has no readable list of findings." if has_replied else f"It exited {result.status}."
    error = f"{summary} {excerpt(last_lines, 400)}".strip()
    if has_replied or host_errors.kind_of(last_lines) != "usage limit":
        return Reviewer(host, checked=False, error=error)
    resets_at = host_errors.reset_time(last_lines, time.time())
    return Reviewer(host, checked=False, error=error, at_limit=True, resets_at=resets_at)
