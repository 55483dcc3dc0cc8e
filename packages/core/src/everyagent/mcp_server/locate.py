"""Finding the project for a server that its host started elsewhere, as Cursor does in the home folder."""

import inspect
import os
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Annotated
from urllib.request import url2pathname

from mcp.server.mcpserver import Context, ListRoots, Resolve
from mcp.types import ListRootsResult

from everyagent import project

# Hosts set these for the servers that they start. The second is Cursor's, and may list several folders.
_VARIABLES = ("CLAUDE_PROJECT_DIR", "WORKSPACE_FOLDER_PATHS")


def started_in_project() -> bool:
    """A repository of dotfiles in the home folder is not what the user works on."""
    root = project.find_root()
    return root != os.path.realpath(os.path.expanduser("~")) and _is_project(root)


def in_hosts_project(function: Callable[..., str]) -> Callable[..., str]:
    """Wraps a tool so that it first changes to the host's project. The SDK fills in `host_roots`."""

    @wraps(function)
    def call(host_roots: ListRootsResult, **arguments: object) -> str:
        roots = [project.find_root(folder) for folder in _folders(host_roots) if os.path.isdir(folder)]
        for root in [*filter(project.is_set_up, roots), *filter(_is_project, roots)][:1]:
            os.chdir(root)
        return function(**arguments)

    kind = Annotated[ListRootsResult, Resolve(_ask_for_roots)]
    signature = inspect.signature(function)
    extra = inspect.Parameter("host_roots", inspect.Parameter.KEYWORD_ONLY, annotation=kind)
    call.__dict__["__signature__"] = signature.replace(parameters=[*signature.parameters.values(), extra])
    call.__annotations__ = function.__annotations__ | {"host_roots": kind}
    return call


def _ask_for_roots(context: Context) -> ListRoots | ListRootsResult:
    has_roots = context.client_capabilities and context.client_capabilities.roots is not None
    return ListRoots() if has_roots else ListRootsResult(roots=[])


def _folders(host_roots: ListRootsResult) -> Iterator[str]:
    """The variables come last, because a host may have inherited one from another."""
    for root in host_roots.roots:
        yield url2pathname(str(root.uri).removeprefix("file:"))
    for name in _VARIABLES:
        value = os.environ.get(name, "")
        yield from (value, *value.split(","))


def _is_project(root: str) -> bool:
    return project.is_set_up(root) or os.path.lexists(os.path.join(root, ".git"))
