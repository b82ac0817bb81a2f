"""What happens to an open question as time passes: reminders, escalation, hand-overs, expiry and defaults."""
