"""Files that a released everyagent wrote, kept to prove that today's code still opens them.

Each scenario is one JSON file, so that no host or tool takes its contents for live settings. It holds a
scratch folder with a `project` and a `home`, and the project's history as `git fast-export` prints it.
Absolute paths are placeholders, and so are the digests of texts that contain such a path.
"""

import base64
import hashlib
import json
import sys
import sysconfig
import time
import zlib
from pathlib import Path

import everyagent
from tests.scratch import Repo

FIXTURES = Path(__file__).parent / "d025aca"


def digest(text):
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def restore(scenario, folder):
    """Unpacks a scenario into `folder`, and returns its project."""
    frozen = json.loads((FIXTURES / f"{scenario}.json").read_text())
    values = {
        "@FOLDER@": str(folder),
        "@NOW@": str(int(time.time()) - 1),
        "@PYTHON@": sys.executable,
        "@LIBRARIES@": sysconfig.get_path("purelib"),
        "@SOURCE@": str(Path(everyagent.__path__[0]).parent),
    }
    for placeholder, text in frozen["digests"].items():
        values[placeholder] = digest(_fill(text, values))

    repo = Repo(folder / "project", folder / "home")
    repo.git("init", "-q")
    repo.git("fast-import", "--quiet", stdin="".join(frozen["history"]))
    for name, file in frozen["files"].items():
        _write(folder / _fill(name, values), file, values)
    for dot_git in folder.rglob(".git"):
        repo.git("reset", "-q", cwd=dot_git.parent)  # Builds the index, which is not kept.
    return repo


def _write(path, file, values):
    path.parent.mkdir(parents=True, exist_ok=True)
    if "link" in file:
        path.symlink_to(_fill(file["link"], values))
        return
    if "lines" in file:
        path.write_bytes(_fill("".join(file["lines"]), values).encode())
    else:
        path.write_bytes(zlib.decompress(base64.b64decode(file["zlib"])))
    path.chmod(int(file["mode"], 8))


def _fill(text, values):
    for placeholder, value in values.items():
        text = text.replace(placeholder, value)
    return text
