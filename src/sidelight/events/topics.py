"""The MQTT topics, and the retained messages that make each camera and door a Home Assistant device."""

import json
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any, Literal, NamedTuple, get_args
from urllib.parse import quote

from sidelight.events.event import EventType

AVAILABILITY = "sidelight/status"
ONLINE, OFFLINE = "online", "offline"
RETAINED_FILTERS = ("homeassistant/+/sidelight/+/config", "sidelight/+/state")
"""They match all that `retained_messages` can give."""


class Place(NamedTuple):
    kind: Literal["camera", "door"]
    id: int
    name: str
    state: str | None = None
    """A camera's."""


def event_topic(name: str) -> str:
    return f"sidelight/{_level(name)}/event"


def retained_messages(places: Iterable[Place]) -> dict[str, str]:
    """By topic. None holds a person's name."""
    messages: dict[str, str] = {}
    for place in places:
        events, state = event_topic(place.name), f"sidelight/{_level(place.name)}/state"
        messages |= _entity(place, "event", "Face", state_topic=events, event_types=get_args(EventType))
        person = "{{ value_json.person or 'stranger' }}"
        messages |= _entity(
            place, "sensor", "Last person", state_topic=events, value_template=person, force_update=True
        )
        if place.state:
            messages[state] = json.dumps({"state": place.state})
            shown = {"value_template": "{{ value_json.state }}", "entity_category": "diagnostic"}
            messages |= _entity(place, "sensor", "State", state_topic=state, **shown)
    return messages


def _entity(place: Place, component: str, name: str, **settings: Any) -> dict[str, str]:
    device = f"{place.kind}_{place.id}"
    entity = f"{device}_{name.lower().replace(' ', '_')}"
    config = {
        "name": name,
        "unique_id": f"sidelight_{entity}",
        "availability_topic": AVAILABILITY,
        "device": {
            "identifiers": [f"sidelight_{device}"],
            "name": place.name,
            "manufacturer": "sidelight",
            "model": place.kind.capitalize(),
        },
        "origin": {"name": "sidelight", "sw_version": version("sidelight")},
        **settings,
    }
    return {f"homeassistant/{component}/sidelight/{entity}/config": json.dumps(config)}


def _level(name: str) -> str:
    """A name as one level of a topic. MQTT's wildcards and separator are escaped as in a URL."""
    return "".join(quote(letter, safe="") if letter in "+#/%" else letter for letter in name)
