"""Agent programs' sessions: waking them with news, following them from afar, and stopping them."""
