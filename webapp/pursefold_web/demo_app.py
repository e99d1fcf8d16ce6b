"""The app of `serve --demo`: open to every visitor, with no way out to the internet."""

from dataclasses import replace
from datetime import timedelta

from fastapi import FastAPI, Request, Response
from starlette.routing import Route

from pursefold import outbound
from pursefold.core import clock
from pursefold.demo.bank_files import sample_zip
from pursefold.users.service import caller_for_email
from pursefold.users.sessions import start_session
from pursefold_web.app import create_app
from pursefold_web.demo import EMAIL
from pursefold_web.ui.guards import set_session_cookie, site_of
from pursefold_web.ui.pages import redirect
from pursefold_web.ui.paths import own_path


def create_demo_app() -> FastAPI:
    outbound.internet = replace(outbound.internet, resolver=_no_host)
    app = create_app()
    app.router.routes.insert(0, Route("/login", _let_in))
    app.router.routes.insert(0, Route("/sample-files.zip", _sample_files))
    app.state.is_demo = True
    return app


def _sample_files(request: Request) -> Response:
    yesterday = clock.now().date() - timedelta(days=1)  # In no time zone is that still to come.
    return Response(sample_zip(yesterday), media_type="application/zip")


def _let_in(request: Request) -> Response:
    site = site_of(request)
    response = redirect(own_path(request.query_params.get("next")))
    set_session_cookie(response, site, start_session(caller_for_email(site, EMAIL)))
    return response


def _no_host(name: str) -> list[str]:
    raise outbound.FetchFailed("the demo makes no outbound requests")
