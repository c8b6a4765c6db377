"""What each command does in a project folder."""
