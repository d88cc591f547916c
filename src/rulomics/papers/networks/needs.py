"""The data that Wang and Gotoh's tables need."""

DATASETS = {"colon": {"transform": "none"}}
