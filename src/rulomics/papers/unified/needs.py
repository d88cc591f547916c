"""The data sets of Shaik and Yeasin 2007, and how they are to be read."""

from typing import Any

DATASETS: dict[str, dict[str, Any]] = {
    "leukaemia1": {"transform": "none"},
    "gastric": {},
    "colon": {"transform": "none"},
}
