"""Rebuild what the prokaryotic grammar has learned across annotated genomes."""
