"""One run: its starting weights, step, callbacks and calibration."""
