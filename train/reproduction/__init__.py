"""The parts of `python -m train.reproduce`. docs/reproduction.md has its method."""
