"""The parts of `python -m serving.server`. None of them is a public interface."""
