"""Which MQTT broker is told of events, and whether it is reached."""

from dataclasses import dataclass

from sidelight.access import Access
from sidelight.errors import InvalidArgumentError
from sidelight.store.watching import leases
from sidelight.urls import SecretUrl

MQTT_JOB = "mqtt"
_SETTING = "mqtt_url"


@dataclass(frozen=True, slots=True)
class BrokerStatus:
    url: str | None
    """Without its user and password."""
    state: str
    """`off`, `connecting`, `connected` or `offline`."""
    detail: str | None
    from_command_line: bool


class Broker:
    """The gallery's setting, unless the command line gave one."""

    def __init__(self, access: Access, from_command_line: SecretUrl | None = None) -> None:
        self._access = access
        self._fixed = from_command_line

    def url(self) -> SecretUrl | None:
        if self._fixed:
            return self._fixed
        stored = self._access.settings.get(_SETTING)
        return broker_address(stored) if stored else None

    def set(self, url: str | None) -> None:
        if self._fixed:
            raise InvalidArgumentError("the broker was given to `sidelight serve --mqtt`; change it there")
        self._access.settings.set(_SETTING, None if url is None else broker_address(url).whole, secret=True)

    def status(self) -> BrokerStatus:
        if (url := self.url()) is None:
            return BrokerStatus(None, "off", None, from_command_line=False)
        with self._access.gallery.database.reading() as connection:
            report = leases.reports(connection).get(MQTT_JOB, {})
        return BrokerStatus(
            url.origin, report.get("state", "connecting"), report.get("detail"), bool(self._fixed)
        )


def broker_address(url: str) -> SecretUrl:
    return SecretUrl.parse(url, "the MQTT broker's URL", ("mqtt", "mqtts"))
