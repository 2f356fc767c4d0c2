"""Fitted models and their data, turned into workings."""
