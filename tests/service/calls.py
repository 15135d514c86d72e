"""Requests that many tests make."""

RECOGNITION = "/api/v1/recognition"


def images(*contents):
    return [("image", (f"{number}.jpg", content)) for number, content in enumerate(contents)]


def verify(http, *contents, person="grace", **fields):
    return http.post("/v1/verify", data={"person": person, **fields}, files=images(*contents))


def identify(http, *contents, **fields):
    return http.post("/v1/identify", data=fields, files=images(*contents))


def enroll(http, person, *contents, **fields):
    return http.post("/v1/photos", data={"person": person, **fields}, files=images(*contents))


def upload(http, path, content, **query):
    """As CompreFace takes an image."""
    return http.post(path, params=query, files={"file": ("image.jpg", content)})


def problem(response):
    """The status and code of a well-formed problem."""
    body = response.json()
    assert response.headers["content-type"] == "application/problem+json"
    assert body["status"] == response.status_code
    assert body["detail"]
    return response.status_code, body["code"]


def failure(response):
    """The status and code of a well-formed CompreFace error."""
    body = response.json()
    assert body.keys() == {"message", "code"}
    return response.status_code, body["code"]


def fail_five_times(http, photos):
    assert [verify(http, photos.stranger).json()["outcome"] for _ in range(5)] == ["no_match"] * 5
