"""The engine: the MCTS of `games`, with RAVE (`rave.py`), learned priors (`priors.py`) and informed playouts."""
