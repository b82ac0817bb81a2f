"""The HTTP surface: REST, pages, hooks and health."""
