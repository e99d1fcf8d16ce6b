"""`serve --demo`: a sample budget in a temporary database, open to every visitor, with no way out to the internet."""

import os
import secrets
import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from tempfile import TemporaryDirectory

from fastapi import FastAPI, Request, Response
from starlette.routing import Route

from pursefold import outbound
from pursefold.core.site import Site
from pursefold.demo.budget import create_sample_budget
from pursefold.settings import ENV_PREFIX, Settings
from pursefold.users.service import NewUser, add_user, caller_for_email
from pursefold.users.sessions import start_session
from pursefold_web.app import create_app
from pursefold_web.ui.guards import set_session_cookie, site_of
from pursefold_web.ui.pages import redirect
from pursefold_web.ui.paths import own_path

EMAIL = "demo@example.com"
APP = "pursefold_web.demo:create_demo_app"
# The settings that say how the server is reached. Any other may lead to real data or real credentials.
_KEPT_SETTINGS = ("BASE_URL", "SERVED_URL", "TRUSTED_PROXIES", "ALLOWED_ORIGINS", "RATE_LIMIT")


@contextmanager
def sample_installation() -> Iterator[Settings]:
    """Points this process's environment, and so its workers, at a folder that lasts as long as the block."""
    for name in list(os.environ):
        if name.upper().startswith(ENV_PREFIX) and name.upper().removeprefix(ENV_PREFIX) not in _KEPT_SETTINGS:
            del os.environ[name]
    # uvicorn raises the signal again once it has stopped, which by default would leave the folder behind.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with TemporaryDirectory(prefix="pursefold-demo-") as folder:
        os.environ[f"{ENV_PREFIX}DATA_DIR"] = folder
        settings = Settings.from_environment()
        with closing(Site.open(settings)) as site:
            create_sample_budget(add_user(site, NewUser(email=EMAIL, password=secrets.token_urlsafe())))
        yield settings


def create_demo_app() -> FastAPI:
    outbound.internet = replace(outbound.internet, resolver=_no_host)
    app = create_app()
    app.router.routes.insert(0, Route("/login", _let_in))
    return app


def _let_in(request: Request) -> Response:
    site = site_of(request)
    response = redirect(own_path(request.query_params.get("next")))
    set_session_cookie(response, site, start_session(caller_for_email(site, EMAIL)))
    return response


def _no_host(name: str) -> list[str]:
    raise outbound.FetchFailed("the demo makes no outbound requests")
