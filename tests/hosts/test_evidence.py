"""The support table claims only what a test or a source backs."""

import importlib
import re
import sys
from pathlib import Path

import pytest

from everyagent.hosts import catalog, support_table
from everyagent.hosts.schema import places
from everyagent.hosts.schema.hooks import Events
from everyagent.hosts.schema.host import Host
from everyagent.hosts.schema.run import Run
from everyagent.hosts.schema.user import User
from everyagent.support.record import Record

ROOT = Path(__file__).parents[2]
ARRIVAL = "test_setup.test_from_the_root"  # it compares what arrived with `verified`
PROOFS = {
    **dict.fromkeys(("instructions", "rules", "skills", "commands", "agents"), ARRIVAL),
    "mcp": "test_setup.test_servers_get_their_tokens",
    "permissions": "test_permissions.test_the_hosts_own_rules_refuse",
    "hooks": "test_gate.test_a_session_in_a_fresh_clone",
}


def hosts_run_by(test):
    module, function = test.split(".")
    marks = getattr(importlib.import_module(f"tests.real.{module}"), function).pytestmark
    hosts = next(mark.args[1] for mark in marks if mark.args[:1] == ("host",))
    return [host if isinstance(host, str) else host.values[0] for host in hosts]


@pytest.mark.parametrize("feature", support_table.FEATURES)
def test_each_verified_cell_has_a_real_host_test(feature):
    claimed = {host.id for host in catalog.every() if feature in host.verified}
    assert claimed <= {*hosts_run_by(PROOFS[feature])} & {host.id for host in catalog.every() if host.run}


def test_each_host_cites_a_source_and_verifies_only_what_it_has():
    for host in catalog.every():
        cells = support_table.of(host).features
        assert host.docs, host.id
        assert {*host.verified} == {feature for feature in cells if cells[feature] == "verified"}, host.id


def test_the_docs_are_rendered(repo):
    repo.call(sys.executable, ROOT / "scripts/render_docs.py", "--check")


def test_the_guide_names_every_key():
    records = [kind for kind in vars(places).values() if isinstance(kind, type) and issubclass(kind, Record)]
    keys = {key for kind in (Host, User, Events, Run, *records) for key in kind.__struct_fields__}
    assert keys - {*re.findall(r"`\[*(\w+)\]*`", (ROOT / "docs/adding-a-host.md").read_text())} == {"id"}
