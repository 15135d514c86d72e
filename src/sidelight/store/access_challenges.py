"""Head-turn challenges that were issued and not yet answered."""

import secrets
import time
from collections.abc import Sequence

from sqlalchemy import delete, insert

from sidelight.store.access_tables import challenges
from sidelight.store.database import Database

CHALLENGE_SECONDS = 60


class Challenges:
    def __init__(self, database: Database) -> None:
        self._database = database

    def issue(self, key_id: int, turns: Sequence[str]) -> str:
        challenge = secrets.token_urlsafe(18)
        row = {"id": challenge, "key_id": key_id, "turns": " ".join(turns)}
        with self._database.writing(durable=False) as connection:
            connection.execute(insert(challenges).values(**row, expires_at=time.time() + CHALLENGE_SECONDS))
        return challenge

    def redeem(self, key_id: int, challenge: str) -> list[str] | None:
        """The turns, for the one caller whose statement deletes the row; None for any other."""
        used = delete(challenges).where(
            challenges.c.id == challenge, challenges.c.key_id == key_id, challenges.c.expires_at > time.time()
        )
        with self._database.writing() as connection:
            turns: str | None = connection.scalar(used.returning(challenges.c.turns))
        return turns.split() if turns else None

    def drop_expired(self) -> None:
        with self._database.writing(durable=False) as connection:
            connection.execute(delete(challenges).where(challenges.c.expires_at < time.time()))
