"""`sidelight serve`."""

import logging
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
    from sidelight.service.state import Service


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
    retention_days: Annotated[
        float | None,
        typer.Option(
            metavar="DAYS", help="Erase photos and attempts at this age; 0 keeps all. A gallery remembers it."
        ),
    ] = None,
    max_body_mb: Annotated[int, typer.Option(min=1, metavar="N", help="A larger request gets 413.")] = 25,
    max_queue: Annotated[int, typer.Option(min=1, metavar="N", help="More requests at once get 503.")] = 64,
    access_log: Annotated[bool, typer.Option("--access-log", help="Print a line for each request.")] = False,
    engine: EngineOption = None,
    method: MethodOption = None,
    fmr: FmrOption = DEFAULT_FMR,
    fpir: FpirOption = DEFAULT_FPIR,
) -> None:
    """Serve the web page, the HTTP API and CompreFace's API."""
    from sidelight.service import Settings, create_app, envelope
    from sidelight.service.server import Listener, Server, Tls

    if tls_key and not tls_cert:
        raise InvalidArgumentError("--tls-key needs --tls-cert")
    settings = Settings(
        max_body_bytes=max_body_mb * 1_000_000,
        max_queue=max_queue,
        public_url=public_url,
        allowed_origins=tuple(allow_origin or ()),
    )
    envelope.access_log.setLevel(logging.INFO if access_log else logging.WARNING)
    listener = Listener(host, port, Tls(tls_cert, tls_key) if tls_cert else None)
    with (
        listener.socket,
        open_gallery(location, create=True, engine=engine, method=method, fmr=fmr, fpir=fpir) as gallery,
    ):
        app = create_app(gallery, settings)
        service: Service = app.state.service
        if retention_days is not None:
            service.shared.set_retention(retention_days or None)
        service.workers.warm_up(gallery.warm_up)
        if not (listener.is_loopback or tls_cert or public_url):
            note("Without TLS, keys and faces cross the network in the clear: see --tls-cert.")
        url = settings.public_url or listener.url
        Server(app, listener, lambda: _announce(service, listener.url, url)).run_until_stopped()


def _announce(service: "Service", listening_at: str, page_at: str) -> None:
    say(
        f"Serving {service.gallery.database.label} at {listening_at} (API reference: /docs). Ctrl+C stops it."
    )
    if days := service.shared.retention():
        say(f"Photos and attempts are erased after {days:g} days.")
    if service.shared.mark_started() or not service.keys.admin_can_sign_in():
        say(
            f"Sign in with this link, which works once, within an hour: {sign_in_link(service.keys, page_at)}"
        )
    else:
        say(f"To sign another browser in, run `sidelight keys link --url {page_at}`.")
