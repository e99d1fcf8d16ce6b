"""How other programs and sign-in providers connect: the routes and middleware of OAuth."""

from fastapi import FastAPI

from pursefold.services.core.site import Site


def install(app: FastAPI, site: Site) -> None:
    """Called once, when the app's other routes and middleware are in place."""
