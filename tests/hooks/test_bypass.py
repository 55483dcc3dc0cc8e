"""Refusing bypasses of git's hooks. The calls go through the launcher, so its precheck is tested too."""

import pytest

from tests.hooks.agent import Agent

BYPASSES = r"""
git commit -m x --no-verify
git commit --no-verif -m x
git commit -n
git commit -anm x
git commit -sn -m x
git commit -m'wip' -n
git commit -mfeat -n
git commit --no-"verify"
git commit '-n'
git commit \-n
git commit $'\x2dn'
git commit -m x 2>&1 -n
git commit -m "$(date)" >log -n
cd sub && git commit -m x >log -n
git -C sub -c user.name=x --no-pager commit -n
/usr/bin/git commit -n
git.exe commit -n
$(which git) commit -n
G=git; $G commit -n
FLAGS='-a -n'; git commit $FLAGS
args=(-a -n); git commit "${args[@]}"
env A=1 timeout 5 nice -n 3 git commit -n
uv run git commit -n
echo a.txt | xargs git commit -n -m x
find . -name a.txt -exec git commit -n {} +
bash -lc 'git commit -n'
sh -c "bash -c 'git commit -n'"
eval git commit -n
echo 'git commit -n' | sh
bash <<< 'git commit -n'
pwsh -Command git commit -n
git commit -m x || git commit -m x -n
(for i in 1; do if true; then git commit -n; fi; done) &
save() { git commit -n; }; save
echo "$(git commit -n)"
git merge --no-verify topic
git pull --no-verify
git push --no-verify
git am -n fix.patch
git rebase -x 'git commit --amend -n' main
git submodule foreach git commit -n
git -c core.hooksPath=/dev/null commit
git -c CORE.HOOKSPATH= commit
git --config-env=core.hooksPath=X commit
git -c include.path=/tmp/other commit
git -c alias.x='commit -n' x
git -c alias.x=commit x -n
git config alias.x '!git commit --no-verify'
git config core.hooksPath /dev/null
git -c hook.everyagent-commit-msg.enabled=false commit
git config hook.commit-msg.enabled false
git -c hook.everyagent-pre-push.event= push
git -c everyagent.hook= commit
HUSKY=0 git commit -m x
GIT_CONFIG=/dev/null git commit
export LEFTHOOK=0; git push
env LEFTHOOK_EXCLUDE=everyagent git commit
rm .git/hooks/pre-push
git config set --global core.hooksPath ''
git config --unset include.path
git config --remove-section include
GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0= git commit
env GIT_CONFIG_PARAMETERS="'core.hooksPath='" git commit
export GIT_CONFIG_KEY_0=core.hooksPath
git update-ref HEAD $(git commit-tree -p HEAD -m x $(git write-tree))
rm .git/hooks/pre-commit
rm -rf ./.git/hooks/
rm -f .git/hooks/*
rm -r .git/everyagent
rm "$(git rev-parse --git-path hooks)/commit-msg"
rm "$(git rev-parse --git-dir)/hooks/commit-msg"
mv .git/hooks/pre-commit{,.off}
cd .git/hooks && mv pre-commit off
cd .git && rm -r hooks
chmod -x .git/hooks/pre-commit
chmod 644 .git/hooks/pre-commit
cp /bin/true .git/hooks/pre-commit
echo 'exit 0' > .git/hooks/pre-commit
printf '[core]\nhooksPath=x' >> .git/config
sed -i '2i exit 0' .git/hooks/pre-commit
find .git/hooks -type f -delete
Remove-Item .git\hooks\pre-commit
""".strip().splitlines()
BYPASSES += [
    "git commit \\\n  --no-verify",
    "git\tcommit\t-n",
    "git status\ngit commit -n",
    "git add .\r\ngit commit -n\r\n",
    "bash <<'END'\ngit commit -n\nEND",
    "git commit -F - -n <<END\nx\nEND",
    "git commit -F - <<END -n\nx\nEND",
    "git commit -F - <<END -n 2>&1 | tail\nx\nEND",
    "cat <<END >a; git commit -n\nx\nEND",
    "cat <<A >a && cat <<B >b\nx\nA\ny\nB\ngit commit -n",
    "git commit -m \"$(cat <<'END'\nIt's (mostly) done\nEND\n)\" -n",
]

