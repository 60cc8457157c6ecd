"""Generates `croupier.v1` as the package is built, so that nobody who installs it needs protoc."""

import subprocess
import sys
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Generate(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        proto, source = Path(self.root, "../../proto").resolve(), Path(self.root, "src")
        # A source distribution has no proto files, and holds what was generated from them.
        if files := list(proto.glob("croupier/v1/*.proto")):
            outputs = [f"--{kind}_out={source}" for kind in ("python", "pyi", "grpc_python")]
            subprocess.run([sys.executable, "-m", "grpc_tools.protoc", f"-I{proto}", *outputs, *files], check=True)
            (source / "croupier/v1/__init__.py").touch()
