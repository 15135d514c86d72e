"""Data sets, protocols, metrics and reports: how a method does on some faces."""
