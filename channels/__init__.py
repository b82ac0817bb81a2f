"""Where people are reached. A channel is handed plain values and a `Desk`, and never sees the database."""
