"""From corpora to batches: downloads, splits, held-out text, examples and augmentation."""
