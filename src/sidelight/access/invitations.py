"""One-time links with which people send in their own photos, which count only once an admin approves."""

import secrets
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from sidelight.access import Access, NotFoundError, digest
from sidelight.errors import ImageError, InvalidArgumentError, SidelightError, UnusableFaceError
from sidelight.gallery import EnrollReport, Skipped
from sidelight.gallery.intake import Applicant
from sidelight.store import invitations as stored
from sidelight.store.invitations import Invitation
from sidelight.store.names import check_name, check_note
from sidelight.types import Face, FaceChoice, ImageInput
from sidelight.vision.labels import label_of

__all__ = ["MAX_PHOTOS", "USUAL_DAYS", "Invitation", "InvitationInvalidError", "Invitations"]

USUAL_DAYS = 7
LONGEST_DAYS = 30
DAYS_TO_APPROVE = 14
MAX_PHOTOS = 12

_STATEMENT = "consent_statement"
_LONGEST_STATEMENT = 1900  # with its date, it must fit in a photo's note of consent
_USUAL_STATEMENT = (
    "I agree that pictures of my face are kept and used to recognise me, and that each attempt is logged. "
    "I can ask an administrator for a copy of my data, or to erase it, at any time."
)


class InvitationInvalidError(SidelightError):
    def __init__(self) -> None:
        super().__init__("This invitation is used, expired or withdrawn. Ask whoever sent it for a new one.")


class Submission(NamedTuple):
    faces: list[Face]
    skipped: list[Skipped]


class Invitations:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._gallery = access.gallery
        self._database = access.gallery.database

    def consent_statement(self) -> str:
        return self._access.settings.get(_STATEMENT) or _USUAL_STATEMENT

    def set_consent_statement(self, text: str | None) -> None:
        """For invitations from now on. None brings the built-in one back."""
        text = check_note(text or "", "the consent statement").strip()
        if len(text) > _LONGEST_STATEMENT:
            raise InvalidArgumentError(f"shorten the consent statement to {_LONGEST_STATEMENT:,} characters")
        if (text or _USUAL_STATEMENT) != self.consent_statement():
            self._access.settings.set(_STATEMENT, text or None)

    def create(
        self, person: str, *, groups: Sequence[str] = (), days: float = USUAL_DAYS
    ) -> tuple[Invitation, str]:
        """An invitation and its link's secret, of which only a hash is kept."""
        if not 0 < days <= LONGEST_DAYS:
            raise InvalidArgumentError(f"an invitation lasts more than 0 days, and at most {LONGEST_DAYS}")
        joined = [self._access.groups.get(group).name for group in groups]
        secret, now, statement = secrets.token_urlsafe(32), _now(), self.consent_statement()
        with self._database.writing() as connection:
            made = stored.add(
                connection,
                check_name(person).strip(),
                joined,
                digest=digest("invitation", secret),
                consent_statement=statement,
                created_at=now,
                expires_at=now + timedelta(days=days),
            )
            (invitation,) = stored.read(connection, now, id=made)
        self._access.changes.record("created_invitation", subject=f"invitation {made}")
        return invitation, secret

    def all(self) -> list[Invitation]:
        return self._read()

    def count_waiting(self) -> int:
        return sum(bool(each.submitted_at) for each in self._read())

    def find(self, secret: str) -> Invitation:
        for invitation in self._read(digest=digest("invitation", secret)):
            return invitation
        raise InvitationInvalidError

    def submit(
        self, invitation: Invitation, images: Sequence[ImageInput], *, face: FaceChoice | None = None
    ) -> Submission:
        """Only each photo's quality is judged here. Comparing it with others would tell who is enrolled."""
        if len(images) > MAX_PHOTOS:
            raise InvalidArgumentError(f"send at most {MAX_PHOTOS} photos, not {len(images)}")
        samples, skipped = [], []
        for position, image in enumerate(images):
            try:
                samples.append(self._gallery.reference(image, face=face))
            except (ImageError, UnusableFaceError) as error:
                skipped.append(Skipped(label_of(image), error.with_traceback(None), position))
        if not samples:
            raise Applicant(invitation.person, skipped=skipped).failure()
        now = _now()
        with self._database.writing() as connection:
            if not stored.submit(connection, invitation.id, samples, now, now + timedelta(DAYS_TO_APPROVE)):
                raise InvitationInvalidError
        return Submission([sample.face for sample in samples], skipped)

    def crop(self, invitation_id: int, position: int) -> bytes:
        with self._database.reading() as connection:
            if not any(
                position < len(each.faces) for each in stored.read(connection, _now(), id=invitation_id)
            ):
                raise NotFoundError("that invitation holds no such photo; list the invitations again")
            return stored.crop(connection, invitation_id, position)

    def approve(
        self, invitation_id: int, *, source: str, person: str | None = None, force: bool = False
    ) -> EnrollReport:
        """The invitation goes last, so that an approval which was cut short can be given again."""
        invitation = self._get(invitation_id)
        if not invitation.submitted_at:
            raise InvalidArgumentError("that person has sent no photos yet; approve once they have")
        with self._database.reading() as connection:
            samples = stored.samples(connection, invitation_id)
        consent = f"Agreed on {invitation.submitted_at:%Y-%m-%d at %H:%M} UTC: {invitation.consent_statement}"
        report = self._gallery.enroll(
            person or invitation.person, samples, force=force, consent=consent, source=source
        )
        for group in invitation.groups:
            self._access.groups.add(group, report.person)
        self._erase(invitation_id, "approved_invitation")
        return report

    def withdraw(self, invitation_id: int) -> None:
        self._erase(self._get(invitation_id).id, "withdrew_invitation")

    def drop_expired(self) -> None:
        with self._database.writing() as connection:
            stored.erase_expired(connection, _now())

    def _get(self, invitation_id: int) -> Invitation:
        for invitation in self._read(id=invitation_id):
            return invitation
        raise NotFoundError("that invitation was approved or withdrawn already, or it has expired")

    def _read(self, **matching: object) -> list[Invitation]:
        with self._database.reading() as connection:
            return stored.read(connection, _now(), **matching)

    def _erase(self, invitation_id: int, action: str) -> None:
        with self._database.writing() as connection:
            stored.erase(connection, invitation_id)
        self._access.changes.record(action, subject=f"invitation {invitation_id}")
        self._gallery.finish_erasures()


def _now() -> datetime:
    return datetime.now(UTC)
