"""The pages for a person who is signed in."""
