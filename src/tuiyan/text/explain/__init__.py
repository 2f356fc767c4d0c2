"""The workings of the chapter on language."""
