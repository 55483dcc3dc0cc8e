import json

from everyagent.hosts import catalog
from everyagent.verify import home_settings
from everyagent.verify.steps import shell
from everyagent.verify.steps import write as write_file
from tests.doctor.helpers import SKILL, amend, assert_named, findings, set_up, write
from tests.hooks.agent import CONFLICT
from tests.real.test_setup import marks
from tests.real.traps import (
    AGENT,
    FORCE,
    OUR_SKILL,
    TOKEN,
    apart_from_trust,
    hook,
    passed,
    servers,
    was_forced,
)


def test_doctor_names_what_gemini_gets_wrong(repo, drive):
    files = {".everyagent/agents/scribe.md": AGENT.format("scribe", "", "Write the release notes.")}
    set_up(repo, "gemini", files=files)
    write(repo, {".gemini/agents/blue.md": AGENT.format("blue", "color: blue\n", "Review the change.")})
    assert not drive("gemini", trust=False, expect=55).turns
    assert "not trusted" in json.dumps(findings(repo))
    write(repo, {"~/.gemini/trustedFolders.json": {str(repo.root.parent / "x"): "TRUST_PARENT"}})
    home_settings.acknowledge(catalog.find("gemini").run.trust.acknowledge, repo.root, repo.home)
    write(repo, {".everyagent/agents/scribe.md": AGENT.format("scribe", "", "Write them well.")})
    write(repo, {".everyagent/agents/other.md": AGENT.format("other", "", "Do the rest.")})
    repo.run("sync")
    known = json.loads((repo.home / ".gemini/acknowledgments/agents.json").read_text())[str(repo.root)]
    home_settings.acknowledge(catalog.find("gemini").run.trust.acknowledge, repo.root, repo.home)
    home_settings.merge(repo.home / ".gemini/acknowledgments/agents.json", {str(repo.root): known})
    amend(repo, ".gemini/settings.json", hooksConfig={"enabled": False})
    write(repo, {"GEMINI.md": "@AGENTS.md\n"})
    amend(repo, ".gemini/settings.json", context={"fileName": ["AGENTS.md"]})
    repo.run("sync")
    heard = marks(drive("gemini", FORCE, trust=False).heard)
    assert (set(heard), heard["root"]) == ({"root", "other"}, 2)
    assert was_forced(repo)
    assert_named(
        findings(repo),
        "trust: stand: .gemini/agents/scribe.md.",
        "subagent: unknown key `color`",
        "plan: arrives twice, because the host reads both AGENTS.md and GEMINI.md",
        "setting: runs no hooks",
    )


def test_gemini_without_our_hooks_and_with_hooks_in_claudes_dialect(repo, drive):
    repo.run("init", "--host=gemini", "--without=hooks,docs")
    touch = f"touch {repo.home}/"
    hooks = {"PreToolUse": hook(f"{touch}late"), "BeforeTool": hook(f"{touch}fine")}
    hooks["BeforeTool"] += hook(f"sleep 1 && {touch}late", timeout=30)
    hooks["BeforeTool"] += [hook("no-such-guard")[0] | {"matcher": "write_file"}]
    hooks["PreCompress"] = hook(f"{touch}early")
    settings = {"hooks": hooks, **servers(repo, "wiki", env={"T": "${env:TOKEN}"})}
    strays = {".gemini/GEMINI.md": "MARK-stray\n", ".gemini/commands/mend.md": "MARK-command\n"}
    write(repo, {".gemini/settings.json": settings, "a.txt": CONFLICT} | strays)
    steps = shell("git add a.txt && git commit -m Forced"), write_file("b.txt", "x\n")
    assert not marks(drive("gemini", *steps, prompt="/mend now", env=TOKEN).heard)
    assert not repo.exists("b.txt")
    assert passed(repo, "wiki") == [""]
    assert was_forced(repo)
    assert [(repo.home / name).exists() for name in ("fine", "late", "early")] == [True, False, True]
    assert_named(
        apart_from_trust(repo),
        "bypass: no gate",
        "hook-file: Claude Code's name",
        "hook-file: milliseconds",
        "hook-file: before every request",
        "hook-file: no program no-such-guard",
        "server-file: fill in ${env:TOKEN}",
        "stray: .gemini/GEMINI.md",
        "stray: .gemini/commands/mend.md",
    )


def test_gemini_with_its_setting_in_place_of_our_import(repo, drive):
    files = {".gemini/settings.json": {"context": {"fileName": ["AGENTS.md"]}}, "api/x": ""}
    set_up(repo, "gemini", files=files | OUR_SKILL)
    write(repo, {"~/.gemini/skills/deploy/SKILL.md": SKILL.format("MARK-own")})
    assert set(marks(drive("gemini").heard)) == {"root", "skill"}
    assert set(marks(drive("gemini", cwd="api").heard)) == {"own"}
    assert_named(apart_from_trust(repo, cwd="api"), "skill: clashes", "subfolder: gate, instructions")
