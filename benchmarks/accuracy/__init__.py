"""Accuracy and calibration studies, each run as `python -m benchmarks.accuracy.<name>`."""
