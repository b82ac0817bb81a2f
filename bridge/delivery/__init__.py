"""Getting queued work out to channels and webhooks, and what channels may ask in return."""
