"""sidelight's own API."""

from sidelight.service.native import oversight, people, recognition, session

ROUTERS = (recognition.router, people.router, oversight.router, session.keyless, session.router)
