"""Judging a page with axe-core, which npm fetches for the test run."""

import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest

AXE = "axe-core@4.14.1"
WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]


@cache
def _axe_source():
    npm = shutil.which("npm") or pytest.skip("axe-core needs npm")
    with tempfile.TemporaryDirectory() as folder:
        quietly = ["--prefer-offline", "--ignore-scripts", "--no-audit", "--no-fund", "--no-save", "--silent"]
        subprocess.run([npm, "install", *quietly, "--prefix", folder, AXE], check=True)
        return Path(folder, "node_modules/axe-core/axe.min.js").read_text()


def violations(page, rules=None):
    """What breaks WCAG 2.2 AA, or just these axe rules, in the page as it is now: a line for each element."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(f"() => {{ {_axe_source()} }}")  # Unlike a script tag, this is not subject to the CSP.
    only = {"type": "rule", "values": rules} if rules else {"type": "tag", "values": WCAG_22_AA}
    options = {"runOnly": only, "resultTypes": ["violations"], "preload": False}
    found = page.evaluate("async (options) => (await axe.run(document, options)).violations", options)
    return [
        f"{rule['id']} at {node['target'][0]}: {' '.join(node['failureSummary'].split())}"
        for rule in found
        for node in rule["nodes"]
    ]
