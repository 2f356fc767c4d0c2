"""The workings of the chapter on vision."""
