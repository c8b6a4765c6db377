"""The `contributors` kind: what is associated with a binary outcome, by gradient boosting."""
