"""`sidelight webhooks`: the URLs that `serve` tells of each event."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from sidelight.cli.access import report
from sidelight.cli.common import DEFAULT_GALLERY, GalleryOption, JsonOption, open_gallery
from sidelight.cli.output import note, print_json, print_table, say

if TYPE_CHECKING:
    from sidelight.events.webhooks import Webhooks

app = typer.Typer(help="Have `serve` post each event at a camera or a door to a URL.", rich_markup_mode=None)


@app.command()
def add(
    url: Annotated[str, typer.Argument(metavar="URL", help="Where to post events.")],
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Add a webhook, and print the secret that signs its requests."""
    with _open_webhooks(location) as webhooks:
        webhook, secret = webhooks.add(url)
    if not as_json:
        note(f"Webhook {webhook.id} posts to {webhook.url}. Its secret is shown only this once:")
    report(as_json, {**asdict(webhook), "secret": secret}, secret)


@app.command("list")
def list_webhooks(location: GalleryOption = DEFAULT_GALLERY, as_json: JsonOption = False) -> None:
    """List the webhooks, and why any is failing."""
    with _open_webhooks(location) as webhooks:
        found = webhooks.all()
    if as_json:
        print_json(found)
    elif found:
        print_table(("Id", "Host", "Problem"), ((each.id, each.url, each.problem or "") for each in found))
    else:
        say("There are no webhooks. `sidelight webhooks add URL` adds one.")


@app.command()
def remove(
    number: Annotated[int, typer.Argument(metavar="ID", min=0, max=2**31, help="As `list` shows it.")],
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Remove a webhook."""
    with _open_webhooks(location) as webhooks:
        webhooks.remove(number)
    report(as_json, {"removed": number}, f"Removed webhook {number}.")


@contextmanager
def _open_webhooks(location: str) -> Iterator["Webhooks"]:
    from sidelight.events.webhooks import Webhooks

    with open_gallery(location) as gallery:
        yield Webhooks(gallery)
