"""npm packages for the tests. They are installed once, outside the checkout."""

import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import playwright
import pytest
from platformdirs import user_cache_path

# The conformance suite needs Node.js 22, which is newer than Debian's. Playwright brings one.
NODE = Path(playwright.__file__).parent / "driver" / "node"


def npm_package(name, version):
    """The folder of the installed package."""
    if not shutil.which("npm"):
        pytest.skip("needs npm on the PATH")
    cache = user_cache_path("pursefold-tests", ensure_exists=True)
    prefix = cache / f"{name.replace('/', '+')}@{version}"
    if not prefix.exists():
        # Installed aside and then moved, so that no test meets half a package.
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            draft = Path(scratch, "draft")
            options = ["--prefix", draft, "--ignore-scripts", "--no-audit", "--no-fund"]
            subprocess.run(["npm", "install", *options, f"{name}@{version}"], check=True)
            with suppress(OSError):  # Another process was first.
                draft.rename(prefix)
    return prefix / "node_modules" / name
