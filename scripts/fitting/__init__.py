"""Fits the small parameter files that ship with sidelight. docs/fitting.md gives the order."""
