"""Grants: what a card offers, what one in force covers, and the calls that it allows."""
