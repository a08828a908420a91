"""The `orthner` command, and what every command of the project shares."""
