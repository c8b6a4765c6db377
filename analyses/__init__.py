"""This project's own analyses, which its studies name under `use`."""
