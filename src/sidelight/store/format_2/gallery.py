"""What format 2 changes for people, photos and templates."""

import time

from alembic.operations import Operations
from sqlalchemy import Column, bindparam, literal, select

from sidelight.store.names import folded, transliterated
from sidelight.store.schema import activity, gallery, people, templates
from sidelight.store.vector_index import replace_indexes


def upgrade(operations: Operations) -> None:
    connection = operations.get_bind()
    added = (
        *gallery.c["stamp", "fell_back", "key_width", "rewritten_revision"],
        people.c.search_name,
        templates.c.flaw,
    )
    for each in added:
        default = getattr(each.server_default, "arg", None)
        column = Column(each.name, each.type, nullable=each.nullable, server_default=default)
        operations.add_column(each.table.name, column)

    if names := connection.execute(select(people.c.id, people.c.name)).all():
        connection.execute(
            people.update().where(people.c.id == bindparam("person")),
            [
                {"person": person, "folded_name": folded(name), "search_name": transliterated(name)}
                for person, name in names
            ],
        )
    operations.create_index("people_by_search_name", "people", ["search_name"])

    # Format 1 did not record every match, so everyone's retention period starts now.
    activity.create(connection)
    connection.execute(
        activity.insert().from_select(list(activity.c), select(people.c.id, literal(time.time())))
    )

    if connection.dialect.name == "postgresql":  # the next rebuild makes indexes for its own width
        replace_indexes(connection, None)
        operations.execute("ALTER TABLE search_keys ALTER key TYPE halfvec")
