"""Decision records, which are kept for later agents."""
