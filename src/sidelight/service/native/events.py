"""Where events go: webhooks, the MQTT broker, and a stream for the page."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Header
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from sidelight.errors import StoreError
from sidelight.events import webhooks
from sidelight.events.broker import Broker, BrokerStatus
from sidelight.events.reader import POLL_SECONDS, EventReader
from sidelight.service.gate import AdminRoute, Admitted, Call
from sidelight.service.native.downloads import file_answer
from sidelight.service.native.inputs import Body, RowId

_EVENT_STREAM = "text/event-stream"
_HEARTBEAT_SECONDS = 10
_RESUME_SECONDS = 3600

router = APIRouter(prefix="/v1", tags=["events"], route_class=AdminRoute)


class Address(Body):
    url: str


class Webhooks(BaseModel):
    webhooks: list[webhooks.Webhook]


class AddedWebhook(BaseModel):
    id: int
    url: str
    problem: None
    secret: str = Field(description="It signs each request, and is shown only this once.")


@router.get("/webhooks")
def list_webhooks(call: Admitted) -> Webhooks:
    return Webhooks(webhooks=webhooks.Webhooks(call.gallery).all())


@router.post("/webhooks", status_code=201)
def add_webhook(call: Admitted, address: Address) -> AddedWebhook:
    call.require_fresh_sign_in()
    webhook, secret = webhooks.Webhooks(call.gallery).add(address.url)
    call.service.station.refresh()
    return AddedWebhook(**asdict(webhook), secret=secret)


@router.delete("/webhooks/{webhook_id}", status_code=204)
def remove_webhook(call: Admitted, webhook_id: RowId) -> None:
    webhooks.Webhooks(call.gallery).remove(webhook_id)
    call.service.station.refresh()


@router.get("/mqtt")
def get_broker(call: Admitted) -> BrokerStatus:
    return _broker(call).status()


@router.put("/mqtt")
def set_broker(call: Admitted, address: Address) -> BrokerStatus:
    """`mqtt://user:password@host:1883`, or `mqtts://` for TLS."""
    call.require_fresh_sign_in()
    _broker(call).set(address.url)
    call.service.station.refresh()
    return _broker(call).status()


@router.delete("/mqtt", status_code=204)
def remove_broker(call: Admitted) -> None:
    _broker(call).set(None)
    call.service.station.refresh()


@router.get("/events", **file_answer(_EVENT_STREAM))
def stream_events(
    call: Admitted, last_event_id: Annotated[RowId | None, Header()] = None
) -> StreamingResponse:
    """Server-sent events, one for each new row of the log at a camera or a door."""
    events = EventReader(call.service.access, after=last_event_id, oldest_seconds=_RESUME_SECONDS)
    unbuffered = {"x-accel-buffering": "no"}  # or nginx would hold the events back
    return StreamingResponse(_messages(call, events), headers=unbuffered, media_type=_EVENT_STREAM)


async def _messages(call: Call, events: EventReader) -> AsyncIterator[str]:
    """They end with the key or the sign-in, the database or the service. The client then connects again."""
    look_up, heartbeat_at = call.service.workers.look_up, 0.0
    with suppress(StoreError):
        while not call.service.station.is_ending:
            new = await look_up(events.take_all)
            if new or time.monotonic() >= heartbeat_at:
                if not await look_up(call.still_valid):
                    return
                heartbeat_at = time.monotonic() + _HEARTBEAT_SECONDS
                yield "".join(f"id: {event.id}\ndata: {event.as_json()}\n\n" for event in new) or ":\n\n"
            await asyncio.sleep(POLL_SECONDS)


def _broker(call: Call) -> Broker:
    return Broker(call.access, call.service.station.mqtt)
