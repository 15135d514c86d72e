"""The web page, the API's reference and the health check: all that opens without a key."""

from pathlib import Path
from typing import Any, Literal

from fastapi import APIRouter, FastAPI, Request
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel
from starlette.responses import Response
from starlette.types import Scope

from sidelight.service.browser import refuse_other_hosts
from sidelight.service.problems import MEDIA_TYPE, Code, Problem, ProblemDetails
from sidelight.service.state import service_of

_HERE = Path(__file__).parent
_KEYLESS: dict[str, Any] = {"security": []}
# Python would ask the Windows registry, which often calls a script text/plain. Browsers then refuse it.
_MEDIA_TYPES = {
    ".css": "text/css; charset=utf-8",
    ".html": "text/html; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".png": "image/png",
    ".svg": "image/svg+xml",
    ".webmanifest": "application/manifest+json",
}

router = APIRouter()


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["content-type"] = _media_type(path)
        return response


def _media_type(path: str) -> str:
    return _MEDIA_TYPES.get(Path(path).suffix, "application/octet-stream")


def _file(path: str) -> FileResponse:
    return FileResponse(_HERE / path, media_type=_media_type(path))


class Health(BaseModel):
    status: Literal["ok"] = "ok"


@router.head("/health", include_in_schema=False)
@router.get("/health", tags=["operation"], openapi_extra=_KEYLESS)
async def health(request: Request) -> Health:
    """It waits for neither the queue nor the database, and fails only if a restart is the remedy."""
    if not service_of(request).gallery.database.is_open:
        raise Problem(Code.UNAVAILABLE, "The gallery's file was deleted or replaced. Restart the service.")
    return Health()


@router.get("/", include_in_schema=False)
async def page(request: Request) -> FileResponse:
    refuse_other_hosts(request, service_of(request).settings)
    return _file("static/index.html")


@router.get("/worker.js", include_in_schema=False)
async def worker() -> FileResponse:
    """A service worker can serve the page during an outage only if it is itself served from the root."""
    return _file("static/worker.js")


@router.get("/docs/", include_in_schema=False)
@router.get("/docs", include_in_schema=False)
async def docs() -> FileResponse:
    return _file("docs/index.html")


def add_pages(app: FastAPI) -> None:
    """Call it last, as it completes the OpenAPI schema."""
    app.include_router(router)
    app.mount("/static", _Files(directory=_HERE / "static"), "static")
    app.mount("/docs", _Files(directory=_HERE / "docs", packages=[("fastapi_offline", "static")]), "docs")
    plain_schema = app.openapi
    app.openapi = lambda: _with_keys_and_problems(plain_schema())  # type: ignore[method-assign]


def _with_keys_and_problems(schema: dict[str, Any]) -> dict[str, Any]:
    """FastAPI cannot see these, since the gate and the envelope work outside it."""
    components = schema["components"]
    components["securitySchemes"] = {"key": {"type": "apiKey", "in": "header", "name": "x-api-key"}}
    schema["security"] = [{"key": []}]
    details = ProblemDetails.model_json_schema(ref_template="#/components/schemas/{model}")
    components["schemas"] |= details.pop("$defs") | {"Problem": details}
    for unused in ("HTTPValidationError", "ValidationError"):
        components["schemas"].pop(unused, None)
    problem = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    for operations in schema["paths"].values():
        for operation in operations.values():
            operation["responses"].pop("422", None)
            operation["responses"]["default"] = {"description": "A refusal or a failure", "content": problem}
    return schema
