"""Joins the routes and the middleware into one ASGI application."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser
from starlette.middleware.cors import CORSMiddleware

from sidelight.gallery import Gallery
from sidelight.service import native
from sidelight.service.compreface import faces, recognition, subjects
from sidelight.service.envelope import Envelope, error_response
from sidelight.service.housekeeping import keep_sweeping, sweep
from sidelight.service.pages import add_pages
from sidelight.service.settings import Settings
from sidelight.service.state import Service

_DESCRIPTION = """
Make a key with `sidelight keys create LABEL --role admin` and paste it under **Authorize**.
A `client` key opens only the recognition calls. CompreFace's API is served under `/api/v1`.
"""


def create_app(gallery: Gallery, settings: Settings | None = None) -> FastAPI:
    """The caller keeps the gallery open for as long as the application runs."""
    service = Service(gallery, settings or Settings())
    # Or an upload past a megabyte would be written to a temporary file. The gate limits its size.
    MultiPartParser.spool_max_size = max(MultiPartParser.spool_max_size, service.settings.max_body_bytes)
    app = FastAPI(
        title="sidelight",
        version=version("sidelight"),
        description=_DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={HTTPException: error_response, RequestValidationError: error_response},
        lifespan=_running,
        # FastAPI's own traces would hold addresses and arguments, and so keys and names.
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    app.state.service = service
    for router in (*native.ROUTERS, recognition.router, subjects.router, faces.router):
        app.include_router(router)
    add_pages(app)
    app.add_middleware(Envelope, service=service)
    if service.settings.allowed_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=service.settings.allowed_origins,
            allow_methods=["GET", "POST", "PUT", "PATCH", "DELETE"],
            allow_headers=["authorization", "x-api-key"],
            expose_headers=["retry-after", "x-liveness", "content-disposition"],
        )
    return app


@asynccontextmanager
async def _running(app: FastAPI) -> AsyncIterator[None]:
    service: Service = app.state.service
    await asyncio.to_thread(sweep, service)
    sweeping = asyncio.create_task(keep_sweeping(service))
    service.station.start()
    try:
        yield
    finally:
        sweeping.cancel()
        await asyncio.to_thread(service.station.stop)
        service.workers.close()
