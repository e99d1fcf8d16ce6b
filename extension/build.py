"""Packs the desktop extension: `python extension/build.py FOLDER` writes FOLDER/pursefold.mcpb.

It holds this checkout's wheel and no library. The desktop app's uv installs that wheel, by its path, with the
libraries at the versions in requirements.lock.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
PACKER = "@anthropic-ai/mcpb@2.1.2"


def stage(folder: Path) -> None:
    builder = WheelBuilder(str(ROOT))
    (wheel,) = builder.build(directory=str(folder), versions=["standard"])
    version = builder.metadata.version
    manifest = json.loads((HERE / "manifest.json").read_text()) | {"version": version}
    (folder / "manifest.json").write_text(json.dumps(manifest, indent=2))
    shutil.copy(HERE / "server.py", folder)
    lock = (ROOT / "requirements.lock").read_text().splitlines()
    pins = [line.rstrip(" \\") for line in lock if line[:1].isalnum()]
    (folder / "pyproject.toml").write_text(
        f"""\
[project]
name = "pursefold-extension"
version = "{version}"
requires-python = "{builder.metadata.core.requires_python}"
dependencies = ["pursefold=={version}"]

[tool.uv]
package = false
constraint-dependencies = {json.dumps(pins, indent=4)}

# Never from an index, where the name may be someone else's.
[tool.uv.sources]
pursefold = {{ path = "{Path(wheel).name}" }}
"""
    )


def build(destination: Path) -> None:
    """The packer validates the manifest before it packs."""
    npx = shutil.which("npx") or sys.exit("The packer needs Node.js: npx was not found.")
    destination.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        stage(Path(folder))
        subprocess.run([npx, "--yes", PACKER, "pack", folder, destination / "pursefold.mcpb"], check=True)  # noqa: S603


if __name__ == "__main__":
    build(Path(sys.argv[1]).resolve())
