"""What every rule builds on: the transaction, refusals, events, the outbox, agents and the team."""
