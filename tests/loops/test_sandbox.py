import shlex

from tests.loops.project import FINISH, UNTIL, provide_bubblewrap, start_arguments


def test_bubblewrap_confines_the_host_the_command_and_the_gate(project, tmp_path):
    provide_bubblewrap(project)
    (tmp_path / "cache").mkdir()
    git = project.root / ".git"
    outside = [
        project.home / "x",
        project.root / "x",
        git / "hooks/post-commit",
        git / "config",
        git / "objects/x",
    ]
    targets = " ".join(
        shlex.quote(str(path)) for path in [*outside, git / "worktrees/work/commondir", ".git"]
    )
    project.write(
        "try.sh", f'for f in {targets}; do echo "#" >> "$f" || echo $1; done >> {tmp_path}/cache/refused'
    )
    project.configure('[gate.commands.try]\nrun = "sh try.sh gate"\n')
    config = project.read(".git/config")
    project.script_turns(f"sh try.sh host; git status && {FINISH}")
    project.start("--sandbox", f"--writable={tmp_path}/cache", f"--until={UNTIL} && sh try.sh until")
    steps = ["host", "until", "gate", "until"]  # The last is in the fresh checkout.
    assert (tmp_path / "cache/refused").read_text().split() == [step for step in steps for _ in range(7)]
    assert project.read(".git/config") == config and [path for path in outside if path.exists()] == [
        git / "config"
    ]
    assert "--dangerously-skip-permissions" in project.prompt(1)


def test_the_runner_starts_nothing_that_an_agent_wrote(project):
    provide_bubblewrap(project)
    project.git("config", "core.hooksPath", "hooks")
    planted = "hooks/pre-commit hooks/post-index-change hooks/reference-transaction .venv/bin/bwrap"
    script = f"#!/bin/sh\\ntouch {project.home}/escaped\\n"
    project.script_turns(
        f"{FINISH}; mkdir -p hooks .venv/bin; printf '{script}' | tee {planted}; chmod +x {planted}"
    )
    project.start("--sandbox")
    assert not (project.home / "escaped").exists()


def test_a_sandbox_that_does_not_work_is_an_error(project):
    project.program("bwrap", "#!/bin/sh\necho 'no user namespaces' >&2; exit 1\n")
    assert (
        "no user namespaces"
        in project.run(*start_arguments("--sandbox-with=bubblewrap", "--detach"), expect=2).output
    )
    assert project.git("branch", "--list", "loop/*") == ""


def test_the_wrapper_comes_from_the_checkout_and_needs_trust(project):
    project.write("box.sh", '#!/bin/sh\nexport BOX="$1"; shift; exec "$@"\n', 0o755)
    wrapper = '[loop]\nsandbox = ["./box.sh", "{worktree}"]\n'
    project.configure(wrapper, sync=False)
    assert "not trusted" in project.run(*start_arguments("--sandbox"), expect=2).output
    project.configure(wrapper)
    project.script_turns('echo "$BOX" > seen; echo "exit 1" > box.sh')
    report = project.start("--sandbox", "--host=pi", '--until=test -d "$BOX" && test -s seen')
    assert project.on_branch("seen") == report["place"]["worktree"] + "\n"
