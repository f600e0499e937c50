"""The classical controllers that the learning ones are compared with."""
