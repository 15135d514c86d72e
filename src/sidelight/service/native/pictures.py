"""Looks at a picture without asking who is in it. Keys, kiosks and invited people all may."""

import base64
import io

import cv2
from PIL import Image
from pydantic import BaseModel, Field
from starlette.requests import Request

from sidelight.quality.reference import flaw_of
from sidelight.service.native.inputs import ImageForm
from sidelight.service.native.shapes import Face, Liveness
from sidelight.service.state import service_of
from sidelight.service.uploads import Upload
from sidelight.service.wording import sentence
from sidelight.types import Sample
from sidelight.vision.decode import open_picture

_PREVIEW_SIDE = 960


class DetectForm(ImageForm):
    reference: bool = Field(False, description="Also say whether each face is good enough to enroll.")


class FoundFace(Face):
    flaw: str | None = Field(None, description="With `reference`, why the face could not be enrolled.")


class Detection(BaseModel):
    faces: list[FoundFace] = Field(description="Largest first.")
    liveness: Liveness = Liveness(checked=False)


class Preview(BaseModel):
    width: int = Field(description="Of the picture as displayed, in the pixels that boxes are given in.")
    height: int
    image: str = Field(description=f"A data URL of a JPEG, upright and at most {_PREVIEW_SIDE} pixels long.")


async def detect(request: Request) -> Detection:
    """Where the faces in one picture are, how they are turned and how they are lit. Nothing is logged."""
    form, service = await DetectForm.read(request), service_of(request)

    def described(sample: Sample) -> FoundFace:
        face = FoundFace.of(sample.face)
        if form.reference and (flaw := flaw_of(service.gallery.engine, sample)):
            face.flaw = sentence(flaw)
        return face

    def work() -> Detection:
        return Detection(
            faces=list(map(described, service.gallery.detect(form.only_image(), face=form.face)))
        )

    return await service.workers.recognise(work)


async def preview(request: Request) -> Preview:
    """A picture as sidelight sees it, for browsers that cannot show its format or ignore its rotation."""
    form = await ImageForm.read(request)
    return await service_of(request).workers.recognise(lambda: _preview(form.only_image()))


def _preview(upload: Upload) -> Preview:
    picture, jpeg = open_picture(upload), io.BytesIO()
    scale = min(_PREVIEW_SIDE / max(picture.width, picture.height), 1)
    size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
    with picture.in_hand():
        small = cv2.resize(picture.pixels(scale), size, interpolation=cv2.INTER_AREA)
    Image.fromarray(small).save(jpeg, "JPEG", quality=85)
    encoded = base64.b64encode(jpeg.getvalue()).decode()
    return Preview(width=picture.width, height=picture.height, image=f"data:image/jpeg;base64,{encoded}")
