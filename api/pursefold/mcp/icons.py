"""The server's icons. They are inline, because a server on stdio or on a home network has no public address."""

from base64 import b64encode
from pathlib import Path

from mcp_types import Icon

# A client that shows icons must take PNG, and may take SVG.
_ICONS = (("mcp-apps/icon-64.png", "image/png", "64x64"), ("logo.svg", "image/svg+xml", "any"))


def server_icons(static: Path) -> list[Icon]:
    return [
        Icon(src=f"data:{kind};base64,{b64encode((static / name).read_bytes()).decode()}", mime_type=kind, sizes=[size])
        for name, kind, size in _ICONS
    ]
