"""Sweeps, episodes and chains, turned into workings."""
