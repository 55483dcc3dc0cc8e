import pytest

from everyagent.hosts import catalog
from everyagent.hosts.schema.run import Package
from everyagent.verify.driver import Launch, drive
from scripts import toolbox
from tests.doctor.helpers import assert_named, set_up, write
from tests.real.hosts import installed
from tests.real.test_setup import marks
from tests.real.traps import apart_from_trust, declare, servers, starts, team_hook


@pytest.mark.parametrize(
    ("host", "version", "lost"),
    [
        ("claude", "2.1.276", {"instructions"}),
        ("codex", "0.123.0", {"hooks"}),
        ("pi", "0.86.1", {"hooks", "mcp"}),
    ],
)
def test_the_last_release_that_is_too_old(repo, host, version, lost):
    run = catalog.find(host).run
    installed(host)
    try:
        program = toolbox.install(Package("npm", run.package.name, version), run.program)
    except toolbox.Unavailable as reason:
        pytest.skip(str(reason))
    set_up(repo, host, files={".mcp.json": servers(repo, "tracker")})
    declare(repo, team_hook(repo, "stop"))
    # This Codex has no options for trust.
    write(repo, {"~/.codex/config.toml": f'[projects."{repo.root}"]\ntrust_level = "trusted"\n'})
    path = (str(program.parent), str(toolbox.find_node()), repo.env["PATH"])
    outcome = drive(run, Launch(program, repo.root, repo.home, path=path, trust=host != "codex"))
    shown = {
        "instructions": marks(outcome.heard),
        "mcp": starts(repo, "tracker"),
        "hooks": (repo.home / "fired").exists(),
    }
    assert {feature for feature, sign in shown.items() if not sign} == lost
    found = apart_from_trust(repo, env={"PATH": ":".join(path)})
    assert_named(found, *(f"version: {version} is too old for the project's {feature}" for feature in lost))
