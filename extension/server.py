"""What the desktop app starts, once uv has installed the package."""

import sys

from pursefold_web.cli import main

sys.argv[1:1] = ["mcp"]
main()
