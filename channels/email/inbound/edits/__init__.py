"""Edits to the agent's text in a quote that leave no new word behind: a deleted line, or a changed sign."""
