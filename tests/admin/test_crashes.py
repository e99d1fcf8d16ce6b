"""A few rounds of bench/crashes.py."""

import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow

SCRIPT = Path(__file__).parents[2] / "bench" / "crashes.py"


def test_kills_during_writes_uploads_and_deliveries_lose_nothing_and_leave_nothing_half_done():
    done = subprocess.run([sys.executable, SCRIPT, "--rounds", "2"], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout.startswith("2 kills")) == (0, True), done.stderr
