"""Generated files stay protected, by the hook and by the gate, however the lockfile's JSON is laid out."""

import json

import pytest

LOCKFILE = ".everyagent/lock.json"
GENERATED = ".claude/skills/deploy/SKILL.md"


def indented(text):
    """What `jq .` or a formatter makes of it."""
    return json.dumps(json.loads(text), indent=2)


def on_one_line_with_sorted_keys(text):
    return "\ufeff" + json.dumps(json.loads(text), sort_keys=True)


def with_conflict(text):
    """Each line that names the generated file is in conflict, and only their side has it."""
    lines = []
    for line in text.splitlines():
        if f'"{GENERATED}"' in line:
            ours = line.replace(GENERATED, "other.md")
            lines += ["<" * 7 + " HEAD", ours, "=" * 7, line, ">" * 7 + " topic"]
        else:
            lines.append(line)
    return "\r\n".join(lines)


def indented_with_conflict(text):
    return with_conflict(indented(text))


def truncated(text):
    return text[:-4]


LAYOUTS = [indented, on_one_line_with_sorted_keys, with_conflict, indented_with_conflict, truncated]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_hook_refuses_a_write_to_a_generated_file(project, claude, layout):
    for path in (LOCKFILE, ".git/everyagent/lock.json"):
        project.write(path, layout(project.read(path)))
    reason = claude.write_event("pre-tool", GENERATED)["permissionDecisionReason"]
    assert "Edit .agents/skills/deploy/SKILL.md instead" in reason
    assert claude.write_event("pre-tool", "a.txt") == {}


def test_the_gate_refuses_an_edited_generated_file_after_the_lockfile_was_reformatted(project):
    project.write(LOCKFILE, indented(project.read(LOCKFILE)))
    project.commit("Reformat the lockfile")
    script = ".cline/hooks/PreToolUse.sh"
    project.write(script, "Mine.\n")
    project.git("add", "-A")
    findings = project.report("check", expect=1)["findings"]
    assert [(finding["check"], finding["path"]) for finding in findings] == [("drift", script)]
