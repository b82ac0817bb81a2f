"""What an operator can do, in one form for the commands beside the server and for the admin routes."""
