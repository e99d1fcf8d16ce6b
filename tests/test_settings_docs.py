"""The manual's list of settings cannot drift from the code."""

import re
from pathlib import Path

from pursefold.settings import ENV_PREFIX, Provider, Settings

MANUAL = Path(__file__).parents[1] / "docs" / "settings.md"


def test_the_manual_has_a_row_for_every_setting_and_for_no_other():
    names = Settings.model_fields.keys() - {"served_url", "providers"}
    names |= {f"providers__name__{field}" for field in Provider.model_fields}
    names.add("token")  # Read by the mcp command itself.
    rows = re.findall(r"^\| `(\w+)` \|", MANUAL.read_text(), re.MULTILINE)
    assert sorted(rows) == sorted(ENV_PREFIX + name.upper() for name in names)
