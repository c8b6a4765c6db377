"""The three papers' printed numbers, against what can be recomputed."""
