"""The record: keeping the chain of events signed, exporting it, and checking it."""
