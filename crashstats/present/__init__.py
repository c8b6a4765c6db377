"""Tables, figures and documents made from tidy frames."""
