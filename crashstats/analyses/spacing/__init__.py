"""Trees on the crashes within each of several distances of a detector."""
