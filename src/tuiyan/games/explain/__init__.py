"""Recorded events of the games chapter become a Working."""
