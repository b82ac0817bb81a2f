"""What each kind of job in the outbox does."""
