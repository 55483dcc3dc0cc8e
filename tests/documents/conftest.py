import pytest

from tests.scratch import Repo

FILES = ["src/db/pool.py", "src/web/page.tsx", "app/[id]/page.tsx", "README.md"]


@pytest.fixture(scope="package")
def template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("documents")
    repo = Repo(folder / "project", folder / "home")
    repo.git("init", "-q")
    for path in FILES:
        repo.write(path, "pass\n")
    repo.write("AGENTS.md", "Be brief.\n")
    repo.run("init", "--docs", "--host=claude", "--host=codex", "--host=gemini", "--host=cline")
    repo.commit()
    return repo
