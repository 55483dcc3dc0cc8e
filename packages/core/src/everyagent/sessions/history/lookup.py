"""Finding the project that a session belongs to, so that any hit of `search --all` can be opened."""

from everyagent import project
from everyagent.sessions import picking
from everyagent.sessions.finder import Finder
from everyagent.sessions.history import index
from everyagent.support.errors import UserError


def finder_for(root: str, wanted: str) -> Finder:
    """Returns a finder for this project if it has such a session, and else for the project that has."""
    finder = Finder(root)
    if picking.matching(finder, wanted):
        return finder
    # No session is this new, so the files are listed and no conversation is read.
    with index.opened(index.Scope(root=root, since=float("inf"))) as opened:
        rows = opened.db.execute("SELECT DISTINCT cwd FROM sessions WHERE instr(name, ?)", [wanted])
        roots = {project.find_root(cwd) for (cwd,) in rows}
    if len(roots) > 1:
        raise UserError(
            f"Sessions of {len(roots)} projects match {wanted!r}. Give more of the id, or use `-C DIR`."
        )
    return Finder(roots.pop()) if roots else finder
