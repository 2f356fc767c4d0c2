"""Rubik's cubes: their stickers and pieces, the tables that guide a search, and the two solvers."""
