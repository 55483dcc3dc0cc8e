"""Choosing among the versions that hosts have of one skill, rule, command, subagent or server."""

import re
from collections.abc import Callable, Iterator

from everyagent.config.schema import Feature
from everyagent.support.record import Record
from everyagent.sync.adoption import other_tools
from everyagent.sync.adoption.results import Adoption, Unshared

# Installers write one text for each host, and change only the name of the host's folder in it.
_HOST_FOLDER = re.compile(r"(?<![\w.])\.[a-z]+/(?=(skill|command|agent|rule|prompt)s?/)")


class Version[T](Record, frozen=True):
    content: T
    path: str
    host_id: str = ""  # whose dialect it is in; empty for a source of ours
    readers: tuple[str, ...] = ()

    @property
    def is_source(self) -> bool:
        return not self.host_id


class Decision[T](Record, frozen=True):
    winner: Version[T] | None  # None while there is a conflict
    matching: list[Version[T]]  # the hosts' versions that follow the winner from now on
    replaced: list[Version[T]]  # those that the user decided against
    kept: list[Version[T]]  # those that stay as they are, for their own hosts


def decide[T](
    adoption: Adoption,
    name: str,
    versions: list[Version[T]],
    same: Callable[[Version[T], Version[T]], bool],
) -> Decision[T]:
    """An existing source comes first in `versions`. `same` is given a possible winner, then another."""
    originals = [version for version in versions if not version.is_source]
    if versions[0].host_id in other_tools.IDS:  # The hosts' versions are that tool's output.
        return Decision(versions[0], originals, [], [])
    # Only the selected hosts have a say, unless none of them has a version.
    selected = {*adoption.config.hosts}
    in_use = [version for version in versions if version.is_source or selected & {*version.readers}]
    deciding = in_use or versions
    winner = deciding[0]
    if not all(version is winner or same(winner, version) for version in deciding):
        if not (preferred := _preferred(adoption, name, deciding)):
            return Decision(None, [], [], originals)
        winner = preferred
    matching = [version for version in originals if version is winner or same(winner, version)]
    others = [version for version in versions if version is not winner and version not in matching]
    replaced = [version for version in others if version in in_use]
    return Decision(winner, matching, replaced, [version for version in others if version not in in_use])


def _preferred[T](adoption: Adoption, name: str, versions: list[Version[T]]) -> Version[T] | None:
    for version in versions:
        if (name, version.path) in adoption.choices.picked:
            return version
    for host_id in adoption.choices.prefer:
        own = [version for version in versions if version.host_id == host_id]
        # A selected host with no version of its own gets the source.
        sources = [version for version in versions if version.is_source and host_id in adoption.config.hosts]
        read = [version for version in versions if host_id in version.readers]
        if candidates := own or read or sources:
            return candidates[0]
    return None


def report[T](
    feature: Feature, name: str, versions: list[Version[T]], decision: Decision[T]
) -> Iterator[Unshared]:
    """Describes each of the hosts' versions as it is before `init` has adopted it."""
    everywhere = " and ".join(version.path for version in versions)
    for version in decision.kept:
        if decision.winner:
            reason = "it differs from the shared version, and no selected host reads it"
            yield Unshared(feature, name, version.path, version.readers, "unselected-version", reason)
        else:
            reason = f"conflict: it differs between {everywhere}; each host keeps its own"
            yield Unshared(feature, name, version.path, version.readers, "conflict", reason)
    if decision.winner and not decision.winner.is_source:
        readers = tuple(reader for version in decision.matching for reader in version.readers)
        yield Unshared(feature, name, decision.winner.path, readers)


def comparable(text: str) -> list[str]:
    """A text without what does not change its meaning: white space, and which host's folder it names."""
    return _HOST_FOLDER.sub("", text).split()
