"""Watches cameras all day, on one replica each, and hands their visitors to `access`."""
