import json
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from standardwebhooks import Webhook, WebhookVerificationError

from sidelight.events.delivery import RETRY_SECONDS
from sidelight.events.reader import EventReader
from sidelight.events.webhooks import Webhooks
from tests.cameras.conftest import on_both
from tests.cameras.servers import SECRET_PART, free_port, web_server
from tests.support import wait_for


@contextmanager
def receiver(status, **headers):
    hook = SimpleNamespace(status=status, requests=[], taken=[])

    def answer(request):
        body, status = request.rfile.read(int(request.headers["content-length"])), hook.status
        hook.requests.append((body, dict(request.headers)))
        if status == 200:
            hook.taken.append(json.loads(body))
        request.reply(status, **headers)

    with web_server(answer) as address:
        hook.url = f"http://{address}/api/webhook/{SECRET_PART}"
        yield hook


@on_both
def test_events_are_signed_retried_in_order_and_resumed_after_a_restart(access, station, visit, caplog):
    webhooks = Webhooks(access.gallery)
    visit(access.gallery, camera="before the webhook")
    with receiver(503) as hook:
        webhooks.add(f"http://127.0.0.1:{free_port()}/down")
        _, secret = webhooks.add(hook.url)
        with station(access.gallery):
            rows = [visit(access.gallery, who) for who in ("grace", "stranger")]
            wait_for(lambda: "503" in str(webhooks.all()[1].problem))
            hook.status = 200
            wait_for(lambda: len(hook.taken) == 2 and webhooks.all()[1].problem is None)
        rows.append(visit(access.gallery))
        with station(access.gallery):
            wait_for(lambda: len(hook.taken) == 3)
    assert [(event["id"], event["person"]) for event in hook.taken] == [(row.id, row.person) for row in rows]
    body, headers = hook.requests[-1]
    assert Webhook(secret).verify(body, headers) == hook.taken[-1]
    with pytest.raises(WebhookVerificationError):
        Webhook(secret).verify(body.replace(b"grace", b"other"), headers)
    assert hook.requests[0][1]["webhook-id"] == hook.requests[1][1]["webhook-id"]
    assert SECRET_PART not in f"{caplog.text} {webhooks.all()} {access.changes.page()}"


def test_an_erased_name_is_not_sent_and_a_redirect_is_not_followed(access, station, visit):
    with receiver(500) as failing, receiver(200) as elsewhere, receiver(307, location=elsewhere.url) as moved:
        for hook in (failing, moved):
            Webhooks(access.gallery).add(hook.url)
        with station(access.gallery):
            visit(access.gallery)
            wait_for(lambda: failing.requests and moved.requests)
            access.gallery.remove("grace")
            stranger = visit(access.gallery, "stranger")
            wait_for(lambda: json.loads(failing.requests[-1][0])["id"] == stranger.id)
            failing.status = 200
            wait_for(lambda: failing.taken)
    assert [event["id"] for event in failing.taken] == [stranger.id]
    assert not elsewhere.requests


def test_an_event_is_given_up_in_the_end(access, visit, clock):
    events = EventReader(access, oldest_seconds=RETRY_SECONDS)
    assert visit(access.gallery).id == events.first().id
    clock.advance(RETRY_SECONDS + 1)
    assert events.first() is None


def test_the_commands_show_the_secret_once(sidelight):
    url = f"http://127.0.0.1:{free_port()}/{SECRET_PART}"
    added = sidelight("webhooks add", url)
    assert added.out.startswith("whsec_")
    assert "already" in sidelight("webhooks add", url).err
    assert not any(secret in sidelight("webhooks list").out for secret in (SECRET_PART, "whsec_"))
    assert [sidelight("webhooks remove 1").status for _ in range(2)] == [0, 2]
