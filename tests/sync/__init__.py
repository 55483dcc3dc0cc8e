from everyagent.formats import frontmatter, structured


def init(repo, *hosts, **options):
    """Sets up the files alone; the gate, the hooks and the documents have their own tests."""
    chosen = [f"--host={host}" for host in hosts] or ["--all"]
    return repo.run("init", *chosen, "--without=gate,hooks,docs", **options)


def skill(name, body="Do it.", extra=""):
    return f"---\nname: {name}\ndescription: About {name}\n{extra}---\n{body}\n"


def table(repo, path):
    return structured.read((repo.root / path).read_bytes(), path)


def document(repo, path):
    return frontmatter.read((repo.root / path).read_bytes(), path)


def files_containing(repo, marker):
    """The files that hold `marker`."""
    return sorted(
        path
        for path, file in repo.snapshot().items()
        if isinstance(file, tuple) and marker.encode() in file[0]
    )


def replace(repo, path, old, new):
    assert old in repo.read(path)
    repo.write(path, repo.read(path).replace(old, new))
