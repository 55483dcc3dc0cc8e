"""A pytest plugin that runs the tests of some hosts on releases other than the pinned ones.

pytest tests/real -p tests.real.other_releases --release claude=2.1.361
"""

import inspect
import re

import pytest

from tests.real import hosts


def pytest_addoption(parser):
    parser.addoption("--release", action="append", default=[], metavar="HOST=VERSION")


def pytest_configure(config):
    hosts.RELEASES.update(text.split("=") for text in config.getoption("release"))


def pytest_collection_modifyitems(items):
    items[:] = [item for item in items if _may_run_a_chosen_host(item)]


def _may_run_a_chosen_host(item):
    """A test that names no host may run any of them."""
    named = _hosts_in(item.nodeid)
    return not named or bool(hosts.RELEASES.keys() & (named | _hosts_in(inspect.getsource(item.function))))


def _hosts_in(text):
    return set(re.findall("[a-z]+", text)) & {*hosts.HOSTS, "vscode", "zed"}


@pytest.fixture(autouse=True)
def _record_the_hosts_that_ran(record_property):
    hosts.USED.clear()
    yield
    for name in sorted(hosts.USED):
        record_property("host", name)
