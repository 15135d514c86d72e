"""Format 2 for keys and the log: doors, groups, a liveness policy for each key and two retention periods."""

from alembic.operations import Operations

from sidelight.store import access_tables as now

_FORMAT_1_TABLES = ("credentials", "lockouts", "challenges", "attempts", "service_settings", "keys")
_NEW_TABLES = (
    *(now.doors, now.groups, now.members, now.door_rules, now.restrictions, now.keys, now.credentials),
    *(now.lockouts, now.slowdowns, now.challenges, now.visits, now.attempts, now.changes, now.settings),
)
_COPIES = (
    """keys (id, label, role, liveness, rate_limit, may_erase_everyone, created_at, revoked_at)
    SELECT id, label, role, CASE WHEN require_challenge THEN 'challenge' END, rate_limit, FALSE, created_at,
    revoked_at FROM old_keys""",
    "credentials (digest, kind, key_id, expires_at) SELECT * FROM old_credentials",
    # Format 1 kept only the weight of a run of failures; rounded up, it stands in for their number.
    """lockouts (source, person_id, key_id, failures, weight, locked_until)
    SELECT 'key ' || key_id, person_id, key_id, ROUND(failures + 0.4), failures, locked_until
    FROM old_lockouts""",
    "challenges (id, key_id, turns, expires_at) SELECT * FROM old_challenges",
    # These attempts always had a person, so where there is none now, that person was erased.
    """attempts (id, at, action, outcome, person_id, had_person, key_id, score, live, tries)
    SELECT id, at, action, outcome, person_id, person_id IS NOT NULL OR action LIKE '%verify'
    OR (outcome IN ('match', 'locked_out') AND action NOT LIKE '%compare'), key_id, score, live, 1
    FROM old_attempts""",
    """settings (name, value) SELECT REPLACE(name, 'retention', 'log_retention'), CAST(value AS TEXT)
    FROM old_service_settings""",
    """settings (name, value) SELECT 'face_retention_days', value FROM settings
    WHERE name = 'log_retention_days'""",
)


def upgrade(operations: Operations) -> None:
    connection = operations.get_bind()
    for name in _FORMAT_1_TABLES:
        operations.execute(f"CREATE TABLE old_{name} AS SELECT * FROM {name}")
        operations.drop_table(name)
    for table in _NEW_TABLES:
        table.create(connection)
    for copy in _COPIES:
        operations.execute(f"INSERT INTO {copy}")
    for name in _FORMAT_1_TABLES:
        operations.drop_table(f"old_{name}")
    if connection.dialect.name == "postgresql":
        for name in ("keys", "attempts"):
            operations.execute(f"SELECT setval(pg_get_serial_sequence('{name}', 'id'), MAX(id)) FROM {name}")
