"""Uploaded bytes as the library's input."""

import io

from sidelight.vision.labels import label_of


class Upload(io.BytesIO):
    """The library calls it by its name, and decodes one at a time, which bounds a request's memory."""

    def __init__(self, content: bytes, name: str) -> None:
        super().__init__(content)
        self.name = label_of(name)[:200].encode(errors="replace").decode()
