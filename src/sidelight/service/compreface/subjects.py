"""CompreFace's subjects, which are sidelight's people. It looks their names up in any case."""

from fastapi import APIRouter

from sidelight.errors import UnknownPersonError
from sidelight.gallery import Gallery
from sidelight.service.compreface import PREFIX
from sidelight.service.compreface.inputs import Given
from sidelight.service.compreface.scene import Json
from sidelight.service.gate import AdminRoute, Admitted
from sidelight.service.problems import Code, Problem
from sidelight.store.names import check_name

router = APIRouter(prefix=f"{PREFIX}/recognition/subjects", route_class=AdminRoute, include_in_schema=False)


@router.get("")
def list_subjects(call: Admitted) -> Json:
    return {"subjects": call.gallery.people()}


@router.post("", status_code=201)
def add_subject(call: Admitted, given: Given) -> Json:
    gallery, name = call.gallery, given.new_subject()
    gallery.add_person(as_stored(gallery, name))
    return {"subject": name}


@router.delete("")
def delete_subjects(call: Admitted) -> Json:
    """The SDK sends this very request for a name that is empty, is a dot, or starts with # or ?."""
    if not call.key.may_erase_everyone:
        raise Problem(
            Code.FORBIDDEN,
            "This would erase everyone, so nothing was erased. Give a subject's name, escaped, or use a key "
            "from `sidelight keys create LABEL --role admin --may-erase-everyone`.",
        )
    return {"deleted": call.gallery.remove_everyone()}


@router.put("/{name:path}")
def rename_subject(call: Admitted, given: Given, name: str) -> Json:
    gallery, new_name = call.gallery, given.new_subject()
    old_name = _existing(gallery, name)
    if new_name == old_name:
        return {"updated": False}
    namesake = as_stored(gallery, new_name)
    gallery.rename(old_name, new_name if namesake == old_name else namesake, merge=True)
    return {"updated": True}


@router.delete("/{name:path}")
def delete_subject(call: Admitted, name: str) -> Json:
    stored = _existing(call.gallery, name)
    call.gallery.remove(stored)
    return {"subject": stored}


def as_stored(gallery: Gallery, name: str) -> str:
    """The name of the person who has it in any case, or else the name itself."""
    return gallery.find_name(name, ignore_case=True) or name


def _existing(gallery: Gallery, name: str) -> str:
    if stored := gallery.find_name(check_name(name), ignore_case=True):
        return stored
    raise UnknownPersonError("the subject is not found")
