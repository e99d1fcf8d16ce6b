"""Where the files that are not Python lie."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# The wheel has templates/, static/ and the guide inside the package. A checkout has them at its top.
_ROOT = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent.parent
TEMPLATES = _ROOT / "templates"
STATIC = _ROOT / "static"
GUIDE = _ROOT / "docs" / "guide"
