"""askbridge: an agent asks, a person answers, the waiting call returns."""

__version__ = "0.3.0"
