"""Makes an HTTP request to an address that the operator gave."""

from collections.abc import Mapping

import httpx

from sidelight.urls import SecretUrl, tls_context


class Caller:
    """Uses httpx's bare transport, which follows no redirect, takes no proxy and logs no URL."""

    def __init__(self, url: SecretUrl, timeout: float) -> None:
        self._url = url
        self._extensions = {"timeout": httpx.Timeout(timeout).as_dict()}
        self._transport = httpx.HTTPTransport(verify=tls_context())

    def send(self, method: str, headers: Mapping[str, str], body: bytes | None = None) -> httpx.Response:
        """The answer, with its body unread. The password is sent only when, and as, the server asks."""
        headers = {"user-agent": "sidelight", **headers}
        request = httpx.Request(
            method, self._url.bare, headers=headers, content=body, extensions=self._extensions
        )
        answer = self._transport.handle_request(request)
        if answer.status_code != 401 or not self._url.user:
            return answer
        answer.close()
        login = self._url.user, self._url.password
        if "digest" not in answer.headers.get("www-authenticate", "").lower():
            return self._transport.handle_request(next(httpx.BasicAuth(*login).auth_flow(request)))
        answer.request, digest = request, httpx.DigestAuth(*login).auth_flow(request)
        next(digest)
        try:
            request = digest.send(answer)
        except (StopIteration, LookupError, NotImplementedError):  # a kind of digest that httpx lacks
            return answer
        return self._transport.handle_request(request)

    def close(self) -> None:
        self._transport.close()
