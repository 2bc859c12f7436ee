"""A study: its plan, its tasks and their reduction."""
