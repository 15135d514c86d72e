"""Reads a request's body within the limits, and refuses values that its route would ignore."""

import asyncio
from collections.abc import Collection

from starlette.requests import ClientDisconnect, Request
from starlette.types import Message

from sidelight.service.problems import Code, Problem
from sidelight.service.wording import not_taken


async def with_body(request: Request, limit: int, seconds: float) -> Request:
    """The same request, with all its body in memory."""
    too_large = f"The upload is past the limit of {limit:,} bytes. Send fewer or smaller pictures."
    if int(request.headers.get("content-length", 0)) > limit:
        raise Problem(Code.TOO_LARGE, too_large)
    chunks, size = [], 0
    try:
        async with asyncio.timeout(seconds):
            async for chunk in request.stream():
                if (size := size + len(chunk)) > limit:
                    raise Problem(Code.TOO_LARGE, too_large)
                chunks.append(chunk)
    except (TimeoutError, ClientDisconnect):
        raise Problem(Code.TOO_SLOW, "The upload did not arrive in time. Try again.") from None
    chunks.reverse()

    async def replay() -> Message:
        if not chunks:
            return await request.receive()
        return {"type": "http.request", "body": chunks.pop(), "more_body": bool(chunks)}

    return Request(request.scope, replay)


def reads_body(request: Request) -> bool:
    return request.method not in ("GET", "HEAD", "DELETE")


def refuse_ignored_values(request: Request, known: Collection[str]) -> None:
    """A misspelt or misplaced filter would otherwise export everyone, or lose a record of consent."""
    query = request.query_params
    for name in query:
        if name not in known:
            raise Problem(Code.INVALID_REQUEST, not_taken(name, " in its address"))
        refuse_repeats(name, len(query.getlist(name)))
    has_body = "transfer-encoding" in request.headers or int(request.headers.get("content-length", 0))
    if has_body and not reads_body(request):
        raise Problem(Code.INVALID_REQUEST, "This call takes no body. Put its values in the address.")


def refuse_repeats(name: str, count: int) -> None:
    if count > 1:
        raise Problem(Code.INVALID_REQUEST, f"Give {name} once, not {count} times.", field=name)
