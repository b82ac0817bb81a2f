"""Approvals: questions that are bound to one exact action, and the grants that spare asking again."""
