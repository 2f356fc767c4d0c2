"""Networks for text. They need the `deep` extra."""

from tuiyan.neural import deep  # noqa: F401 (it says what to install if PyTorch is missing)
