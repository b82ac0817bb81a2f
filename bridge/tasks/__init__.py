"""Tasks that agents claim, resume and hand in for review."""
