"""`sidelight keys`: who may call the service."""

from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from sidelight.cli.access import LivenessChoice, given, open_access, report
from sidelight.cli.common import DEFAULT_GALLERY, GalleryOption, JsonOption
from sidelight.cli.output import note, print_json, print_table
from sidelight.errors import InvalidArgumentError

if TYPE_CHECKING:
    from sidelight.access import Access, Key

DEFAULT_PORT = 8000

app = typer.Typer(help="Create, list, change and revoke keys for `sidelight serve`.", rich_markup_mode=None)

WhichKey = Annotated[str, typer.Argument(metavar="ID|LABEL", help="As `sidelight keys list` shows it.")]
DoorOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="Let in only those whom this door allows.")
]
LivenessOption = Annotated[
    LivenessChoice | None,
    typer.Option(help="How to tell a face from a photo.  [default: the door's, or auto]"),
]
RateOption = Annotated[float | None, typer.Option(metavar="N", help="Tries a second.  [default: 300]")]


@app.command()
def create(
    label: Annotated[str, typer.Argument(help="What will hold the key, such as front-door.")],
    role: Annotated[
        Literal["admin", "client", "metrics"],
        typer.Option(help="A client can only verify, identify and detect; metrics can only read /metrics."),
    ] = "client",
    door: DoorOption = None,
    liveness: LivenessOption = None,
    require_challenge: Annotated[
        bool, typer.Option("--require-challenge", help="The same as --liveness challenge.")
    ] = False,
    rate_limit: RateOption = None,
    may_erase_everyone: Annotated[
        bool,
        typer.Option("--may-erase-everyone", help="Let this admin's key do so through CompreFace's API."),
    ] = False,
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Print a new key. Only its hash is kept, so it cannot be shown again."""
    if require_challenge and liveness not in (None, "challenge"):
        raise InvalidArgumentError(f"--require-challenge contradicts --liveness {liveness}")
    terms = given(liveness="challenge" if require_challenge else liveness, rate_limit=rate_limit)
    with open_access(location, create=door is None) as access:
        key, secret = access.keys.create(
            label, role, door=door, may_erase_everyone=may_erase_everyone, **terms
        )
        _note_liveness(access, key)
    report(as_json, {"key": secret, **asdict(key)}, secret)


@app.command("list")
def list_keys(location: GalleryOption = DEFAULT_GALLERY, as_json: JsonOption = False) -> None:
    """List the keys, revoked ones too."""
    with open_access(location) as access:
        keys = access.keys.all()
    if as_json:
        print_json(keys)
        return
    rows = [
        (
            *(key.id, key.label, key.role + " (may erase everyone)" * key.may_erase_everyone, key.door or ""),
            key.liveness or ("the door's" if key.door else "auto"),
            *(f"{key.rate_limit:g}/s", _day(key.created_at), _day(key.revoked_at)),
        )
        for key in keys
    ]
    print_table(("Id", "Label", "Role", "Door", "Liveness", "Rate", "Created", "Revoked"), rows)


@app.command()
def change(
    which: WhichKey,
    label: Annotated[str | None, typer.Option(metavar="TEXT", help="A new label.")] = None,
    door: DoorOption = None,
    liveness: LivenessOption = None,
    rate_limit: RateOption = None,
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Change a key. `--door none` unties it, after which it accepts everyone who is enrolled."""
    if not (fields := given(label=label, door=door, liveness=liveness, rate_limit=rate_limit)):
        raise InvalidArgumentError("say what to change; see `sidelight keys change --help`")
    with open_access(location) as access:
        key = access.keys.change(which, **fields)
        _note_liveness(access, key)
    report(as_json, key, f"Changed key {key.id} ({key.label}).")


@app.command()
def revoke(which: WhichKey, location: GalleryOption = DEFAULT_GALLERY, as_json: JsonOption = False) -> None:
    """Revoke a key and end its sessions. A running service refuses it from the next request on."""
    with open_access(location) as access:
        key = access.keys.revoke(which)
    report(as_json, key, f"Revoked key {key.id} ({key.label}).")


@app.command()
def link(
    url: Annotated[
        str | None,
        typer.Option(
            "--url",
            envvar="SIDELIGHT_PUBLIC_URL",
            metavar="URL",
            help="The page's address.  [default: where this gallery was last served]",
        ),
    ] = None,
    location: GalleryOption = DEFAULT_GALLERY,
    as_json: JsonOption = False,
) -> None:
    """Print a link that signs one browser in as an admin, once, within an hour."""
    with open_access(location) as access:
        address = sign_in_link(
            access, url or access.settings.get("page_url") or f"http://127.0.0.1:{DEFAULT_PORT}"
        )
    report(as_json, {"link": address}, address)


def sign_in_link(access: "Access", url: str) -> str:
    """The secret follows a #, which browsers keep to themselves, so no proxy's log gets it."""
    return f"{url.rstrip('/')}/#sign-in={access.sessions.create_link()}"


def _note_liveness(access: "Access", key: "Key") -> None:
    from sidelight import liveness

    if key.door and key.liveness in ("off", "auto"):
        note("A key cannot loosen its door's liveness: the stricter of the two holds.")
    if key.liveness == "required" and not liveness.available():
        note(f"{liveness.NO_WEIGHTS} Until then, this key accepts nobody without a head-turn challenge.")


def _day(moment: datetime | None) -> str:
    return "" if moment is None else f"{moment.astimezone():%Y-%m-%d}"
