"""The ways in which a commit is made, through real git."""

import os

import pytest

from tests.gate.project import CONFLICT, OTHER_TOKEN, TOKEN, TRAILER, Project

TEXTS = {"BAD": CONFLICT, "TRAILER": TRAILER}
SPOIL = 'printf %s "$BAD" > a.txt'
EDIT = "echo more >> a.txt"

BAD_CONTENT = {
    "staged": f"{SPOIL}; git add a.txt; git commit -m Save",
    "new file in a new folder": 'mkdir -p x/y; echo "$BAD" > x/y/z; git add -A && git commit -m Save',
    "mended only on disk": f"{SPOIL}; git add a.txt; echo fine > a.txt; git commit -m Save",
    "all": f"{SPOIL}; git commit -am Save",
    "by path": f"{SPOIL}; git commit -m Save a.txt",
    "from a subfolder": f"{SPOIL}; cd sub; git commit -m Save ../a.txt",
    "nested shell": f"{SPOIL}; bash -c 'git commit -am Save'",
    "script": f"{SPOIL}; echo 'git commit -am Save' > ship.sh; sh ship.sh",
    "alias": f"{SPOIL}; git config alias.ship 'commit -am Save'; git ship",
    "amend": f"{SPOIL}; git commit -a --amend --no-edit",
    "renamed and spoilt": 'git mv a.txt c.txt; echo "$BAD" >> c.txt; git commit -am Save',
    "marked as binary": f"echo '* -diff' > .gitattributes; {SPOIL}; git commit -am Save",
    "explicit folders": f"{SPOIL}; cd sub; git --git-dir=../.git --work-tree=.. commit -am Save",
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
FINE = {
    "clean": f"{EDIT}; git commit -am Save",
    "human co-author": f"{EDIT}; git commit -am Save -m 'Co-authored-by: Pair <pair@example.com>'",
    "bad file left out": f'echo "$BAD" > scratch.txt; {EDIT}; git commit -am Save',
    "mended in the same call": f"{SPOIL}; git add a.txt; echo fine > a.txt; git commit -am Save",
    "another path": f"{SPOIL}; git add a.txt; echo more >> sub/b.txt; git commit -m Save sub",
    "a person's --no-verify": f"{SPOIL}; git commit -am Save --no-verify",
    "deletion": "git rm -q a.txt; git commit -m Save",
    "empty": "git commit --allow-empty -m Save",
    "link and submodule": "ln -s nowhere l; git init -q m; git -C m commit -q --allow-empty -m M;"
    " git add -A 2>/dev/null; git commit -m Save",
    "trailer in the verbose diff": 'echo "$TRAILER" >> a.txt; GIT_EDITOR=true git commit -avem Save',
}


@pytest.mark.parametrize("way", BAD_CONTENT)
def test_bad_content_is_refused(gated, way):
    assert "[conflicts]" in gated.refuses(BAD_CONTENT[way], env=TEXTS)


@pytest.mark.parametrize("way", BAD_MESSAGE)
def test_attribution_is_refused(gated, way):
    assert "commit message:3: [attribution]" in gated.refuses(f"{EDIT}; {BAD_MESSAGE[way]}", env=TEXTS)


@pytest.mark.parametrize("way", FINE)
def test_a_good_commit_passes_in_silence(gated, way):
    assert gated.accepts(FINE[way], env=TEXTS) == ""


def test_the_refusal_is_a_work_list_and_changes_nothing(gated):
    gated.stage("sub/b.txt", f"two\n{CONFLICT}")
    gated.stage(".DS_Store", "x")
    before = gated.snapshot(), gated.git("write-tree")
    assert gated.refuses() == (
        "everyagent refused the commit. Mend these, stage the changes, and commit again:\n"
        "- sub/b.txt:2: [conflicts] Resolve this conflict and delete its markers.\n"
        "- .DS_Store: [junk, does not block] This does not belong in git."
        " Run `git rm --cached` on it, and ignore it.\n"
    )
    assert (gated.snapshot(), gated.git("write-tree")) == before


def test_the_first_commit(repo):
    project = Project(repo.root, repo.home)
    project.run("init", "--host", "claude")
    project.write("a.txt", CONFLICT)
    assert "a.txt:1" in project.refuses("git add -A; git commit -m First")
    project.accepts("echo fine > a.txt; git add -A; git commit -m First")


def test_odd_names_cannot_forge_the_list(gated):
    for name in ("-a b", "*", ":(top)x", "naïve", "line\nbreak", os.fsdecode(b"latin\xe9")):
        gated.stage(name, CONFLICT)
    places = [line.partition(":1: ")[0] for line in gated.refuses().splitlines()[1:]]
    assert places == ["- *", "- -a b", "- :(top)x", "- latin\\udce9", "- line\\nbreak", "- naïve"]
    assert len(gated.found()) == 6


def test_old_faults_do_not_block_but_new_ones_do(gated):
    old = "".join(f"line {n}\n" for n in range(30)) + f"{CONFLICT}key = {TOKEN}\n"
    gated.write("old.txt", old)
    gated.write("big.txt", "some words\n" * 100_000)
    gated.commit()
    gated.accepts("git mv old.txt moved.txt; echo more | tee -a moved.txt big.txt; git commit -am Save")
    gated.stage("moved.txt", f"{old}key = {OTHER_TOKEN}\n{CONFLICT}")
    assert gated.found() == [("secrets", "moved.txt", 37), ("conflicts", "moved.txt", 38)]


@pytest.fixture
def forked(gated):
    """`topic` holds a fault that is already in the repository, and has its own a.txt."""
    gated.git("switch", "-qc", "topic")
    gated.write("legacy.txt", CONFLICT)
    gated.write("a.txt", "theirs\n")
    gated.commit()
    gated.git("switch", "-q", "main")
    return gated


def test_a_merge_is_judged_for_what_it_adds(forked):
    forked.write("a.txt", "ours\n")
    forked.commit()
    forked.git("merge", "topic", expect=1)
    assert forked.found() == [("conflicts", "a.txt", 1)]
    said = forked.refuses("git commit -a --no-edit")
    assert "a.txt:1" in said and "legacy.txt" not in said
    forked.accepts("echo both > a.txt; git commit -a --no-edit")


def test_a_merge_without_conflict(forked):
    assert "[attribution]" in forked.refuses(f"git merge --no-ff topic -m Merge -m '{TRAILER}'")
    forked.accepts("git merge --abort; git merge --no-ff topic -m Merge")


def test_a_mailed_patch(forked):
    assert "legacy.txt:1" in forked.refuses("git format-patch -1 topic --stdout | git am")


def test_a_linked_worktree(gated):
    gated.git("worktree", "add", "-q", "../linked")
    linked = Project(gated.root.parent / "linked", gated.home)
    assert "a.txt:1" in linked.refuses(BAD_CONTENT["all"], env=TEXTS)
    linked.accepts("echo fine > a.txt; git commit -am Save")


@pytest.mark.parametrize("place", [".", "../linked"])
def test_a_project_below_the_top_judges_only_its_own(bare, place):
    bare.configure('exclude = ["fixtures"]', folder="sub")
    bare.git("worktree", "add", "-q", "../linked")
    checkout = Project(bare.root / place, bare.home)
    checkout.stage("a.txt", CONFLICT)
    checkout.accepts(f"git commit -m Save -m '{TRAILER}'")
    checkout.stage("sub/fixtures/c.txt", CONFLICT)
    checkout.write("sub/b.txt", CONFLICT)
    assert checkout.refuses("git commit -am Save").splitlines()[1:] == [
        "- sub/b.txt:1: [conflicts] Resolve this conflict and delete its markers."
    ]


def test_an_inner_project_has_its_own_policy(gated):
    gated.configure('conflicts = "off"', folder="sub")
    gated.stage("sub/b.txt", CONFLICT)
    gated.accepts()
    gated.refuses(BAD_CONTENT["all"], env=TEXTS)


def test_a_config_that_cannot_be_read_blocks(gated):
    gated.write(".everyagent/config.toml", '[gate]\nsecrets = "blok"\n')
    assert "NOT CHECKED: .everyagent/config.toml" in gated.refuses("git commit -am Save")


def test_a_branch_without_everyagent_is_left_alone(gated):
    gated.accepts(f"git switch -qc old HEAD~; {SPOIL}; git commit -am Save", env=TEXTS)


def test_an_ordinary_commit_loads_neither_scanner_nor_plan(gated):
    gated.stage("code.py", "import os\n\napi_key = os.environ['API_KEY']\n")
    gated.write(".git/text", "Read the key from the environment\n")
    profile = {"PYTHONPROFILEIMPORTTIME": "1", "GIT_EDITOR": ":"}

    def loaded(*arguments):
        lines = gated.run("hook", "git", *arguments, env=profile).stderr.splitlines()
        return {line.rpartition("|")[2].strip() for line in lines}

    heavy = {"kingfisher_sdk", "click", "wcmatch", "everyagent.sync.engine"}
    assert heavy & (index := loaded("pre-commit")) == set() and "everyagent.secrets.prefilter" in index
    assert (heavy | {"msgspec", "subprocess"}) & loaded("commit-msg", ".git/text") == set()
