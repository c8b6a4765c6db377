"""From users' files to typed frames."""
