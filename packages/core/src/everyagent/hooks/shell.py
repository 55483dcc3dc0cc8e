"""Parsing a shell script with the Bash grammar. Nothing is run, and the commands of every branch count."""

import re
import shlex
from collections.abc import Iterator

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from everyagent.support.light_record import LightRecord

MAX_NESTING = 8  # How many levels of `bash -c`, `eval` and aliases callers follow.
SHELLS = {"sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "powershell", "cmd"}
_CHANGE_EVERY_PATH = {
    *("rm", "mv", "unlink", "rmdir", "trash", "truncate", "tee"),
    *("remove-item", "rename-item", "del"),
}
_CHANGE_LAST_PATH = {"cp", "ln", "install"}
FILE_CHANGING_PROGRAMS = {"chmod", "sed", "find"} | _CHANGE_EVERY_PATH | _CHANGE_LAST_PATH

_PARSER = Parser(Language(tree_sitter_bash.language()))
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)(?:\[[@*]\])?\}")
Variables = dict[str, str]


class Script(LightRecord):
    # The words of each simple command.
    commands: list[list[str]]
    # `NAME=value`, alone or before a command.
    assignments: list[str]
    # The targets of output redirections.
    outputs: list[str]
    # Here-documents and here-strings.
    inputs: list[str]
    # The files of input redirections.
    input_files: list[str]


def parse(text: str) -> Script:
    text = text.replace("\r\n", "\n").replace("\\\n", "")
    script, variables = Script([], [], [], [], []), Variables()
    if not _collect(text, script, variables):
        # The grammar fails on some valid here-documents, and may then miss a command. So try each line too.
        for line in text.splitlines():
            _collect(re.sub(r"<<-?\s*[\w'\"\\]+", "", line), script, variables)
    return script


def program_name(word: str) -> str:
    """Returns "git" for `/usr/bin/git`, `Git.exe` and `$(which git)`."""
    return re.split(r"[/\\ ]", word.rstrip(")`"))[-1].lower().removesuffix(".exe")


def changed_files(program: str, arguments: list[str]) -> list[str]:
    """Returns the files that a command would overwrite, move, delete or make unusable."""
    paths = [word for word in arguments if not word.startswith("-")]
    if program in _CHANGE_LAST_PATH:
        return paths[-1:]
    if program in _CHANGE_EVERY_PATH or _has_changing_options(program, " ".join(["", *arguments])):
        return paths
    return []


def inner_scripts(program: str, arguments: list[str], script: Script) -> list[str]:
    """Returns the texts that a command of `script` may run as shell code, such as that of `bash -c`."""
    if program == "eval":
        return [" ".join(arguments)]
    if program == "find":
        return [shlex.join(arguments)]
    if program not in SHELLS:
        return []
    for position, word in enumerate(arguments):
        if re.fullmatch(r"-[a-z]*c[a-z]*|(?i:-command|/c)", word):
            rest = arguments[position + 1 :]
            return [*rest, shlex.join(rest)]
    if any(not word.startswith("-") for word in arguments):
        return []
    # A shell that is given no script reads one from its input: a here-document, or a pipe from `echo`.
    echoed = [" ".join(words[1:]) for words in script.commands if words[:1] == ["echo"]]
    return [*script.inputs, *echoed]


def _has_changing_options(program: str, arguments: str) -> bool:
    if program == "chmod":
        keeps_executable = re.search(r" ([ugoa]*\+\w+|0?[57]\d\d) ", arguments)
        return not keeps_executable
    if program == "sed":
        return bool(re.search(r" (-\w*i|--in-place)", arguments))
    if program == "find":
        may_exclude_paths = re.search(r" (-not|!|-prune) ", arguments)
        return bool(re.search(r" -(delete|exec (rm|mv|chmod))", arguments)) and not may_exclude_paths
    return False


def _collect(text: str, script: Script, variables: Variables) -> bool:
    """Adds what the text contains to `script`, and returns whether it parsed without errors."""
    root = _PARSER.parse(text.encode(errors="replace")).root_node
    for node in _walk(root):
        match node.type:
            case "command":
                parts = [*node.children_by_field_name("name"), *_arguments(node)]
                script.commands.append([word for part in parts for word in _words(part, variables)])
            case "variable_assignment":
                script.assignments.append(_literal(node, variables))
                name, _, value = _literal(node, {}).partition("=")
                variables[name] = value
            case "file_redirect":
                is_output = any(">" in child.type for child in node.children)
                files = script.outputs if is_output else script.input_files
                targets = node.children_by_field_name("destination")
                files.extend(_literal(target, variables) for target in targets[:1])
            case "heredoc_body" | "herestring_redirect":
                script.inputs.append(_literal(node, variables).removeprefix("<<<"))
    return not root.has_error


def _arguments(command: Node) -> Iterator[Node]:
    """Includes the words after a redirection, which the grammar attaches to the redirection."""
    yield from command.children_by_field_name("argument")
    statement = command.parent
    if statement and statement.type in ("list", "pipeline") and not command.next_sibling:
        statement = statement.parent
    if statement and statement.type == "redirected_statement":
        for redirect in statement.children_by_field_name("redirect"):
            for part in (redirect, *redirect.children_by_field_name("redirect")):
                yield from part.children_by_field_name("destination")[1:]
                yield from part.children_by_field_name("argument")


def _walk(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending.extend(reversed(node.children))


def _words(node: Node, variables: Variables) -> list[str]:
    """The shell splits an unquoted variable, and `"${array[@]}"`, into several words."""
    value = _literal(node, variables)
    is_split = node.type.endswith("expansion") or (node.type == "string" and "[@]" in _source(node))
    return value.split() if is_split else [value]


def _literal(node: Node, variables: Variables) -> str:
    """Returns a word without its quoting. Variables that the script itself sets are expanded."""
    text = _source(node)
    match node.type:
        case "command_name" | "concatenation" | "variable_assignment" | "herestring_redirect":
            return "".join(_literal(child, variables) for child in node.children)
        case "array":
            return " ".join(_literal(child, variables) for child in node.named_children)
        case "raw_string":
            return text[1:-1]
        case "ansi_c_string":
            return text[2:-1].encode().decode("unicode_escape", errors="replace")
        case "word":
            # In PowerShell, the backslashes of `.git\hooks` are not escapes.
            return text if ".git\\" in text else re.sub(r"\\(.)", r"\1", text)
        case "string":
            text = re.sub(r'\\([$`"\\])', r"\1", text[1:-1])
    return _VARIABLE.sub(lambda found: variables.get(found[1] or found[2], found[0]), text)


def _source(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
