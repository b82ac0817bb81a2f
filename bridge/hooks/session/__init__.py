"""The session hooks, which run on the agent's machine. They use the standard library alone, and fail in silence."""

NEWS_FOLDER = "news"  # in the state folder. It exists only while a session has news, so a shell can test for that
