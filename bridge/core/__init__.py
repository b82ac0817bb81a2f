"""The rules, free of HTTP. Start reading at `answers.submit_answer`."""
