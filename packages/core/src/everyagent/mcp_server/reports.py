"""The read-only MCP tools. Each returns the report of the command with the same name."""

import msgspec

from everyagent import project


def check() -> str:
    """Check the uncommitted files as the commit gate would. The project's own commands are not run."""
    from everyagent.gate import written_files

    return written_files.report_uncommitted(project.find_root())


def status() -> str:
    """The project's hosts, drift, gate and latest work."""
    from everyagent.status import of

    return msgspec.json.encode(of(project.find_root())).decode()


def doctor() -> str:
    """What is wrong in the agent setup or will be silently ignored, with the remedy."""
    from everyagent.doctor import checks, context

    return msgspec.json.encode({"findings": checks.run(context.Setup(project.find_root()))}).decode()


def handoff(host: str = "", session: str = "") -> str:
    """The brief of another agent's latest session here, to continue its work."""
    from everyagent.hosts import catalog
    from everyagent.sessions import brief, brief_markdown

    return brief_markdown.render(
        brief.build(project.find_root(), hosts=catalog.ids_in([host] if host else []), session=session)
    )


def loop_status(name: str = "") -> str:
    """The state of an unattended loop, by default the latest, and the results of its rounds."""
    from everyagent.loops import store

    return msgspec.json.encode(store.find(project.find_root(), name).load_current().report()).decode()
