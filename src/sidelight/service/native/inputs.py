"""The kinds of value that the native routes take."""

from typing import Annotated

from fastapi import File, Form, Query, UploadFile
from pydantic import AfterValidator, Field

from sidelight.service.problems import Code, Problem
from sidelight.service.settings import MAX_IMAGES
from sidelight.service.uploads import Upload
from sidelight.store.names import check_name
from sidelight.types import FaceChoice

Name = Annotated[str, AfterValidator(check_name)]
Words = Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")]
RowId = Annotated[int, Field(ge=0, lt=2**63)]
PageSize = Annotated[int, Query(ge=1, le=1000)]

Images = Annotated[
    list[UploadFile],
    File(
        description=f"Up to {MAX_IMAGES} pictures: repeat the part for each.",
    ),
]
# The empty examples keep /docs from filling optional fields in.
ChosenFace = Annotated[
    FaceChoice | None, Form(description="Which face counts where there are several.", examples=[""])
]
ChallengeId = Annotated[
    Words | None,
    Form(
        description="A challenge's id. The images are then its frames, in order, unmirrored.", examples=[""]
    ),
]


def uploads(files: list[UploadFile]) -> list[Upload]:
    if len(files) > MAX_IMAGES:
        raise Problem(Code.TOO_LARGE, f"A request can hold {MAX_IMAGES} images, not {len(files)}.")
    return [Upload(file.file.read(), file.filename or f"image {at}") for at, file in enumerate(files, 1)]
