"""Layouts: each function turns tidy frames into a `Table`."""
