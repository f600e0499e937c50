"""Incremental dual heuristic programming: actor, critic and incremental model."""
