"""Whether packs and extended setups are behind their sources. A repository is asked only for its refs."""

from collections.abc import Callable, Iterator
from functools import cache, partial

from msgspec.structs import replace

from everyagent.packs import contents, extends_sources, remote_refs, shared_setup, store, vendored
from everyagent.packs.sources import Origin
from everyagent.packs.standing import Standing
from everyagent.packs.store import Pack
from everyagent.support.errors import UserError
from everyagent.sync.inherited import pins
from everyagent.sync.inherited.pins import Pin
from everyagent.sync.tree.staging import Tree

# Many packs, or many repositories of a fleet, may share one source.
_refs_of = cache(remote_refs.list_refs)


def of_packs(packs: dict[str, Pack], *, in_project: bool) -> Iterator[Standing]:
    content_hash = vendored.content_hash if in_project else store.content_hash
    for name, pack in packs.items():
        origin = pack.origin
        unknown = Standing(name, "pack", origin.source, origin.ref, pack.commit or pack.hash, "not checked")
        yield _compared(unknown, origin, lambda origin: content_hash(contents.read(origin)))


def of_extended(tree: Tree) -> Iterator[Standing]:
    for pin in pins.read(tree).setups:
        yield of_pin(pin, tree)


def of_pin(pin: Pin, tree: Tree) -> Standing:
    origin = extends_sources.origin_of(pin.source, tree.root)
    unknown = Standing(pin.name, "extends", origin.source, origin.ref, pin.commit or pin.hash, "not checked")
    return _compared(unknown, origin, partial(_setup_hash, pin.name, tree))


def _setup_hash(name: str, tree: Tree, origin: Origin) -> str:
    return shared_setup.fetch(origin, name, tree).hash


def _compared(unknown: Standing, origin: Origin, content_hash: Callable[[Origin], str]) -> Standing:
    try:
        if not origin.source:
            raise UserError("It came from a path on another machine.")
        latest, tag = _latest_commit(origin, unknown.pinned) if origin.is_git else (content_hash(origin), "")
    except (UserError, OSError) as error:
        return replace(unknown, reason=" ".join(str(error).split()))
    is_current = latest == unknown.pinned and not tag
    return replace(unknown, state="current" if is_current else "behind", latest=latest, newer_tag=tag)


def _latest_commit(origin: Origin, pinned: str) -> tuple[str, str]:
    """Also returns the newer tag that the commit is of, if the ref is a version's tag."""
    if origin.ref.lower() == pinned:
        return pinned, ""  # A commit never moves.
    refs = _refs_of(origin.source)
    tag = remote_refs.newer_tag(refs, origin.ref)
    if not (commit := remote_refs.commit_of(refs, tag or origin.ref)):
        raise UserError(f"{origin.source} has no ref {origin.ref or 'HEAD'!r} any longer.")
    return commit, tag
