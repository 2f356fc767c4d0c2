"""Monte Carlo tree search. `algorithm.py` holds the loop."""
