"""What each agent program needs in its configuration, and how that is printed, written and checked."""
