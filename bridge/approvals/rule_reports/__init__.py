"""What people are shown of the rules: a trial of one call, a replay of past ones, and their uses."""
