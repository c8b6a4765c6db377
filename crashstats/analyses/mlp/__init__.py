"""A perceptron that says how sure it is."""
