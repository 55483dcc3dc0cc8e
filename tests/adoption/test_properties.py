"""Two invariants over generated setups: nobody loses, and `init` reaches a fixed point."""

import os
import random
import re
from collections import Counter

import pytest

from tests.adoption import adopt, assert_a_clone_is_in_sync, assert_removal_restores, write
from tests.adoption.setups import READERS, generate

pytestmark = pytest.mark.slow

SEEDS = range(int(os.environ.get("ADOPTION_SEEDS", "12")))


def marks_by_reader(repo):
    """What each reader gets, from a table of where it looks that does not come from the descriptors."""
    found = {}
    for reader, groups in READERS.items():
        texts = {}
        for group in groups:
            files = next(filter(None, (sorted(repo.root.glob(pattern)) for pattern in group.split())), [])
            # Files with the same bytes count as one for Copilot; a link and its target do for all.
            texts |= {
                file.read_bytes() if reader == "copilot" else file.resolve(): file.read_text()
                for file in files
            }
        kept = [text for text in texts.values() if not (reader == "copilot" and "excludeAgent" in text)]
        found[reader] = Counter(re.findall(r"MARK-\d+", "".join(kept)))
    return found


@pytest.mark.parametrize("seed", SEEDS)
def test_nobody_loses_and_init_reaches_a_fixed_point(repo, seed):
    files, ignored, hosts = generate(random.Random(seed))
    write(repo, files)
    repo.commit()
    before = marks_by_reader(repo)
    repo.write(".gitignore", ignored)
    repo.git("add", "-f", ".gitignore")
    report = adopt(repo, {}, hosts=",".join(hosts))
    after = marks_by_reader(repo)
    for reader, had in before.items():
        assert {mark: after[reader][mark] for mark in had} == had, (reader, files, hosts)
    deleted = repo.before.keys() - repo.snapshot().keys()
    assert deleted == {change["path"] for change in report["changes"] if change["action"] == "deleted"}
    assert repo.report("init")["changes"] == []
    clone = assert_a_clone_is_in_sync(repo)
    clone.run("sync")
    assert clone.git("status", "--porcelain") == ""
    assert_removal_restores(repo)
