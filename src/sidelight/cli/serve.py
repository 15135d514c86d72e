"""`sidelight serve`."""

import logging
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sidelight.cli.common import (
    DEFAULT_FMR,
    DEFAULT_FPIR,
    DEFAULT_GALLERY,
    EngineOption,
    FmrOption,
    FpirOption,
    GalleryOption,
    MethodOption,
    open_gallery,
)
from sidelight.cli.keys import DEFAULT_PORT, sign_in_link
from sidelight.cli.output import note, say
from sidelight.errors import InvalidArgumentError

if TYPE_CHECKING:
    from sidelight.access import Access
    from sidelight.service.state import Service

_REMEMBERED = "0 keeps all. A gallery remembers it."


def serve(
    location: GalleryOption = DEFAULT_GALLERY,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen; 0.0.0.0 lets other machines in.")
    ] = "127.0.0.1",
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="0 takes a free one.")
    ] = DEFAULT_PORT,
    tls_cert: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A PEM certificate. A camera off localhost needs one.")
    ] = None,
    tls_key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The certificate's private key.")
    ] = None,
    public_url: Annotated[
        str | None,
        typer.Option(
            envvar="SIDELIGHT_PUBLIC_URL",
            metavar="URL",
            help="The page's address by a name or behind a proxy.",
        ),
    ] = None,
    allow_origin: Annotated[
        list[str] | None, typer.Option(metavar="URL", help="Let this website's scripts call with a key.")
    ] = None,
    mqtt: Annotated[
        str | None,
        typer.Option(
            envvar="SIDELIGHT_MQTT", metavar="URL", help="Publish events to this mqtt:// or mqtts:// broker."
        ),
    ] = None,
    log_retention_days: Annotated[
        float | None, typer.Option(metavar="DAYS", help=f"Erase attempts at this age. {_REMEMBERED}")
    ] = None,
    face_retention_days: Annotated[
        float | None,
        typer.Option(metavar="DAYS", help=f"Erase whoever has not matched for this long. {_REMEMBERED}"),
    ] = None,
    retention_days: Annotated[float | None, typer.Option(metavar="DAYS", help="Set both periods.")] = None,
    yes: Annotated[
        bool, typer.Option("--yes", help="Don't ask before a new period erases something.")
    ] = False,
    max_body_mb: Annotated[int, typer.Option(min=1, metavar="N", help="A larger request gets 413.")] = 25,
    max_queue: Annotated[int, typer.Option(min=1, metavar="N", help="More requests at once get 503.")] = 64,
    access_log: Annotated[bool, typer.Option("--access-log", help="Print a line for each request.")] = False,
    engine: EngineOption = None,
    method: MethodOption = None,
    fmr: FmrOption = DEFAULT_FMR,
    fpir: FpirOption = DEFAULT_FPIR,
) -> None:
    """Serve the web page, the HTTP API and CompreFace's API, and watch the cameras."""
    from sidelight.service import Settings, create_app, envelope
    from sidelight.service.server import Listener, Server, Tls

    if tls_key and not tls_cert:
        raise InvalidArgumentError("--tls-key needs --tls-cert")
    settings = Settings(
        max_body_bytes=max_body_mb * 1_000_000,
        max_queue=max_queue,
        public_url=public_url,
        allowed_origins=tuple(allow_origin or ()),
        mqtt=mqtt,
    )
    envelope.access_log.setLevel(logging.INFO if access_log else logging.WARNING)
    listener = Listener(host, port, Tls(tls_cert, tls_key) if tls_cert else None)
    with (
        listener.socket,
        open_gallery(location, create=True, engine=engine, method=method, fmr=fmr, fpir=fpir) as gallery,
    ):
        app = create_app(gallery, settings)
        service: Service = app.state.service
        access = service.access
        periods = {"log_days": log_retention_days, "face_days": face_retention_days, "both": retention_days}
        _set_retention(access, periods, yes=yes)
        gallery.leave_fallback()
        if advice := gallery.engine_advice:
            note(advice)
        service.workers.warm_up(service.load_networks)
        if not (listener.is_loopback or tls_cert or public_url):
            note("Without TLS, keys and faces cross the network in the clear: see --tls-cert.")
        url = settings.public_url or listener.url
        access.settings.set("page_url", url, log=False)  # so that `keys link` prints this port
        Server(app, listener, lambda: _announce(service, listener.url, url)).run_until_stopped()


def _set_retention(access: "Access", given: dict[str, float | None], *, yes: bool) -> None:
    from sidelight.service.retention import RetentionChange

    change = RetentionChange.of(
        access, {name: days or None for name, days in given.items() if days is not None}
    )
    if change.due:
        note(str(change.due))
    if (
        change.needs_confirming
        and not yes
        and not (sys.stdin.isatty() and typer.confirm("Go ahead?", err=True))
    ):
        raise InvalidArgumentError("nothing was changed; to set that period and erase this, add --yes")
    change.apply(access)


def _announce(service: "Service", listening_at: str, page_at: str) -> None:
    from sidelight.service.links import link_command

    access = service.access
    gallery, kept = access.gallery.database.label, access.retention.get()
    say(f"Serving {gallery} at {listening_at} (API reference: /docs). Ctrl+C stops it.")
    if broker := service.station.mqtt:
        say(f"Events are published to {broker.origin}.")
    if kept.log_days:
        say(f"Attempts are erased after {kept.log_days:g} days.")
    if kept.face_days:
        say(f"People are erased after {kept.face_days:g} days without a match.")
    if access.settings.mark_started() or not access.sessions.admin_can_sign_in():
        link = sign_in_link(access, page_at)
        say(f"Sign in with this link, which works once, within an hour: {link}")
    else:
        say(f"To sign another browser in, run `{link_command(page_at, gallery)}`.")
