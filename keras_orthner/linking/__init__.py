"""Links mentions to the ids of concepts. docs/linking.md describes it."""
