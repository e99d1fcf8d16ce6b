"""Running the server."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
import uvicorn

from pursefold.settings import SHARED_METRICS_VARIABLE
from pursefold.users.service import setup_code
from pursefold_web.cli.site import open_site
from pursefold_web.demo import sample_installation
from pursefold_web.logs import log_config

# A worker answers no check while it loads. With uvicorn's five seconds, a busy machine restarts it without end.
_SECONDS_FOR_A_WORKER_TO_START = 120
_SECONDS_TO_FINISH_REQUESTS = 30


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8000,
    workers: Annotated[int, typer.Option(min=1, help="How many processes serve.")] = 1,
    demo: Annotated[bool, typer.Option("--demo", help="Serve a sample budget from a temporary folder.")] = False,
) -> None:
    """Serve the dashboard, the REST API and the MCP endpoint."""
    os.environ["PURSEFOLD_SERVED_URL"] = _url_of(host, port)  # The workers read their settings afresh.
    with sample_installation() if demo else nullcontext(), _shared_metrics() if workers > 1 else nullcontext():
        if demo:
            typer.echo("This is a demo: anyone who opens it is signed in, and it is erased when you stop it.")
        _run("pursefold_web.demo_app:create_demo_app" if demo else "pursefold_web.app:create_app", host, port, workers)


def _run(app_factory: str, host: str, port: int, workers: int) -> None:
    with open_site() as site:
        settings, code = site.settings, setup_code(site)
    url = settings.public_url
    typer.echo(f"Pursefold keeps its files in {settings.data_dir}")
    typer.echo(f"Open this link to create the first account: {url}/setup?code={code}" if code else f"Open {url}")
    uvicorn.run(
        app_factory,
        factory=True,
        host=host,
        port=port,
        workers=workers,
        forwarded_allow_ips=settings.trusted_proxies,
        # An address can hold a payee, an amount or a secret, and none of them belongs in a log.
        access_log=False,
        log_config=log_config(settings.log_level),
        timeout_graceful_shutdown=_SECONDS_TO_FINISH_REQUESTS,
        timeout_worker_healthcheck=_SECONDS_FOR_A_WORKER_TO_START,
        server_header=False,
        ws="none",
    )


@contextmanager
def _shared_metrics() -> Iterator[None]:
    """A scrape reaches one worker, which reads the others' counts from this folder."""
    with TemporaryDirectory(prefix="pursefold-metrics-") as folder:
        os.environ[SHARED_METRICS_VARIABLE] = folder
        yield


def _url_of(host: str, port: int) -> str:
    reachable = "localhost" if host in ("0.0.0.0", "::") else host  # noqa: S104
    return f"http://[{reachable}]:{port}" if ":" in reachable else f"http://{reachable}:{port}"
