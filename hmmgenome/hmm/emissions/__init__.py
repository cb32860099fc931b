"""Emission families. To add one, subclass `Emissions`."""
