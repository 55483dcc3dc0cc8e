"""A release is rehearsed in a scratch copy of this checkout, then published and installed."""

import io
import os
import shutil
import socket
import subprocess
import sys
import tarfile
import time
import tomllib
import zipfile
from pathlib import Path

import pytest

from everyagent.hosts.schema.run import Package
from everyagent.verify.driver import free_port
from scripts import toolbox
from tests.released import restore
from tests.scratch import Repo

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("release")]

ROOT = Path(__file__).parents[2]
OLD = tomllib.loads((ROOT / "packages/core/pyproject.toml").read_text())["project"]["version"]
NEW = "97.0.0"
FIRST_RELEASE = "d025aca"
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


def uv_tool(user, *arguments):
    """Runs `uv tool`, and puts the folder of its commands on the user's PATH in place of this checkout's."""
    user.env["PATH"] = f"{user.home}/.local/bin{os.pathsep}{os.defpath}"
    user.call(sys.executable, "-m", "uv", "tool", *arguments, env=INSTALLING | {"UV_PYTHON": sys.executable})


@pytest.mark.parametrize("program", ["everyagent", "../home/.local/share/uv/tools/everyagent/bin/everyagent"])
def test_the_core_alone_can_follow_its_advice_about_plugins(released, repo, program):
    uv_tool(repo, "install", requirement(released, "wheel", "core"))
    if program != "everyagent":  # As in a virtual environment that is not activated.
        repo.env["PATH"] = os.defpath
    advice = repo.call(program, "init", "--host=claude", "--host=opencode").stdout.splitlines()[-1]
    assert repo.call("sh", "-c", advice).stdout == "opencode: installed\n"  # Claude Code is not there.
    [manifest] = repo.home.glob(".config/opencode/everyagent-plugin/package.json")
    assert f'"version": "{NEW}"' in manifest.read_text()


def project_of_first_release(tmp_path):
    """Installs that release and has it set a project up. A clone without its commit uses its frozen files."""
    archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        return restore("project", tmp_path)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(tmp_path / "first")
    repo = Repo(tmp_path / "project", tmp_path / "home")
    repo.git("init", "-q")
    repo.write("CLAUDE.md", "Mine.\n")
    uv_tool(repo, "install", tmp_path / "first/packages/core")
    repo.call("everyagent", "init", "--host=claude", "--host=codex")
    repo.call("everyagent", "plugin", "install", "--host=kimi")
    repo.commit()
    return repo


def test_an_upgrade_from_the_first_release(released, tmp_path):
    repo = project_of_first_release(tmp_path)
    before = repo.snapshot()
    uv_tool(repo, "install", "--force", requirement(released, "wheel", "core"))
    assert repo.call("everyagent", "--version").stdout == f"everyagent {NEW}\n"
    assert repo.snapshot() == before
    for steps in (["sync --check"], ["sync", "plugin update", "plugin status", "sync --check"]):
        for step in steps:
            repo.call("everyagent", *step.split())
        repo.write("merged.txt", "<" * 7 + " ours\na\n=======\nb\n" + ">" * 7 + " theirs\n")
        repo.git("add", "-A")
        assert "merged.txt" in repo.call("git", "commit", "-m", "Merge", expect=1).output
        repo.git("rm", "-qf", "merged.txt")
    repo.git("commit", "-m", "Upgrade")
    uv_tool(repo, "uninstall", "everyagent")
    assert "did NOT run" in repo.call("git", "commit", "--allow-empty", "-m", "Go on").output


def test_pip_on_an_older_python_names_the_version_that_is_needed(released, repo):
    python = shutil.which("python3", path=os.defpath)
    if (
        not python
        or not repo.call(python, "-c", "import sys; exit(sys.version_info < (3, 15))", expect=None).returncode
    ):
        pytest.skip("The system has no older Python.")
    repo.call(sys.executable, "-m", "uv", "venv", "--seed", "--python", python, "old", env=INSTALLING)
    refused = repo.call("old/bin/pip", "install", released.root / "packages/core", env=INSTALLING, expect=1)
    assert "requires a different Python" in refused.stderr


@pytest.mark.parametrize("processor", ["x86_64", "aarch64"])
@pytest.mark.parametrize("system", ["manylinux_2_28", "apple-darwin", "pc-windows-msvc"])
def test_each_pinned_library_has_a_wheel(repo, processor, system):
    resolve = ("pip", "compile", ROOT / "packages/core/pyproject.toml", "-c", ROOT / "requirements-dev.txt")
    options = ("--only-binary=:all:", f"--python-platform={processor}-{system}", "--python", sys.executable)
    resolved = repo.call(sys.executable, "-m", "uv", *resolve, *options, env=INSTALLING).stdout
    assert "kingfisher-secret-scanner==" in resolved


def test_the_workflows_pass_actionlint(repo):
    repo.call(tool("conda-forge", "actionlint", "1", "actionlint"), *ROOT.glob(".github/workflows/*.yml"))