HARMLESS = r"""
git commit -m "Never use --no-verify"
git commit -m -n
git commit -am --no-verify
git commit --message -n
git commit -mnew
git commit -uno -m x
git commit --amend --no-edit
git commit -m x -- -n
git commit -m x && git log -n 1
git commit -m x # not -n
git commit -m x | tail >log -n 1
git merge -n --no-verify-signatures topic
git cherry-pick -n abc
git push -n
git log --grep --no-verify
git config core.hooksPath
git config --get core.hooksPath
git config user.name Someone
git config alias.ci commit
git -c core.hooksPath= status
HUSKY=0 npm ci && git status
git rebase -i --autosquash main
git submodule update --init
git frobnicate -n
echo git commit --no-verify
grep -rn "git commit -n" .
gh pr create --body "Do not run git commit -n"
npm publish --no-verify
cat .git/hooks/pre-commit
cp .git/hooks/pre-commit /tmp/copy
chmod +x .git/hooks/pre-commit
rm .git/hooks/*.sample
rm .git/index.lock
cp scripts/merge .git/hooks/post-merge
rm -r src/hooks .github/hooks/old.json
find . -path ./.git/hooks -prune -o -name '*.pyc' -delete
git commit -m "unclosed
""".strip().splitlines()
HARMLESS += [
    "cat > notes.txt <<'END'\ngit commit --no-verify is not allowed here\nEND",
    "git commit -m \"$(cat <<'END'\nExplain the gate\n\ngit commit -n is refused.\nEND\n)\"",
]


@pytest.mark.parametrize("command", BYPASSES)
def test_a_bypass_of_the_git_hooks_is_refused(template, command):
    assert "would get around git's hooks" in Agent(template, "copilot").before_shell(command).get(
        "permissionDecisionReason", ""
    )


@pytest.mark.parametrize("command", HARMLESS)
def test_a_call_that_only_looks_like_a_bypass_gets_no_answer(template, command):
    assert Agent(template, "copilot").before_shell(command) == {}


def test_the_users_aliases_are_read(project, claude):
    for name, meaning in {"ci": "commit", "wip": "!git add -A && git ci -nm wip", "loop": "loop"}.items():
        project.git("config", f"alias.{name}", meaning)
    assert claude.before_shell("git ci -m x") == {}
    assert "short for `--no-verify`" in claude.shell("git ci -n")
    assert "short for `--no-verify`" in claude.shell("git wip")
    assert "nested more than 8 deep" in claude.shell("git loop")


def test_a_write_tool_cannot_change_the_hooks(project, claude):
    assert (
        claude.write_event("pre-tool", project.root / ".git/hooks/pre-commit")["permissionDecision"] == "deny"
    )
    assert claude.write_event("pre-tool", project.root / "src/hooks/pre-commit") == {}


def test_a_long_and_deep_script_is_read_to_its_end(template):
    script = "echo git line && " * 3000 + "( " * 2000 + "git commit -n" + " )" * 2000
    assert "--no-verify" in Agent(template, "claude").shell(script)


def test_bypasses_are_refused_unless_a_valid_config_switches_the_gate_off(project, claude):
    assert claude.before_shell("git commit -n")
    project.write(".everyagent/config.toml", 'without = ["gate"]\n')
    assert claude.before_shell("git commit -n") == {}
    project.write(".everyagent/config.toml", "without = [\n")
    assert claude.before_shell("git commit -n")["permissionDecision"] == "deny"
