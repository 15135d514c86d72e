import json
import ssl

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sidelight.access.part import is_label
from sidelight.cameras.registry import Cameras
from sidelight.events.broker import Broker
from sidelight.events.topics import event_topic
from tests.cameras.servers import (
    LOGIN,
    SECRET_PART,
    USER,
    certificate,
    free_port,
    mqtt_broker,
    subscribed,
)
from tests.support import wait_for


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def broker(access, port):
    broker = Broker(access)
    broker.set(f"mqtt://{LOGIN}127.0.0.1:{port}")
    return broker


def retained(port):
    with subscribed(port) as heard:
        return {message.topic: message.payload.decode() for message in heard.messages if message.retain}


def devices(port):
    configs = (json.loads(payload) for topic, payload in retained(port).items() if topic.endswith("/config"))
    return {config["device"]["name"]: config["state_topic"] for config in configs if config["name"] == "Face"}


@given(st.text(st.sampled_from("+#/%2B$ 門ü"), min_size=1).filter(is_label), st.text().filter(is_label))
def test_any_name_is_one_level_of_a_topic_and_no_two_share_one(name, other):
    assert event_topic(name).count("/") == 2
    assert not {"+", "#"} & set(event_topic(name))
    assert (event_topic(name) == event_topic(other)) == (name == other)


def test_events_are_published_and_only_devices_are_retained(
    access, front, broker, port, station, visit, hopper, tmp_path
):
    cameras, odd_name = Cameras(access.gallery), "玄関 #1/+"
    cameras.add(odd_name, f"http://127.0.0.1:{free_port()}")
    with mqtt_broker(tmp_path, port), subscribed(port) as heard:
        with station(access.gallery):
            wanted = {odd_name: "sidelight/玄関 %231%2F%2B/event", "front": "sidelight/front/event"}
            wait_for(lambda: devices(port) == wanted)
            row = visit(access.gallery, "stranger", odd_name)
            front.identify(hopper[0])
            (member,) = wait_for(lambda: heard.events("front"))
            assert (member["person"], member["door"], member["event_type"]) == ("grace", "front", "accepted")
            assert heard.events("玄関 %231%2F%2B") == [
                {
                    "id": row.id,
                    "time": row.at.isoformat(timespec="milliseconds"),
                    "camera": odd_name,
                    "door": None,
                    "person": None,
                    "outcome": "no_match",
                    "score": round(row.score, 2),
                    "liveness_checked": False,
                    "event_type": "stranger",
                }
            ]
            assert "grace" not in str(retained(port))
            assert retained(port)["sidelight/status"] == "online"
            access.doors.change("front", name="back")
            wait_for(lambda: "back" in devices(port))
        wait_for(lambda: retained(port)["sidelight/status"] == "offline")
        cameras.remove(odd_name)
        with station(access.gallery):
            wait_for(
                lambda: (
                    list(devices(port)) == ["back"] and not any("state" in topic for topic in retained(port))
                )
            )


def test_a_broker_that_is_down_is_waited_for_and_never_gets_an_erased_name(
    access, broker, port, station, visit, tmp_path, caplog, monkeypatch
):
    with station(access.gallery) as running:
        wait_for(lambda: broker.status().state == "offline")
        assert "connection refused" in broker.status().detail
        visit(access.gallery)
        visit(access.gallery, "stranger")
        access.gallery.remove("grace")
        sent, client = [], running._running["mqtt"].job._client
        publish = client.publish
        monkeypatch.setattr(
            client, "publish", lambda *message, **how: (sent.append(message), publish(*message, **how))
        )
        with mqtt_broker(tmp_path, port):
            events = wait_for(lambda: [json.loads(each[1]) for each in sent if each[0].endswith("/event")])
            assert [event["event_type"] for event in events] == ["stranger"]
        wait_for(lambda: broker.status().state == "offline")
        with mqtt_broker(tmp_path, port):
            wait_for(lambda: "front" in devices(port))
    assert SECRET_PART not in f"{caplog.text} {broker.status()}"


def test_tls_needs_a_trusted_certificate_and_the_right_password(access, port, station, tmp_path, monkeypatch):
    broker, tls = Broker(access), certificate(tmp_path)
    with mqtt_broker(tmp_path, port, tls=tls), station(access.gallery):
        broker.set(f"mqtts://{LOGIN}127.0.0.1:{port}")
        wait_for(lambda: "not trusted" in str(broker.status().detail))
        monkeypatch.setattr(
            "sidelight.events.mqtt.tls_context", lambda: ssl.create_default_context(cafile=tls[0])
        )
        broker.set(f"mqtts://{USER}:wrong@127.0.0.1:{port}")
        wait_for(lambda: "user name or password" in str(broker.status().detail))
        broker.set(f"mqtts://{LOGIN}127.0.0.1:{port}")
        wait_for(lambda: broker.status().state == "connected")
