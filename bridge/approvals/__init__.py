"""Approvals of an agent program's tool calls."""
