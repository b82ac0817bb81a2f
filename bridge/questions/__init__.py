"""A question's life: asking, routing, waiting, answering and closing."""
