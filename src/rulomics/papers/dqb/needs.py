"""The data that Alshamlan's tables need, in the order of the tables."""

#: The longest rules that the paper tries on each data set.
MOST_ITEMS = {"colon": 4, "leukaemia1": 3, "lung": 3, "srbct": 6, "lymphoma": 4, "leukaemia2": 4}
DATASETS = {name: {"transform": "none"} for name in MOST_ITEMS}
