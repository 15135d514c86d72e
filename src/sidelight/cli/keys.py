"""`sidelight keys`: who may call the service."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from sidelight.cli.common import DEFAULT_GALLERY, GalleryOption, JsonOption, open_gallery
from sidelight.cli.output import print_json, print_table, say

if TYPE_CHECKING:
    from sidelight.store.access_keys import Key, Keys

DEFAULT_PORT = 8000

app = typer.Typer(help="Create, list and revoke keys for `sidelight serve`.", rich_markup_mode=None)


@app.command()
def create(
    label: Annotated[str, typer.Argument(help="What will hold the key, such as front-door.")],
    role: Annotated[
        Literal["admin", "client"], typer.Option(help="A client can only verify, identify and detect.")
    ] = "client",
    require_challenge: Annotated[
        bool, typer.Option("--require-challenge", help="Accept nobody without a head-turn challenge.")
    ] = False,
    rate_limit: Annotated[
        float | None, typer.Option(metavar="N", help="Requests a second.  [default: 300]")
    ] = None,
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Print a new key. Only its hash is kept, so it cannot be shown again."""
    from sidelight.store.access_keys import DEFAULT_RATE_LIMIT, Role

    rate = DEFAULT_RATE_LIMIT if rate_limit is None else rate_limit
    with _keys_of(location, create=True) as keys:
        key, secret = keys.create(label, Role(role), require_challenge=require_challenge, rate_limit=rate)
    if as_json:
        print_json({"key": secret, **_described(key)})
    else:
        say(secret)


@app.command("list")
def list_keys(location: GalleryOption = DEFAULT_GALLERY, as_json: JsonOption = False) -> None:
    """List the keys, revoked ones too."""
    with _keys_of(location) as keys:
        found = keys.all()
    if as_json:
        print_json(list(map(_described, found)))
        return
    rows = [
        (
            key.id,
            key.label,
            key.role,
            "required" if key.require_challenge else "optional",
            f"{key.rate_limit:g}/s",
            _day(key.created_at),
            _day(key.revoked_at),
        )
        for key in found
    ]
    print_table(("Id", "Label", "Role", "Challenge", "Rate", "Created", "Revoked"), rows)


@app.command()
def revoke(
    which: Annotated[str, typer.Argument(metavar="ID|LABEL", help="As `sidelight keys list` shows it.")],
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Revoke a key and end its sessions. A running service refuses it from the next request on."""
    with _keys_of(location) as keys:
        key = keys.revoke(which)
    if as_json:
        print_json(_described(key))
    else:
        say(f"Revoked key {key.id} ({key.label}).")


@app.command()
def link(
    url: Annotated[
        str, typer.Option("--url", envvar="SIDELIGHT_PUBLIC_URL", metavar="URL", help="The page's address.")
    ] = f"http://127.0.0.1:{DEFAULT_PORT}",
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Print a link that signs one browser in as an admin, once, within an hour."""
    with _keys_of(location) as keys:
        address = sign_in_link(keys, url)
    if as_json:
        print_json({"link": address})
    else:
        say(address)


def sign_in_link(keys: "Keys", url: str) -> str:
    """The secret follows a #, which browsers keep to themselves, so no proxy's log gets it."""
    return f"{url.rstrip('/')}/#sign-in={keys.create_link()}"


@contextmanager
def _keys_of(location: str, *, create: bool = False) -> Iterator["Keys"]:
    from sidelight.store.access_keys import Keys

    with open_gallery(location, create=create) as gallery:
        yield Keys(gallery.database)


def _described(key: "Key") -> dict[str, Any]:
    return asdict(key) | {"created_at": _moment(key.created_at), "revoked_at": _moment(key.revoked_at)}


def _moment(seconds: float | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)


def _day(seconds: float | None) -> str:
    return "" if seconds is None else f"{datetime.fromtimestamp(seconds):%Y-%m-%d}"
