"""The app factory: three doors onto one service layer."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

from fastapi import FastAPI
from starlette.routing import Route

from pursefold import __version__
from pursefold.mcp import http as mcp_http
from pursefold.oauth.bearer import authenticate
from pursefold.rest import router as rest
from pursefold.services.core.site import Site
from pursefold.settings import Settings
from pursefold_web import connecting
from pursefold_web.edge import BodyLimit, SecurityHeaders
from pursefold_web.errors import EXCEPTION_HANDLERS
from pursefold_web.jobs import background_jobs
from pursefold_web.pages import assets
from pursefold_web.pages.routes import PAGES


def create_app(settings: Settings | None = None) -> FastAPI:
    site = Site.open(settings or Settings.from_environment())
    mcp = mcp_http.McpEndpoint(partial(authenticate, site))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with mcp.sessions.run(), background_jobs(site):
            yield
        site.close()

    app = FastAPI(
        title="Pursefold",
        version=__version__,
        lifespan=lifespan,
        routes=[Route(mcp_http.PATH, mcp)],
        exception_handlers=EXCEPTION_HANDLERS,
        redirect_slashes=False,
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.site = site
    app.add_middleware(BodyLimit)
    app.add_middleware(SecurityHeaders)
    app.include_router(rest.build_router(partial(authenticate, site)))
    app.add_api_route("/healthz", _health, include_in_schema=False)
    app.mount(assets.PREFIX, assets.static_files())
    app.include_router(PAGES)
    connecting.install(app, site)
    return app


async def _health() -> dict[str, str]:
    return {"status": "ok"}
