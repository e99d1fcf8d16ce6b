"""How other programs connect: the routes and middleware of OAuth."""

from fastapi import FastAPI

from pursefold.oauth.router import build_routes
from pursefold.services.core.site import Site
from pursefold_web.edge import HostCheck, OriginCheck


def install(app: FastAPI, site: Site) -> None:
    """Called once, when the app's other routes and middleware are in place."""
    app.router.routes.extend(build_routes(site))
    app.add_middleware(OriginCheck, site.settings)
    app.add_middleware(HostCheck, site.settings)  # The last one added runs first.
