"""Local search: keep a state or a few, and no paths. `algorithms.py` and `genetic.py` hold the loops."""
