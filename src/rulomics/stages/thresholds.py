"""The stage that says what the rule learners' calls and scores are worth on held-out samples."""

from typing import TYPE_CHECKING

from rulomics.stages.stage import Made, stage, within

if TYPE_CHECKING:
    from rulomics.result_files import ResultFiles

OPERATING = within("cv", "operating_point.tsv", "calibration.tsv", "no_call.tsv")


@stage(
    *OPERATING,
    needs=lambda study: ["cv/predictions.tsv", "cv/summary.tsv"],
    settings=["learners", "panel", "prevalence", "no_call_below"],
    matrices=0,
)
def operating_point(given: "ResultFiles") -> Made:
    import pandas as pd

    from rulomics.evaluate.operating_point import calibration_table, no_call_table, operating_points

    settings, classes, case = given.settings, list(map(str, given.data.class_names)), str(given.data.case)
    predictions, summary = (
        table[(table["protocol"] == "nested") & table["method"].isin(settings["learners"])]
        for table in (given["cv/predictions.tsv"], given["cv/summary.tsv"])
    )
    calibration, zones = {}, {}
    for method, rows in predictions.groupby("method", sort=False):
        calibration[method] = calibration_table(rows, classes, case)
        asked = settings["no_call_below"] if method == "panel" else None
        zones[method] = no_call_table(rows, classes, case, asked, settings["prevalence"])
    tables = [operating_points(summary, classes, settings["panel"], settings["prevalence"])]
    tables += [pd.concat(parts, names=["method"]).reset_index("method") for parts in (calibration, zones)]
    return dict(zip(OPERATING, tables, strict=True))
