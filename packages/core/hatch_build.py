"""What a wheel has besides the source: the folder `shared/`, and the index of the secret rules."""

import platform
import sys
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

SCANNER = "kingfisher-secret-scanner"


class AddFiles(BuildHookInterface):
    def dependencies(self) -> list[str]:
        if self._is_python_too_old():
            return []
        return [one for one in self.metadata.core.dependencies if one.startswith((SCANNER, "platformdirs"))]

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = TemporaryDirectory()
        if version == "editable":
            return
        if not Path(self.root, "src/everyagent/shared").is_dir():  # An sdist has it there already.
            target = "src/everyagent/shared" if self.target_name == "sdist" else "everyagent/shared"
            build_data["force_include"][str(Path(self.root).parent.parent / "shared")] = target
        if self.target_name == "wheel" and self._build_rule_index(Path(self._scratch.name)):
            build_data["force_include"][self._scratch.name] = "everyagent/secrets/rules"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()

    def _is_python_too_old(self) -> bool:
        """pip compares the versions only after the build, so the build has to succeed for it to say so."""
        return not self.metadata.core.python_constraint.contains(platform.python_version(), prereleases=True)

    def _build_rule_index(self, folder: Path) -> bool:
        if self._is_python_too_old():
            return False
        sys.path.insert(0, str(Path(self.root, "src")))
        from everyagent.secrets import rule_index

        try:
            rule_index.build(str(folder))
        except ImportError:  # The scanner does not load on this system, and the gate will say so.
            return False
        # The rules are the scanner's, so its license and notices go with them.
        for file in metadata.files(SCANNER) or ():
            if file.parent.name == "licenses":
                (folder / file.name).write_bytes(file.read_binary())
        return True
