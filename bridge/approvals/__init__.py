"""Approvals: questions that are bound to one exact action, and the agent programs' hooks that ask for them."""
