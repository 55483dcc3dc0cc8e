"""A release is rehearsed in a scratch copy of this checkout, then published and installed."""

import os
import shutil
import socket
import subprocess
import sys
import time
import tomllib
import zipfile
from pathlib import Path

import pytest

from everyagent.hosts.schema.run import Package
from everyagent.verify.driver import free_port
from scripts import toolbox
from tests.scratch import Repo

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("release")]

ROOT = Path(__file__).parents[2]
OLD = tomllib.loads((ROOT / "packages/core/pyproject.toml").read_text())["project"]["version"]
NEW = "97.0.0"
HOSTS = sorted(
    path.parent.name for path in ROOT.glob("packages/*/pyproject.toml") if path.parent.name != "core"
)
# Installers need this machine's way to its package index, and their caches. Our program gets none of it.
INSTALLING = {
    name: value
    for name, value in os.environ.items()
    if name.startswith(("PIP_", "UV_", "SSL_")) or "PROXY" in name.upper()
} | {"UV_CACHE_DIR": str(toolbox.CACHE / "uv"), "PIP_CACHE_DIR": str(toolbox.CACHE / "pip")}


def tool(registry, name, version, program):
    try:
        return toolbox.install(Package(registry, name, version), program)
    except toolbox.Unavailable as reason:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(reason))


def copy_of_checkout(folder):
    copy = Repo(folder / "checkout", folder / "home")
    listed = subprocess.check_output(["git", "ls-files", "-coz", "--exclude-standard"], cwd=ROOT, text=True)
    for path in filter(lambda path: (ROOT / path).is_file(), listed.split("\0")):
        copy.write(path, (ROOT / path).read_bytes())
    copy.write("CHANGELOG.md", "# Changelog\n\n## Unreleased\n\n- A note.\n\n## 0.0.1\n\n- An old note.\n")
    copy.git("init", "-q")
    copy.commit()
    return copy


def release(repo, *arguments, **options):
    return repo.call(sys.executable, "scripts/release.py", *arguments, env=INSTALLING, **options)


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    repo = copy_of_checkout(tmp_path_factory.mktemp("released"))
    release(repo, NEW)
    return repo


def test_no_file_is_left_at_the_old_version(released):
    assert released.git("grep", "-lwF", OLD, "packages", "dist-templates", "shared", expect=1) == ""
    assert released.git("status", "--porcelain") == ""
    assert released.git("tag", "-l", "--format=%(contents)", f"v{NEW}").strip() == "- A note."
    assert len(list(released.root.glob(f"dist/{NEW}/*"))) == 2 * (len(HOSTS) + 1)
    assert f"The tag v{NEW} exists" in release(released, NEW, expect=1).stderr
    release(released, "--check")


def test_refusals_and_failures_leave_the_tree_as_it_was(tmp_path):
    repo = copy_of_checkout(tmp_path)
    assert "lower" in release(repo, "0.0.1", expect=1).stderr
    assert "packages/claude/pyproject.toml" in release(repo, "major", "--dry-run").stdout
    repo.write(
        "packages/pi/pyproject.toml", repo.read("packages/pi/pyproject.toml").replace(f"=={OLD}", "==0.0.1")
    )
    assert "packages/pi/pyproject.toml" in release(repo, "--check", expect=1).stderr
    assert "dirty" in release(repo, "patch", expect=1).stderr
    repo.write("packages/core/hatch_build.py", "raise SystemExit('broken build')\n")
    repo.commit()
    before = repo.snapshot(), repo.git("show-ref")
    assert "failed" in release(repo, "patch", expect=1).stderr
    assert (repo.snapshot(), repo.git("show-ref")) == before


@pytest.mark.parametrize("package", ["core", "claude"])
def test_a_wheel_from_the_sdist_equals_one_built_directly(released, tmp_path, package):
    released.call(
        sys.executable, "-m", "build", "--no-isolation", "--wheel", "-o", tmp_path, f"packages/{package}"
    )
    [direct] = tmp_path.glob("*.whl")
    wheels = [zipfile.ZipFile(path) for path in (direct, released.root / "dist" / NEW / direct.name)]
    first, second = (
        {name: wheel.read(name) for name in wheel.namelist() if "RECORD" not in name} for wheel in wheels
    )
    assert first == second and any(name.endswith(("hook.sh", "plugin.json")) for name in first)


def test_publishing_puts_the_core_first_and_can_be_repeated(released, tmp_path):
    port, server = free_port(), tool("pypi", "pypiserver", "2.4.0", "pypi-server")
    options = ["-i", "127.0.0.1", "-p", str(port), "-a", ".", "-P", ".", "--disable-fallback", tmp_path]
    with subprocess.Popen([server, "run", *options], env=released.env, stderr=subprocess.DEVNULL) as index:
        try:
            for _ in range(300):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            url = f"http://127.0.0.1:{port}"
            publish = f"scripts/publish.py dist/{NEW} --publish-url {url} --check-url {url}/simple -u x -p x"
            for _ in range(2):
                released.call(sys.executable, *publish.split())
        finally:
            index.terminate()
    uploads = [path.name for path in sorted(tmp_path.iterdir(), key=os.path.getmtime)]
    assert len(uploads) == 2 * (len(HOSTS) + 1)
    assert all(name.startswith("everyagent-") for name in uploads[:2])


def requirement(released, source, package):
    if source == "git":
        return f"git+file://{released.root}#subdirectory=packages/{package}"
    name = "everyagent" if package == "core" else f"everyagent_{package}"
    return released.root / "dist" / NEW / f"{name}-{NEW}-py3-none-any.whl"


@pytest.mark.parametrize("installer", ["pip", "uv tool"])
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_each_host_package_installs_and_runs_init(released, tmp_path, source, installer):
    python = sys.executable
    user = Repo(tmp_path, tmp_path / "home")
    core, uv = requirement(released, source, "core"), (sys.executable, "-m", "uv")
    if installer == "pip":
        user.call(*uv, "venv", "--python", python, ".", "--allow-existing", env=INSTALLING)
        wanted = (requirement(released, source, host) for host in HOSTS)
        pip = (sys.executable, "-m", "pip", "--python", "bin/python")
        user.call(*pip, "install", "--no-compile", core, *wanted, env=INSTALLING)
    for host in HOSTS:
        if installer == "uv tool":
            install = (
                "tool",
                "install",
                "--python",
                python,
                "--with",
                core,
                requirement(released, source, host),
            )
            user.call(*uv, *install, env=INSTALLING | {"UV_TOOL_BIN_DIR": str(tmp_path / "bin")})
        user.git("init", "-q", host)
        user.call(
            tmp_path / f"bin/everyagent-{host}", "init", "--without=gate", cwd=host, env={"PATH": os.defpath}
        )
        assert f'hosts = ["{host}"]' in user.read(f"{host}/.everyagent/config.toml")
    shutil.rmtree(tmp_path)


def test_the_readmes_installer_sets_a_repository_up(released, repo):
    repo.write("CLAUDE.md", "Mine.\n")
    repo.call(sys.executable, released.root / "scripts/install.py", env=INSTALLING | {"PATH": os.defpath})
    repo.call(repo.home / ".local/bin/everyagent", "sync", "--check")
    assert 'hosts = ["claude"]' in repo.read(".everyagent/config.toml")
    repo.call(repo.home / ".local/bin/everyagent", "plugin", "install", "--host=opencode")


def test_the_workflows_pass_actionlint(repo):
    repo.call(tool("conda-forge", "actionlint", "1", "actionlint"), *ROOT.glob(".github/workflows/*.yml"))
