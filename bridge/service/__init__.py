"""The running service: wiring, serving, timers and upkeep."""
