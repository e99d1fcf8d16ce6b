"""Work that runs beside the requests, for as long as the app does."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pursefold.services.core.site import Site


@asynccontextmanager
async def background_jobs(site: Site) -> AsyncIterator[None]:
    yield
