"""One writer for each format that a `Table` can take."""
