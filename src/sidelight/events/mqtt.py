"""Publishes events to an MQTT broker."""

import queue
import sys
from collections.abc import Sequence
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from sidelight.access import Access
from sidelight.events.job import Job
from sidelight.events.reader import POLL_SECONDS, EventReader
from sidelight.events.topics import (
    AVAILABILITY,
    OFFLINE,
    ONLINE,
    RETAINED_FILTERS,
    Place,
    event_topic,
    retained_messages,
)
from sidelight.events.troubles import sentence
from sidelight.urls import SecretUrl, tls_context, why_unreachable

_LATEST_SECONDS = 15
"""An automation may unlock a door, so an event that a broker's outage has held up for longer is dropped."""
_KEEP_ALIVE_SECONDS = 20
_LONGEST_PAUSE_SECONDS = 5
_REFUSED_LOGIN = ("Bad user name or password", "Not authorized")


class Publisher(Job):
    """All is sent with QoS 0. With more, the broker would store names for subscribers that are away."""

    def __init__(self, access: Access, url: SecretUrl) -> None:
        super().__init__(f"the MQTT broker at {url.origin}")
        self.places: Sequence[Place] = ()
        """The cameras and doors to announce. Whoever runs the job keeps it current."""
        self.report = {"state": "connecting", "detail": None}
        self._events = EventReader(access, oldest_seconds=_LATEST_SECONDS)
        self._connections = 0
        self._announced: tuple[int, Sequence[Place]] = 0, ()
        self._retained: dict[str, str] = {}
        self._found_on_broker: queue.SimpleQueue[str] = queue.SimpleQueue()
        client = self._client = Client(CallbackAPIVersion.VERSION2)
        if url.user:
            client.username_pw_set(url.user, url.password)
        if url.uses_tls:
            client.tls_set_context(tls_context())
        client.will_set(AVAILABILITY, OFFLINE, retain=True)
        client.reconnect_delay_set(max_delay=_LONGEST_PAUSE_SECONDS)
        client.on_connect, client.on_connect_fail = self._on_connect, self._on_connect_fail
        client.on_disconnect, client.on_message = self._on_disconnect, self._on_message
        client.connect_async(url.host, url.port, _KEEP_ALIVE_SECONDS)
        client.loop_start()

    def step(self) -> None:
        if self._connections and self._client.is_connected():
            self._announce_places()
            for event in self._events.take_all():
                self._client.publish(event_topic(event.place), event.as_json())
        self._pause(POLL_SECONDS)

    def close(self) -> None:
        self._client.on_message = self._client.on_disconnect = None
        self._client.publish(AVAILABILITY, OFFLINE, retain=True)
        self._client.disconnect()
        self._client.loop_stop()

    def _announce_places(self) -> None:
        """Make the broker's retained messages those of the present cameras and doors."""
        if (now := (self._connections, self.places)) != self._announced:
            is_same_connection = now[0] == self._announced[0]
            earlier, self._retained, self._announced = self._retained, retained_messages(now[1]), now
            for topic, message in (dict.fromkeys(earlier, "") | self._retained).items():
                if not (is_same_connection and earlier.get(topic) == message):
                    self._client.publish(topic, message, retain=True)
        while not self._found_on_broker.empty():
            if (topic := self._found_on_broker.get()) not in self._retained:
                self._client.publish(topic, "", retain=True)

    def _on_connect(self, client: Client, _data: Any, _flags: Any, reason: ReasonCode, _more: Any) -> None:
        if reason.is_failure:
            is_login = reason.getName() in _REFUSED_LOGIN
            self._fail("it refused the user name or password" if is_login else f"it refused us ({reason})")
            return
        client.publish(AVAILABILITY, ONLINE, retain=True)
        client.subscribe([(topic, 0) for topic in (AVAILABILITY, *RETAINED_FILTERS)])
        self._outages.note(None)
        self._connections += 1
        self._tell(state="connected", detail=None)
        self.wake()

    def _on_message(self, client: Client, _data: Any, message: MQTTMessage) -> None:
        if message.topic != AVAILABILITY:
            if message.retain:  # left by an earlier run, perhaps for a camera that has since been removed
                self._found_on_broker.put(message.topic)
        elif message.payload != ONLINE.encode() and self.is_running:
            client.publish(
                AVAILABILITY, ONLINE, retain=True
            )  # that was the will of a replica before this one

    def _on_connect_fail(self, *_: Any) -> None:
        # paho does not pass the error, but calls this while it handles it.
        self._fail(why_unreachable(sys.exception() or OSError()))

    def _on_disconnect(self, *_: Any) -> None:
        if self.report["state"] != "offline":
            self._fail("it broke off the connection")

    def _fail(self, problem: str) -> None:
        self._outages.note(problem)
        self._tell(state="offline", detail=sentence(problem))
