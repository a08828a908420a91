"""The one way from text to ids, for training and tagging alike."""

# Stored with each model. Raise it with any change to sentences, tokens or ids.
RULES_VERSION = 2
