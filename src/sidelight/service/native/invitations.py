"""Invitations: an admin's calls, and the few that an invited person's link opens."""

from datetime import datetime
from typing import Annotated, Literal, Self

from fastapi import APIRouter, Depends, Request, Response
from pydantic import BaseModel, Field

from sidelight.access import invitations
from sidelight.access.invitations import Invitations
from sidelight.quality.coverage import Coverage, coverage
from sidelight.service.browser import refuse_other_hosts
from sidelight.service.failures import skipped_of
from sidelight.service.gate import AdminRoute, Admitted, GatedRoute, Handler
from sidelight.service.links import Link
from sidelight.service.native import pictures
from sidelight.service.native.downloads import file_answer
from sidelight.service.native.inputs import Body, ImageForm, Name, RowId, Words
from sidelight.service.native.shapes import Enrollment, Limits
from sidelight.service.problems import Code, Problem, Skipped
from sidelight.service.state import Service, service_of
from sidelight.vision.decode import CROP_MEDIA_TYPE

_HEADER = "x-invitation"
_REQUESTS_A_SECOND = 15


class GuestRoute(GatedRoute):
    """Open to whoever holds an invitation that is still good."""

    async def admit(self, request: Request, service: Service, handle: Handler) -> Response:
        refuse_other_hosts(request, service.settings)
        secret = request.headers.get(_HEADER, "")
        invitation = await service.workers.look_up(lambda: Invitations(service.access).find(secret))
        request.state.invitation, guest = invitation, ("invitation", invitation.id)
        service.take_tries(guest, _REQUESTS_A_SECOND)
        with service.place_in_queue(guest):
            return await handle(await self.read(request, service))


async def _invitation(request: Request) -> invitations.Invitation:
    invitation: invitations.Invitation = request.state.invitation
    return invitation


Invited = Annotated[invitations.Invitation, Depends(_invitation)]

admin = APIRouter(prefix="/v1/invitations", tags=["invitations"], route_class=AdminRoute)
guest = APIRouter(prefix="/v1/invitation", tags=["invitations"], route_class=GuestRoute)


class NewInvitation(Body):
    person: Name
    groups: list[Words] = Field([], description="The person joins them once approved.")
    days: float = Field(invitations.USUAL_DAYS, strict=True, description="For how long the link works.")


class Approval(Body):
    person: Name | None = Field(None, description="Enroll the photos under this name instead.")
    force: bool = False


class Invitation(BaseModel):
    id: int
    person: str
    groups: list[str]
    state: Literal["sent", "waiting"]
    created_at: datetime
    expires_at: datetime = Field(description="Then it is erased, with any photos.")
    submitted_at: datetime | None
    consent_statement: str
    photos: list[int]
    coverage: Coverage

    @classmethod
    def of(cls, invitation: invitations.Invitation) -> Self:
        return cls(
            **vars(invitation),
            state="waiting" if invitation.submitted_at else "sent",
            photos=list(range(len(invitation.faces))),
            coverage=coverage(invitation.faces),
        )


class InvitationLink(Link):
    invitation: Invitation


class InvitationList(BaseModel):
    invitations: list[Invitation]


class Welcome(BaseModel):
    person: str
    consent_statement: str
    expires_at: datetime
    limits: Limits


class SubmissionForm(ImageForm):
    agreed: bool = Field(False, description="The person has read the consent statement, and agrees.")


class Submission(BaseModel):
    kept: int
    skipped: list[Skipped]
    coverage: Coverage


@admin.get("")
def list_invitations(call: Admitted) -> InvitationList:
    return InvitationList(invitations=list(map(Invitation.of, Invitations(call.access).all())))


@admin.post("", status_code=201)
def invite(call: Admitted, request: Request, new: NewInvitation) -> InvitationLink:
    """A link with which one person can send in photos, once. Pass it on yourself: sidelight sends nothing."""
    made, secret = Invitations(call.access).create(new.person, groups=new.groups, days=new.days)
    return InvitationLink.of(request, "invite", secret, made.expires_at, invitation=Invitation.of(made))


@admin.get("/{invitation_id}/photos/{index}", **file_answer(CROP_MEDIA_TYPE))
def get_invitation_crop(call: Admitted, invitation_id: RowId, index: RowId) -> Response:
    return Response(Invitations(call.access).crop(invitation_id, index), media_type=CROP_MEDIA_TYPE)


@admin.post("/{invitation_id}/approve", status_code=201)
async def approve_invitation(call: Admitted, invitation_id: RowId, how: Approval | None = None) -> Enrollment:
    """Enroll the photos, through the usual checks. If those refuse them, the invitation goes on waiting."""
    options, source = how.given() if how else {}, f"invitation, approved through {call.source('HTTP API')}"
    report = await call.service.workers.recognise(
        lambda: Invitations(call.access).approve(invitation_id, source=source, **options)
    )
    return Enrollment.of(report)


@admin.delete("/{invitation_id}", status_code=204)
def withdraw_invitation(call: Admitted, invitation_id: RowId) -> None:
    """The link stops working, and any photos are erased."""
    Invitations(call.access).withdraw(invitation_id)


@guest.get("")
async def get_invitation(request: Request, invitation: Invited) -> Welcome:
    """Like the other calls under this address, it takes the link's secret in the header x-invitation."""
    limits = Limits(body_bytes=service_of(request).settings.max_body_bytes, images=invitations.MAX_PHOTOS)
    return Welcome(**vars(invitation), limits=limits)


@guest.post("/photos", status_code=201, openapi_extra=SubmissionForm.openapi())
async def submit_photos(request: Request, invitation: Invited) -> Submission:
    """This uses the link up, unless no photo can be used. Nobody is recognised until an admin approves."""
    form, service = await SubmissionForm.read(request), service_of(request)
    if not form.agreed:
        raise Problem(Code.INVALID_REQUEST, "Agree to the consent statement first.", field="agreed")
    faces, skipped = await service.workers.recognise(
        lambda: Invitations(service.access).submit(invitation, form.image, face=form.face)
    )
    return Submission(kept=len(faces), skipped=skipped_of(skipped), coverage=coverage(faces))


guest.post("/detect", name="invitation_detect", openapi_extra=pictures.DetectForm.openapi())(pictures.detect)
guest.post("/preview", name="invitation_preview", openapi_extra=ImageForm.openapi())(pictures.preview)
