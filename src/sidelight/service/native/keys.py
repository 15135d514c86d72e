"""Lists keys, and makes, changes and revokes those that are not an admin's."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from sidelight.access import LivenessPolicy, Role
from sidelight.service.gate import AdminRoute, Admitted, Call
from sidelight.service.native.inputs import Body, RowId, Words, unchanged
from sidelight.service.native.shapes import Key
from sidelight.service.problems import Code, Problem

router = APIRouter(prefix="/v1/keys", tags=["keys"], route_class=AdminRoute)

_ADMIN_KEYS = "Admin keys are made and revoked on the command line alone, with `sidelight keys`."


class KeyChange(Body):
    label: Words = unchanged()
    door: Words | None = None
    liveness: LivenessPolicy | None = None
    rate_limit: float = unchanged()


class NewKey(KeyChange):
    label: Words
    role: Literal["client", "metrics"] = "client"


class MadeKey(BaseModel):
    key: Key
    secret: str = Field(description="It is shown only this once.")


class Keys(BaseModel):
    keys: list[Key]


@router.get("")
def list_keys(call: Admitted) -> Keys:
    """Revoked keys and kiosks too."""
    return Keys(keys=list(map(Key.of, call.access.keys.all())))


@router.post("", status_code=201)
def create_key(call: Admitted, new: NewKey) -> MadeKey:
    """A key outlives the session that made it, so a browser needs a fresh sign-in for this."""
    call.require_fresh_sign_in()
    key, secret = call.access.keys.create(**new.given())
    return MadeKey(key=Key.of(key), secret=secret)


@router.patch("/{key_id}")
def change_key(call: Admitted, key_id: RowId, change: KeyChange) -> Key:
    """For anything but the label, a browser needs a fresh sign-in."""
    if change.model_fields_set - {"label"}:
        call.require_fresh_sign_in()
    return Key.of(call.access.keys.change(_not_an_admins(call, key_id), **change.given()))


@router.delete("/{key_id}", status_code=204)
def revoke_key(call: Admitted, key_id: RowId) -> None:
    """This also unpairs a kiosk."""
    call.access.keys.revoke(_not_an_admins(call, key_id))


def _not_an_admins(call: Call, key_id: int) -> int:
    """Or a stolen session could shut the real admins out."""
    if call.access.keys.get(key_id).role is Role.ADMIN:
        raise Problem(Code.FORBIDDEN, _ADMIN_KEYS)
    return key_id
