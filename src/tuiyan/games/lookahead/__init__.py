"""Minimax and alpha-beta. `algorithm.py` holds the loop."""
