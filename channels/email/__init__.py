"""Email: cards out by SMTP, replies in by IMAP or webhook."""
