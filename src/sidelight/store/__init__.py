"""People, their face crops and their templates, in SQLite or PostgreSQL."""
