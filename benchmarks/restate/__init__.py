"""askbridge beside Restate, a durable engine on which people build approvals by hand."""
