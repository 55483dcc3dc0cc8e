"""The simple commands in a shell script, by the Bash grammar. Nothing is run, and no branch is chosen."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

_PARSER = Parser(Language(tree_sitter_bash.language()))
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)(?:\[[@*]\])?\}")
Variables = dict[str, str]


class Script(NamedTuple):
    commands: list[list[str]]
    # `NAME=value`, alone or before a command.
    assignments: list[str]
    # The targets of output redirections.
    outputs: list[str]
    # Here-documents and here-strings.
    inputs: list[str]


def parse(text: str) -> Script:
    text = text.replace("\r\n", "\n").replace("\\\n", "")
    script, variables = Script([], [], [], []), Variables()
    if not _collect(text, script, variables):
        # The grammar trips over some valid here-documents and may then hide a command. Any line may be one.
        for line in text.splitlines():
            _collect(re.sub(r"<<-?\s*[\w'\"\\]+", "", line), script, variables)
    return script


def _collect(text: str, script: Script, variables: Variables) -> bool:
    """Whether the grammar understood all of the text."""
    root = _PARSER.parse(text.encode(errors="replace")).root_node
    for node in _walk(root):
        match node.type:
            case "command":
                parts = [*node.children_by_field_name("name"), *_arguments(node)]
                script.commands.append([word for part in parts for word in _words(part, variables)])
            case "variable_assignment":
                script.assignments.append(_literal(node, variables))
                name, _, variables[name] = _literal(node, {}).partition("=")
            case "file_redirect" if any(">" in child.type for child in node.children):
                targets = node.children_by_field_name("destination")
                script.outputs.extend(_literal(target, variables) for target in targets[:1])
            case "heredoc_body" | "herestring_redirect":
                script.inputs.append(_literal(node, variables).removeprefix("<<<"))
    return not root.has_error


def _arguments(command: Node) -> Iterator[Node]:
    """With the words that follow a redirection, which the grammar hangs on the redirection."""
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
    value = _literal(node, variables)
    is_split = node.type.endswith("expansion") or (node.type == "string" and "[@]" in _source(node))
    return value.split() if is_split else [value]


def _literal(node: Node, variables: Variables) -> str:
    """A word without its quoting, with the variables that the script itself sets filled in."""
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
            # In PowerShell, the backslashes of `.git\hooks` are no escapes.
            return text if ".git\\" in text else re.sub(r"\\(.)", r"\1", text)
        case "string":
            text = re.sub(r'\\([$`"\\])', r"\1", text[1:-1])
    return _VARIABLE.sub(lambda found: variables.get(found[1] or found[2], found[0]), text)


def _source(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
