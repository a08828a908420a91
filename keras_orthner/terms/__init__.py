"""Term lists: the user's own names, which are always found and overrule the model."""
