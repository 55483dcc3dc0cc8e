"""Install and update a shared setup beside apm, and check a fleet beside `doctor` in each repository."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from uuid import uuid4

import toolbox
from bench.harness import Bench, Contender, Goal
from bench.sync import skill_files
from everyagent.hosts.schema.run import Package

PEER = Package("pypi", "apm-cli", "0.35.0")
HOSTS = "claude,codex,gemini,opencode"
SKILLS, REPOSITORIES = 30, 100
RULE = "---\ndescription: Style\napplyTo: '**/*.py'\n---\nUse type annotations.\n"
AGENT = "---\nname: auditor\ndescription: Audits a change\n---\nAudit it.\n"
# One repository holds the same setup in each tool's layout, so that both fetch the same bytes.
POLICY = {
    ".everyagent/config.toml": "version = 1\n",
    ".everyagent/rules/style.md": RULE,
    ".everyagent/agents/auditor.md": AGENT,
    **skill_files(".agents/skills", SKILLS),
    "apm.yml": "name: policy\nversion: 1.0.0\n",
    ".apm/instructions/style.instructions.md": RULE,
    ".apm/agents/auditor.agent.md": AGENT,
    **skill_files(".apm/skills", SKILLS),
}
GUIDE = "skills/skill-0/references/guide.md"


def measure(bench: Bench) -> Iterator[Goal]:
    policy = bench.repository("policy", POLICY)
    yield from _beside_apm(bench, policy)
    yield from _fleet(bench, policy)


def _beside_apm(bench: Bench, policy: Path) -> Iterator[Goal]:
    """Both take the policy from a folder, since apm takes no repository from this machine."""
    peer = toolbox.install(PEER, "apm")
    ours, theirs = bench.repository("ours", {}), bench.repository("theirs", {})
    apm_install: list[str | Path] = [peer, "install", policy, "--target", HOSTS]

    def installer(name: str, argv: list[str | Path], project: Path) -> Contender:
        def empty() -> None:
            shutil.rmtree(project)
            project.mkdir()
            bench.call(project, "git", "init", "-q")

        return Contender(name, argv, project, empty, lambda _: _is_current(project, policy))

    def updater(name: str, argv: list[str | Path], project: Path) -> Contender:
        def change() -> None:
            text = str(uuid4())
            for folder in (".agents", ".apm"):
                (policy / folder / GUIDE).write_text(text)

        return Contender(name, argv, project, change, lambda _: _is_current(project, policy))

    installers = (
        installer("everyagent", [bench.everyagent, "init", "--host", HOSTS, "--extends", policy], ours),
        installer("apm", apm_install, theirs),
    )
    updaters = (
        updater("everyagent", [bench.everyagent, "pack", "update", "--project"], ours),
        updater("apm", apm_install, theirs),
    )
    for verb, contenders in (("Install", installers), ("Update", updaters)):
        own, other = bench.compare(f"{verb} a setup of {SKILLS} skills for 4 hosts", *contenders, rounds=5)
        yield Goal("times faster than the peer", other.seconds / own.seconds, at_least=2)


def _is_current(project: Path, policy: Path) -> bool:
    wanted = (policy / ".agents" / GUIDE).read_text()
    return all((project / folder / GUIDE).read_text() == wanted for folder in (".claude", ".agents"))


def _fleet(bench: Bench, policy: Path) -> Iterator[Goal]:
    for number in range(5, SKILLS):
        shutil.rmtree(policy / f".agents/skills/skill-{number}")
    project = bench.repository("project", {"AGENTS.md": "Be brief.\n"})
    _commit(bench, policy)
    bench.call(project, bench.everyagent, "init", "--host", HOSTS, "--extends", policy.as_uri())
    _commit(bench, project)
    clones = bench.folder / "clones"
    for number in range(REPOSITORIES):
        bench.call(project, "git", "clone", "-q", ".", clones / f"{number:03}")
    first_ten = sorted(clones.iterdir())[:10]
    each = 'for clone in */; do "$0" -C "$clone" doctor; done'
    fleet, doctor, few = bench.compare(
        f"Check {REPOSITORIES} repositories",
        Contender("fleet", [bench.everyagent, "fleet", "."], clones),
        Contender("doctor in each", ["sh", "-c", each, bench.everyagent], clones, status=None),
        Contender("fleet of ten", [bench.everyagent, "fleet", *first_ten], clones),
        rounds=1,
        limit=300,
    )
    yield Goal("times faster than `doctor` in each", doctor.seconds / fleet.seconds, at_least=4)
    yield Goal("times the memory for ten", fleet.megabytes / few.megabytes, at_most=1.25)


def _commit(bench: Bench, repository: Path) -> None:
    bench.call(repository, "git", "add", "-A")
    bench.call(repository, "git", "commit", "-qm", "Save")
