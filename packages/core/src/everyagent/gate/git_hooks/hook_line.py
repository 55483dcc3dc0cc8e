"""Adding our line to the text of a hook, and taking it out again."""

import re

from everyagent.gate.git_hooks.hook_scripts import CALL, LINE

_NEW_FILE_HEADER = b"#!/bin/sh\n# Created by everyagent. Add your own commands below.\n"
# The interpreter, and the line with which husky 8 starts the script a second time.
_PREAMBLE = re.compile(rb"(?:#![^\n]*\n)?(?:\s*\. [^\n]*husky\.sh[^\n]*\n)?")
_SHELL = re.compile(rb"#![^\n]*[/ ](?:a|ba|da|k|z)?sh(?:\.exe)?(?:\s|$)")

# Git LFS installs its `pre-push` only if the first 1,024 bytes of that file are blank or are its own script,
# and without that hook a push uploads no content. So our line has to start after those bytes.
_LFS_PADDING = b" " * 1024
_LFS_SCRIPT = re.compile(rb'#!/bin/sh\n(?:command -v git-lfs [^\n]*\n)?git lfs pre-push "\$@"\n')
# A file that LFS may overwrite. Git runs it with `sh`, although it names no interpreter.
REPLACEABLE_BY_LFS = _LFS_PADDING + f"{LINE}\n".encode()
# LFS has read the list of pushed refs by then, so the current branch stands in for it.
_AFTER_LFS = _LFS_PADDING + f'[ $? = 0 ] && echo "HEAD HEAD HEAD 0" | {LINE}\n'.encode()


def is_in(text: bytes) -> bool:
    return CALL.encode() in text


def can_be_added(text: bytes) -> bool:
    """Whether the hook is a shell script. Git gives one that names no interpreter to `sh`."""
    return bool(_SHELL.match(text)) if text.startswith(b"#!") else b"\0" not in text


def added(text: bytes) -> bytes:
    """Our line goes first, because the script may end with `exec` or `exit`. Empty text makes a new hook."""
    if _LFS_SCRIPT.fullmatch(text):
        return text + _AFTER_LFS
    text = text or _NEW_FILE_HEADER
    preamble = _PREAMBLE.match(text if b"\n" in text else text + b"\n")
    assert preamble
    line_end = b"\r\n" if b"\r\n" in text else b"\n"
    return preamble[0] + LINE.encode() + line_end + text[preamble.end() :]


def removed(text: bytes) -> bytes:
    """Returns no bytes if all of the file was ours. A call that the team wrote in another way stays."""
    lines = text.splitlines(keepends=True)
    rest = b"".join(line for line in lines if not line.rstrip().endswith(LINE.encode()))
    return b"" if rest.replace(b"\r", b"") == _NEW_FILE_HEADER else rest
