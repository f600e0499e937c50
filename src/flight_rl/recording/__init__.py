"""The messages, their codec, and the writing and storing of bags."""
