"""The queries for what is kept of people's replies, and of the mail that they quote."""
