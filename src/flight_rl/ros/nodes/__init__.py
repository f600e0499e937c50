"""The nodes: each wraps one stage of a flight, or leads, records or replays it."""
