"""What an agent writes that needs no answer: a message in a question's threads, or a notice."""
