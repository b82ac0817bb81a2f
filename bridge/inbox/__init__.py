"""What one person has waiting, and how they sign in to see it."""
