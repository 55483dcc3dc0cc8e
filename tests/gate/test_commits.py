"""The ways in which a commit is made, through real git."""

import os

import pytest

from tests.gate.project import CONFLICT, OTHER_TOKEN, TOKEN, TRAILER, Project

TEXTS = {"BAD": CONFLICT, "TRAILER": TRAILER}
WRITE_CONFLICT = 'printf %s "$BAD" > a.txt'
EDIT = "echo more >> a.txt"

BAD_CONTENT = {
    "staged": f"{WRITE_CONFLICT}; git add a.txt; git commit -m Save",
    "new file in a new folder": 'mkdir -p x/y; echo "$BAD" > x/y/z; git add -A && git commit -m Save',
    "fixed only on disk": f"{WRITE_CONFLICT}; git add a.txt; echo fine > a.txt; git commit -m Save",
    "all": f"{WRITE_CONFLICT}; git commit -am Save",
    "by path": f"{WRITE_CONFLICT}; git commit -m Save a.txt",
    "from a subfolder": f"{WRITE_CONFLICT}; cd sub; git commit -m Save ../a.txt",
    "nested shell": f"{WRITE_CONFLICT}; bash -c 'git commit -am Save'",
    "script": f"{WRITE_CONFLICT}; echo 'git commit -am Save' > ship.sh; sh ship.sh",
    "alias": f"{WRITE_CONFLICT}; git config alias.ship 'commit -am Save'; git ship",
    "amend": f"{WRITE_CONFLICT}; git commit -a --amend --no-edit",
    "renamed and broken": 'git mv a.txt c.txt; echo "$BAD" >> c.txt; git commit -am Save',
    "marked as binary": f"echo '* -diff' > .gitattributes; {WRITE_CONFLICT}; git commit -am Save",
    "explicit folders": f"{WRITE_CONFLICT}; cd sub; git --git-dir=../.git --work-tree=.. commit -am Save",
}
BAD_MESSAGE = {
    "heredoc": f"git commit -am \"$(cat <<'END'\nSave\n\n{TRAILER}\nEND\n)\"",
    "second -m": "git commit -am Save -m 'Co-authored-by: Codex <noreply@openai.com>'",
    "file": 'printf "Save\\n\\n%s\\n" "$TRAILER" > .git/text && git commit -aF .git/text',
    "--trailer": 'git commit -am Save --trailer "$TRAILER"',
    "editor": """GIT_EDITOR='printf "Save\\n\\n$TRAILER\\n" >' git commit -a""",
    "amend": 'git commit --amend -m Save -m "$TRAILER"',
    "kept comment": 'git commit -am Save -m "# $TRAILER"',
}
GOOD_COMMITS = {
    "clean": f"{EDIT}; git commit -am Save",
    "human co-author": f"{EDIT}; git commit -am Save -m 'Co-authored-by: Pair <pair@example.com>'",
    "bad file left out": f'echo "$BAD" > scratch.txt; {EDIT}; git commit -am Save',
    "fixed in the same call": f"{WRITE_CONFLICT}; git add a.txt; echo fine > a.txt; git commit -am Save",
    "another path": f"{WRITE_CONFLICT}; git add a.txt; echo more >> sub/b.txt; git commit -m Save sub",
    "a person's --no-verify": f"{WRITE_CONFLICT}; git commit -am Save --no-verify",
    "deletion": "git rm -q a.txt; git commit -m Save",
    "empty": "git commit --allow-empty -m Save",
    "link and submodule": "ln -s nowhere l; git init -q m; git -C m commit -q --allow-empty -m M;"
    " git add -A 2>/dev/null; git commit -m Save",
    "trailer in the verbose diff": 'echo "$TRAILER" >> a.txt; GIT_EDITOR=true git commit -avem Save',
}


@pytest.mark.parametrize("case", BAD_CONTENT)
def test_bad_content_is_refused(gated, case):
    assert "[conflicts]" in gated.refuses(BAD_CONTENT[case], env=TEXTS)


@pytest.mark.parametrize("case", BAD_MESSAGE)
def test_attribution_is_refused(gated, case):
    assert "commit message:3: [attribution]" in gated.refuses(f"{EDIT}; {BAD_MESSAGE[case]}", env=TEXTS)


@pytest.mark.parametrize("case", GOOD_COMMITS)
def test_a_good_commit_passes_without_output(gated, case):
    assert gated.accepts(GOOD_COMMITS[case], env=TEXTS) == ""


def test_a_refusal_lists_the_findings_and_changes_nothing(gated):
    gated.stage("sub/b.txt", f"two\n{CONFLICT}")
    gated.stage(".DS_Store", "x")
    before = gated.snapshot(), gated.git("write-tree")
    assert gated.refuses() == (
        "everyagent refused the commit. Fix these, stage the changes, and commit again:\n"
        "- sub/b.txt:2: [conflicts] Resolve this conflict and delete its markers.\n"
        "- .DS_Store: [junk, does not block] This does not belong in git."
        " Run `git rm --cached` on it, and ignore it.\n"
    )
    assert (gated.snapshot(), gated.git("write-tree")) == before


def test_the_first_commit_is_checked(repo):
    project = Project(repo.root, repo.home)
    project.run("init", "--host", "claude")
    project.write("a.txt", CONFLICT)
    assert "a.txt:1" in project.refuses("git add -A; git commit -m First")
    project.accepts("echo fine > a.txt; git add -A; git commit -m First")


