"""What every chapter stands on: compilation, limits, progress, errors, languages and the cache."""
