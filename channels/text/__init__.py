"""Text that every channel shares: wording, Markdown, and the reading of typed replies."""