def test_unusual_file_names_are_escaped_in_the_list(gated):
    for name in ("-a b", "*", ":(top)x", "naïve", "line\nbreak", os.fsdecode(b"latin\xe9")):
        gated.stage(name, CONFLICT)
    places = [line.partition(":1: ")[0] for line in gated.refuses().splitlines()[1:]]
    assert places == ["- *", "- -a b", "- :(top)x", "- latin\\udce9", "- line\\nbreak", "- naïve"]
    assert len(gated.findings()) == 6


def test_old_problems_do_not_block_but_new_ones_do(gated):
    old = "".join(f"line {n}\n" for n in range(30)) + f"{CONFLICT}key = {TOKEN}\n"
    gated.write("old.txt", old)
    gated.write("big.txt", "some words\n" * 100_000)
    gated.commit()
    gated.accepts("git mv old.txt moved.txt; echo more | tee -a moved.txt big.txt; git commit -am Save")
    gated.stage("moved.txt", f"{old}key = {OTHER_TOKEN}\n{CONFLICT}")
    assert gated.findings() == [("secrets", "moved.txt", 37), ("conflicts", "moved.txt", 38)]


@pytest.fixture
def with_topic_branch(gated):
    """`topic` has conflict markers that were committed earlier, and its own a.txt."""
    gated.git("switch", "-qc", "topic")
    gated.write("legacy.txt", CONFLICT)
    gated.write("a.txt", "theirs\n")
    gated.commit()
    gated.git("switch", "-q", "main")
    return gated


def test_a_merge_is_checked_only_for_what_it_adds(with_topic_branch):
    with_topic_branch.write("a.txt", "ours\n")
    with_topic_branch.commit()
    with_topic_branch.git("merge", "topic", expect=1)
    assert with_topic_branch.findings() == [("conflicts", "a.txt", 1)]
    output = with_topic_branch.refuses("git commit -a --no-edit")
    assert "a.txt:1" in output and "legacy.txt" not in output
    with_topic_branch.accepts("echo both > a.txt; git commit -a --no-edit")


def test_a_merge_without_conflicts_is_checked(with_topic_branch):
    assert "[attribution]" in with_topic_branch.refuses(f"git merge --no-ff topic -m Merge -m '{TRAILER}'")
    with_topic_branch.accepts("git merge --abort; git merge --no-ff topic -m Merge")


def test_git_am_is_checked(with_topic_branch):
    assert "legacy.txt:1" in with_topic_branch.refuses("git format-patch -1 topic --stdout | git am")


def test_a_commit_in_a_linked_worktree_is_checked(gated):
    gated.git("worktree", "add", "-q", "../linked")
    linked = Project(gated.root.parent / "linked", gated.home)
    assert "a.txt:1" in linked.refuses(BAD_CONTENT["all"], env=TEXTS)
    linked.accepts("echo fine > a.txt; git commit -am Save")


@pytest.mark.parametrize("place", [".", "../linked"])
def test_a_project_in_a_subfolder_checks_only_its_own_files(ungated, place):
    ungated.configure('exclude = ["fixtures"]', folder="sub")
    ungated.git("worktree", "add", "-q", "../linked")
    checkout = Project(ungated.root / place, ungated.home)
    checkout.stage("a.txt", CONFLICT)
    checkout.accepts(f"git commit -m Save -m '{TRAILER}'")
    checkout.stage("sub/fixtures/c.txt", CONFLICT)
    checkout.write("sub/b.txt", CONFLICT)
    assert checkout.refuses("git commit -am Save").splitlines()[1:] == [
        "- sub/b.txt:1: [conflicts] Resolve this conflict and delete its markers."
    ]


def test_a_nested_project_has_its_own_settings(gated):
    gated.configure('conflicts = "off"', folder="sub")
    gated.stage("sub/b.txt", CONFLICT)
    gated.accepts()
    gated.refuses(BAD_CONTENT["all"], env=TEXTS)


def test_a_config_that_cannot_be_read_blocks(gated):
    gated.write(".everyagent/config.toml", '[gate]\nsecrets = "blok"\n')
    assert "NOT CHECKED: .everyagent/config.toml" in gated.refuses("git commit -am Save")


def test_a_branch_without_everyagent_is_left_alone(gated):
    gated.accepts(f"git switch -qc old HEAD~; {WRITE_CONFLICT}; git commit -am Save", env=TEXTS)


def test_an_ordinary_commit_loads_neither_scanner_nor_plan(gated):
    gated.stage("code.py", "import os\n\napi_key = os.environ['API_KEY']\n")
    gated.write(".git/text", "Read the key from the environment\n")
    profile = {"PYTHONPROFILEIMPORTTIME": "1", "GIT_EDITOR": ":"}

    def loaded(*arguments):
        lines = gated.run("hook", "git", *arguments, env=profile).stderr.splitlines()
        return {line.rpartition("|")[2].strip() for line in lines}

    heavy = {"kingfisher_sdk", "click", "wcmatch", "everyagent.sync.engine"}
    assert heavy & (index := loaded("pre-commit")) == set() and "everyagent.secrets.prefilter" in index
    assert (heavy | {"everyagent.gate.attribution"}) & loaded("commit-msg", ".git/text") == set()
