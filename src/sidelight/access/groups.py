"""Groups of people, which doors allow."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import groupby

from sqlalchemy import Connection

from sidelight.access.errors import NotFoundError
from sidelight.access.part import Part, check_label, is_label
from sidelight.gallery import NameTakenError
from sidelight.gallery.roster import unknown_person
from sidelight.store.access import Row, groups
from sidelight.store.names import check_name
from sidelight.store.reader import Reader


@dataclass(frozen=True, slots=True)
class Group:
    name: str
    members: tuple[str, ...]


class Membership(Part):
    """Joining and leaving, each with its row in the log of changes."""

    def _join(self, connection: Connection, group: Row, person_id: int) -> None:
        if groups.join(connection, group.id, person_id):
            self._log(connection, "joined_group", detail=group.name, person_id=person_id)

    def _leave(self, connection: Connection, group: Row, person_id: int) -> None:
        if groups.leave(connection, group.id, person_id):
            self._log(connection, "left_group", detail=group.name, person_id=person_id)


class Groups(Membership):
    def add(self, group: str, *people: str) -> Group:
        """Put people in a group, and make it if need be. One unknown name changes nothing."""
        return self._add(group, people, must_be_new=False)

    def create(self, group: str, *people: str) -> Group:
        """`add`, for a group that must be new."""
        return self._add(group, people, must_be_new=True)

    def drop(self, group: str, *people: str) -> Group:
        """Take people out of a group."""
        return self.change(group, drop=people)

    def rename(self, group: str, new_name: str) -> Group:
        return self.change(group, name=new_name)

    def change(
        self, group: str, *, name: str | None = None, add: Collection[str] = (), drop: Collection[str] = ()
    ) -> Group:
        """All of it, or nothing."""
        with self._database.writing() as connection:
            row = group_named(connection, group)
            changed = self._move(connection, row, add, drop)
            if name is None or (name := check_label(name, "a group's name")) == row.name:
                return changed
            if (namesake := groups.find(connection, name)) and namesake.id != row.id:
                raise _taken(name)
            groups.rename(connection, row.id, name)
            self._log(connection, "renamed_group", name, f"was {row.name}")
            return Group(name, changed.members)

    def remove(self, group: str) -> None:
        """Its people stay enrolled, and lose the doors that only this group gave them."""
        with self._database.writing() as connection:
            row = group_named(connection, group)
            groups.remove(connection, row.id)
            self._log(connection, "removed_group", row.name)

    def get(self, group: str) -> Group:
        with self._database.reading() as connection:
            return _groups(connection, group_named(connection, group).id)[0]

    def all(self) -> list[Group]:
        with self._database.reading() as connection:
            return _groups(connection)

    def _add(self, group: str, people: tuple[str, ...], *, must_be_new: bool) -> Group:
        group = check_label(group, "a group's name")
        with self._database.writing() as connection:
            if groups.add(connection, group):
                self._log(connection, "added_group", group)
            elif must_be_new:
                raise _taken(group)
            return self._move(connection, group_named(connection, group), people, ())

    def _move(self, connection: Connection, group: Row, add: Collection[str], drop: Collection[str]) -> Group:
        for name in sorted(map(check_name, (*add, *drop))):  # one order of locks
            move = self._join if name in add else self._leave
            move(connection, group, person_named(connection, name).id)
        return _groups(connection, group.id)[0]


def group_named(connection: Connection, name: str) -> Row:
    if is_label(name) and (row := groups.find(connection, name)):
        return row
    raise NotFoundError(f"there is no group {name!r:.110}; make it first, or check its name")


def person_named(connection: Connection, name: str, *, lock: bool = True) -> Row:
    """The lock keeps them from being erased before a change to them is stored."""
    if row := groups.person(connection, check_name(name), lock=lock):
        return row
    raise unknown_person(Reader(connection), name)


def _groups(connection: Connection, group_id: int | None = None) -> list[Group]:
    return [
        Group(name, tuple(row.person for row in rows if row.person))
        for name, rows in groupby(groups.with_members(connection, group_id), key=lambda row: row.name)
    ]


def _taken(name: str) -> NameTakenError:
    return NameTakenError(f"there is a group {name!r} already")
