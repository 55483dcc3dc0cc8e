"""`context` gives the size of the text that our sources add to a real host's first request."""

import pytest

from everyagent.hosts import catalog
from tests.doctor.helpers import write

SENTENCE = "Keep each migration append-only, because the replicas replay them in order. "
FILES = {
    "AGENTS.md": f"{SENTENCE * 30}\n\n@docs/style.md\n",
    "docs/style.md": "Write short sentences. " * 60,
    ".everyagent/rules/tone.md": "Be plain. " * 150,
    ".everyagent/rules/sql.md": '---\npaths: ["*.sql"]\n---\n' + "Name each index. " * 150,
    ".everyagent/agents/critic.md": f"---\ndescription: {SENTENCE}\n---\n{SENTENCE * 30}\n",
    ".everyagent/commands/mend.md": f"---\ndescription: {SENTENCE}\n---\n{SENTENCE * 30}\n",
} | {
    f".agents/skills/job{number}/SKILL.md": f"---\nname: job{number}\ndescription: {SENTENCE * 3}\n---\nGo.\n"
    for number in range(8)
}


@pytest.mark.parametrize("host", ["claude", "codex", "copilot", "pi"])
def test_the_estimate_is_within_a_tenth(repo, drive, host):
    def size_of_first_request():
        repo.commit()
        return len(drive(host, args=catalog.find(host).doctor.verify.args).turns[0].text.encode())

    without = size_of_first_request()
    write(repo, FILES)
    repo.run("init", f"--host={host}", "--without=hooks")
    [report] = repo.report("context")["hosts"]
    assert report["start"]["bytes"] == pytest.approx(size_of_first_request() - without, rel=0.1)
