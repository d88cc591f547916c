"""The data that Wang and Gotoh's tables need."""

DATASETS = {"colon": {"transform": "none"}}
LIBRARIES = ("go_bp", "go_cc", "go_mf")
