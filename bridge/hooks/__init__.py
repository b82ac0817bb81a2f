"""Each agent program's hook format, on the server and in `askbridge hook`."""
