"""`plugin install|update|remove|status`, for hosts that need no program of their own for it."""

import json
import tomllib

import pytest

from tests.scratch import PROGRAMS, snapshot

KIMI = ".kimi-code/config.toml"
HERMES = ".hermes/config.yaml"
SHIM = ".config/opencode/everyagent-plugin/shim.js"
RECEIPT = ".config/opencode/everyagent-plugin.json"


def plugin(repo, verb, *hosts, **options):
    """Runs a `plugin` command, and returns each host's outcome or state."""
    found = repo.report("plugin", verb, *(f"--host={host}" for host in hosts), **options)["plugins"]
    return {each["host"]: each.get("outcome") or each["state"] for each in found}


def write_in_home(repo, path, text):
    repo.write(repo.home / path, text)


def home_files(repo):
    return {path: file for path, file in snapshot(repo.home).items() if not path.startswith(".local/state/")}


@pytest.mark.parametrize(
    "own",
    [
        {},
        {KIMI: '\ufeff# Mine\r\n[[hooks]]\r\nevent = "Stop"\r\ncommand = "say done"', HERMES: "plugins:\n"},
        {KIMI: "hooks = []\n", HERMES: "# Mine\nplugins:\n    enabled:\n    - notes  # daily\nmodel: x\n"},
    ],
)
def test_install_is_idempotent_and_remove_restores_every_byte(repo, own):
    for path, text in own.items():
        write_in_home(repo, path, text)
    before, hosts = home_files(repo), ("cursor", "hermes", "kimi", "opencode")
    assert plugin(repo, "install", *hosts) == dict.fromkeys(hosts, "installed")
    installed = home_files(repo)
    assert plugin(repo, "install", *hosts) == plugin(repo, "update") == dict.fromkeys(hosts, "unchanged")
    assert home_files(repo) == installed
    assert plugin(repo, "remove") == dict.fromkeys(hosts, "removed")
    assert home_files(repo) == before


def test_what_the_user_added_since_stays(repo):
    plugin(repo, "install", "kimi")
    write_in_home(repo, KIMI, 'theme = "dark"\n' + repo.read(repo.home / KIMI))
    plugin(repo, "remove")
    assert tomllib.loads(repo.read(repo.home / KIMI)) == {"theme": "dark"}


def test_one_bad_file_stops_everything(repo):
    write_in_home(repo, KIMI, "theme = \n")
    before = home_files(repo)
    assert "config.toml:1" in repo.run("plugin", "install", "--host=cursor,kimi", expect=2).stderr
    assert home_files(repo) == before


def test_a_hand_edit_is_reported_and_kept(repo):
    plugin(repo, "install", "opencode")
    write_in_home(repo, SHIM, "// Mine\n")
    assert plugin(repo, "status", "opencode", expect=1) == {"opencode": "changed"}
    assert "shim.js" in repo.run("plugin", "update", expect=2).stderr
    assert "shim.js was edited" in repo.run("plugin", "remove").stdout
    assert repo.read(repo.home / SHIM) == "// Mine\n"
    repo.run("plugin", "install", "--host=opencode", "--force")
    assert plugin(repo, "status", "opencode") == {"opencode": "current"}


@pytest.mark.parametrize(
    ("state", "changes"),
    [
        ("older", {"release": "0.0.9"}),
        ("gone", {"needs": ["/gone/python"]}),
        ("unfinished", {"is_finished": False}),
    ],
)
def test_status_shows_what_update_fixes(repo, state, changes):
    plugin(repo, "install", "opencode")
    write_in_home(repo, RECEIPT, json.dumps(json.loads(repo.read(repo.home / RECEIPT)) | changes))
    assert plugin(repo, "status", "opencode", "pi", expect=1) == {"opencode": state, "pi": "absent"}
    status = 0 if state == "older" else 1  # An older plugin still works, so that is only a note.
    assert "--host opencode" in repo.run("doctor", expect=status).stdout
    plugin(repo, "update")
    assert plugin(repo, "status", "opencode") == {"opencode": "current"}


def test_a_plugin_that_was_switched_off_stays_off_until_it_is_installed_again(repo):
    plugin(repo, "install", "hermes")
    write_in_home(repo, HERMES, "plugins:\n  enabled: []\n  disabled: [everyagent]\n")
    plugin(repo, "update")
    assert plugin(repo, "status", "hermes", expect=1) == {"hermes": "off"}
    plugin(repo, "install", "hermes")
    assert plugin(repo, "status", "hermes") == {"hermes": "current"}


def test_without_the_hosts_program_the_install_is_unfinished_and_the_users_notify_stays(repo):
    moved, own = {"CODEX_HOME": str(repo.home / "elsewhere")}, 'notify = ["chime"]\n'
    write_in_home(repo, "elsewhere/config.toml", own)
    done = repo.run("plugin", "install", "--host=codex", env=moved, expect=1)
    assert f"codex plugin marketplace add {repo.home}/elsewhere/everyagent-plugin" in done.stdout
    assert repo.read(repo.home / "elsewhere/config.toml") == own
    plugin(repo, "remove", env=moved)
    assert [*snapshot(repo.home / "elsewhere")] == ["config.toml"]


def test_a_host_packages_command_chooses_its_host_and_init_names_the_plugin(repo):
    output = repo.call(PROGRAMS / "everyagent-kilo", "init").stdout
    assert output.endswith("  everyagent-kilo plugin install --host kilo\n")
    assert not (repo.home / ".config/kilo").exists()
    assert repo.call(PROGRAMS / "everyagent-kilo", "plugin", "install").stdout == "kilo: installed\n"
    assert "plugin install" not in repo.run("init").stdout


def test_init_offers_the_plugin_on_a_terminal(repo):
    on_terminal = "import pty, sys; pty.spawn(sys.argv[1:])"
    repo.call("python", "-c", on_terminal, "everyagent", "init", "--host=kilo", stdin="y\ny\n")
    assert plugin(repo, "status", "kilo") == {"kilo": "current"}


def test_a_host_without_a_plugin_is_named(repo):
    assert "no plugin for aider" in repo.run("plugin", "install", "--host=aider", expect=2).stderr
