"""A change cannot loosen the settings that it is checked by."""

import pytest

from tests.gate.project import TOKEN
from tests.hooks.agent import Agent

CONFIG = ".everyagent/config.toml"
LOOSER = {
    "off": '[gate]\nsecrets = "off"\n',
    "report": '[gate.secrets]\nmode = "report"\n',
    "excluded": '[gate]\nexclude = ["key.txt"]\n',
    "excluded from the check": '[gate.secrets]\nexclude = ["*.txt"]\n',
    "without the gate": 'without = ["gate"]\n',
}


@pytest.fixture
def strict(ungated):
    ungated.configure('drift = "off"')
    return ungated


@pytest.mark.parametrize("case", LOOSER)
def test_a_looser_config_applies_from_the_next_commit(strict, case):
    strict.stage("key.txt", TOKEN)
    strict.write(CONFIG, LOOSER[case])
    assert "key.txt:1" in strict.refuses()
    assert "key.txt:1" in strict.refuses("git commit -am Save")
    strict.run("sync")
    strict.git("rm", "-q", "--cached", "key.txt")
    assert "This loosens the gate" in strict.accepts("git add -A -- . :!key.txt; git commit -m Loosen")
    strict.accepts("git add key.txt; git commit -m Save")
    assert ("secrets", "key.txt", 1) in strict.findings("--range", "HEAD~2..")


def test_deleting_the_config_or_adding_a_nested_one_does_not_help(strict):
    strict.stage("sub/key.txt", TOKEN)
    strict.stage(f"sub/{CONFIG}", LOOSER["off"])
    strict.run("sync", cwd="sub")
    assert "sub/key.txt:1" in strict.refuses()
    assert "sub/key.txt:1" in strict.refuses(f"git rm -q {CONFIG}; git commit -m Save")


def test_a_stricter_config_applies_at_once(strict):
    strict.stage("big", "x " * 1000)
    strict.write(CONFIG, '[gate]\ndrift = "off"\noversized.max_kb = 1\n')
    assert "loosens" not in strict.refuses("git commit -am Save")


def test_a_failing_command_can_be_changed_only_in_a_commit_of_its_own(strict):
    strict.configure('drift = "off"\ncommands.test.run = "false"')
    strict.write(CONFIG, '[gate]\ndrift = "off"\n')
    assert "`false` failed" in strict.refuses("echo more >> a.txt; git commit -am Save")
    assert "the command `test` is gone" in strict.accepts(f"git commit -m Save {CONFIG}")


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ('attribution = "block"', 'secrets = "off"', '`secrets` goes from "block" to "off"'),
        ('"Bash(rm *)"', "", "`Bash(rm *)` is no longer denied"),
        ("without = []", 'without = ["hooks"]', "`hooks` is switched off"),
    ],
)
def test_an_agent_that_loosens_the_config_is_reported_once_at_the_end_of_its_turn(ungated, old, new, change):
    ungated.run("init", "--host=claude")
    ungated.write(CONFIG, ungated.read(CONFIG) + '[permissions]\ndeny = ["Bash(rm *)"]\n')
    agent = Agent(ungated, "claude")
    agent.send("prompt")
    ungated.write(CONFIG, ungated.read(CONFIG).replace(old, new))
    assert change in str(agent.send("stop"))
    assert agent.send("stop") == {}
