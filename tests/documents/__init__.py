DOCS = ".everyagent/docs"


def decision_body(text):
    return f"## Context\n\nIt came up.\n\n## Decision\n\n{text}\n"


def write_decision(repo, name, text="So it is.", folder=DOCS, **fields):
    """Writes an accepted decision directly, as a person would in an editor."""
    fields = {"type": "decision", "title": name, "status": "accepted"} | fields
    front = "".join(f"{key}: {value}\n" for key, value in fields.items() if value)
    repo.write(f"{folder}/{name}.md", f"---\n{front}---\n{decision_body(text)}")


def configure(repo, text):
    repo.write(".everyagent/config.toml", f"{repo.read('.everyagent/config.toml')}\n{text}\n")


def found_ids(repo, *arguments):
    return [one["id"] for one in repo.report("docs", *arguments)["documents"]]
