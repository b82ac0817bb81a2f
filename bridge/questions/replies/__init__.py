"""All that takes a person's reply. `answering.submit_answer` is the way in."""
