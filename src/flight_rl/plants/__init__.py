"""The aircraft that can be flown, behind one protocol."""
