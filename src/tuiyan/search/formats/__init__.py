"""Reading and writing the search problems as people keep them."""
