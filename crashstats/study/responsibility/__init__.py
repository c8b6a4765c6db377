"""The responsibility kind: any outcome with two or more classes, and which cases are clear."""
