"""From positions, searches and records to their working."""
