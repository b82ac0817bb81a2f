"""Where people are reached. A channel is handed plain values and a `ChannelHost`, and never sees the database."""
