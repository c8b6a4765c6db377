"""What a user can ask for. Each is a function of `crashstats`, and an entry of a study file."""
