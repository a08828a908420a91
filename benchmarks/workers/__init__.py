"""What is measured. Each module runs in a process of its own, so none warms or slows another."""
