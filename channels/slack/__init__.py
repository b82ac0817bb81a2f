"""Slack: cards, modals and the Home tab, over Socket Mode or HTTP."""
