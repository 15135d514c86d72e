"""Posts events to one webhook, in order, signed as the Standard Webhooks specification says."""

import time
from contextlib import closing
from datetime import UTC, datetime

import httpx
from standardwebhooks import Webhook as Signer

from sidelight.access import Access
from sidelight.calls import Caller
from sidelight.events.event import Event
from sidelight.events.job import Job
from sidelight.events.reader import POLL_SECONDS, EventReader
from sidelight.events.troubles import sentence
from sidelight.events.webhooks import webhook_address, webhook_job
from sidelight.store.access import Row
from sidelight.store.watching import webhooks
from sidelight.urls import why_unreachable

RETRY_SECONDS = 300
"""An event is given up at this age."""
_TIMEOUT_SECONDS = 10
_FIRST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 15
_WORTH_RETRYING = (408, 429)
"""Any other refusal below 500 would only be repeated, and hold up the events behind it."""


class Delivery(Job):
    def __init__(self, access: Access, webhook: Row) -> None:
        super().__init__(webhook_job(webhook.id))
        self._id, self._database = webhook.id, access.gallery.database
        self._signer = Signer(webhook.secret)
        self._caller = Caller(webhook_address(webhook.url), _TIMEOUT_SECONDS)
        self._events = EventReader(access, after=webhook.done_to, oldest_seconds=RETRY_SECONDS)
        self._retry_at, self._retry_pause = 0.0, _FIRST_PAUSE_SECONDS

    def step(self) -> None:
        if time.monotonic() < self._retry_at or (event := self._events.first()) is None:
            self._pause(POLL_SECONDS)
            return
        try:
            status = self._post(event)
            problem = None if httpx.codes.is_success(status) else f"it answered HTTP {status}"
            is_final = status < 500 and status not in _WORTH_RETRYING
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            problem, is_final = why_unreachable(error), False
        self._outages.note(problem)
        self._tell(problem=sentence(problem))
        if is_final:
            self._events.take()
            self._retry_pause = _FIRST_PAUSE_SECONDS
            with self._database.writing(durable=False) as connection:
                webhooks.mark_done(connection, self._id, event.id)
        else:
            self._retry_at = time.monotonic() + self._retry_pause
            self._retry_pause = min(2 * self._retry_pause, _LONGEST_PAUSE_SECONDS)

    def close(self) -> None:
        self._caller.close()

    def _post(self, event: Event) -> int:
        message_id, now, body = f"event_{event.id}", datetime.now(UTC), event.as_json()
        headers = {
            "content-type": "application/json",
            "webhook-id": message_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(message_id, now, body),
        }
        with closing(self._caller.send("POST", headers, body.encode())) as answer:
            return answer.status_code
