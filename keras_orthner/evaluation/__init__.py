"""What lies behind a score: kinds of error, uncertainty, calibration, and their reports."""
