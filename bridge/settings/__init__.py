"""The settings and the team file."""
