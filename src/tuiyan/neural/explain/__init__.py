"""From networks and their training to the working."""
