"""Rules, which decide an approval before anyone is asked. `judge.judge` is the way in, and all here is pure."""
