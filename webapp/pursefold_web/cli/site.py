"""The installation that a command works on."""

from contextlib import closing

from pursefold.core.site import Site
from pursefold.settings import Settings


def open_site() -> closing[Site]:
    return closing(Site.open(Settings.from_environment()))
