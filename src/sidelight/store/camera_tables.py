"""The tables of the cameras and their events."""
