"""No request to a route of the OpenAPI description gets a 500, or leaves a budget that cannot be read.

For a long run: FUZZ_EXAMPLES=100 .venv/bin/pytest tests/rest/test_fuzzing.py
"""

import json
import os
import random
from contextlib import suppress
from urllib.parse import quote, urlencode

import pytest
import schemathesis
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from pursefold.rest.router import PREFIX
from tests.support.routes import BUDGET_ROUTES, in_its_path, name_of
from tests.support.samples import Samples, furnish

EXAMPLES = int(os.environ.get("FUZZ_EXAMPLES", "2"))
# Writes come first, so that the reads meet what they stored, and deletes last, so that the others find their rows.
ROUTES = sorted(BUDGET_ROUTES, key=lambda route: {"GET": 1, "DELETE": 2}.get(route.method, 0))
AWKWARD = [
    *("a\0b", "a\ud800", "", "%_\\", "9" * 5_000, "\N{SUPERSCRIPT TWO}", None, [], {"a\0": "\ud800"}),
    *(0, -1, 2**31, 2**63, -(10**30), "1e999999", "1e-999999", "-99999999999.99"),
    *("1900-01-01", "2200-12-31", "0001-01-01", "9999-12-31", "1900-01", "2200-12", "9999 years ago"),
]
