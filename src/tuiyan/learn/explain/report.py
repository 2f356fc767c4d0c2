"""The report on a model: how the table was read, the scores, the mistakes, and what mattered."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from tuiyan.core.language import listing, say, sentences
from tuiyan.files.frames import Sheet
from tuiyan.learn import catalogue
from tuiyan.learn.columns import MOST_CATEGORIES
from tuiyan.learn.evaluation import BASELINE, Evaluation
from tuiyan.learn.tables import Dataset, Reading
from tuiyan.working import Table, Working
from tuiyan.working.figures import clipped, percent, sample, short, some
from tuiyan.working.palette import heat
from tuiyan.working.scenes import Bars, Chart, Matrix
from tuiyan.working.scenes.chart import around

PARTS = {
    "train": say("training"),
    "validation": say("validation"),
    "cross-validation": say("cross-validation"),
    "test": say("test"),
}
MEASURES = {"accuracy": say("Accuracy"), "f1": say("Macro F1"), "auc": "AUC", "rmse": "RMSE", "mae": "MAE", "r2": "R²"}
MOST_CLASSES_SHOWN, MOST_COLUMNS_SHOWN, MOST_IMPORTANT = 12, 60, 15


def as_json(found: Evaluation) -> dict[str, Any]:
    data = found.data
    fields = {
        "task": data.task,
        "target": data.y.name,
        "rows": len(data.y),
        "model": found.best,
        "sizes": found.sizes,
        "folds": found.folds,
    }
    columns = [
        {"name": r.column.name, "kind": r.column.kind, "missing": r.missing, "left_out": r.left_out}
        for r in data.readings
    ]
    scores = {name: trial.scores for name, trial in found.trials.items()}
    mistakes = {} if found.classes is None else {"classes": found.classes, "confusion": _confusion(found)}
    return fields | {"scores": scores, "columns": columns, "importances": found.importances} | mistakes


def report(found: Evaluation, working: Working | None = None) -> Working:
    """Added to the model's own working, if there is one."""
    title, data = catalogue.title_of(found.model), found.data
    answer = [_verdict(found), sentences(*how_read(data), *_method(found)), _scores(found), *_mistakes(found)]
    importances = list(found.importances.items())[:MOST_IMPORTANT]
    spelled: Any = short if found.classes is None else percent
    heading = say("Rise in RMSE when shuffled") if found.classes is None else say("Fall in accuracy when shuffled")
    answer.append(
        Table(say("Importance"), [say("Column"), heading], [(name, spelled(loss)) for name, loss in importances])
    )
    answer.append(columns_table(data))
    if working is None:
        return Working(title, answer=answer)
    bars = Bars(say("Importance"))
    for name, loss in importances:
        bars.add(clipped(name, 24), loss, spelled(loss))
    working.scenes[:0] = [_residuals(found) if found.classes is None else _matrix(found), bars]
    working.answer = answer
    return working


def about_sheet(sheet: Sheet | None) -> list[Any]:
    said = []
    if sheet and sheet.name:
        said.append(say("The sheet is {sheet}.", sheet=sheet.name))
    if sheet and sheet.skipped:
        said.append(
            say(
                "Passed over as titles, notes or totals: {count:line|lines} {lines}.",
                count=len(sheet.skipped),
                lines=some(sheet.skipped, 8),
            )
        )
    return said


def how_read(data: Dataset) -> list[Any]:
    said = about_sheet(data.sheet)
    if len(data.unlabelled):
        said.append(say("{count:,} {count:row has|rows have} no value to predict.", count=len(data.unlabelled)))
    if names := [each.column.name for each in data.readings if each.left_out]:
        said.append(say("Left out: {columns}.", columns=some(names, 8)))
    return said


def columns_table(data: Dataset) -> Table:
    readings = data.readings
    if len(readings) > MOST_COLUMNS_SHOWN:  # Then only those that are not plain numbers.
        readings = [each for each in readings if each.left_out or each.missing or each.column.kind != "number"]
    rows: list[Any] = [(each.column.name, _kind(each), each.missing or "") for each in readings]
    if rest := len(data.readings) - len(readings):
        rows.append((say("{count:,} others", count=rest), say("number"), ""))
    return Table(say("Columns"), [say("Column"), say("Read as"), say("Missing")], rows)


def _kind(reading: Reading) -> Any:
    column = reading.column
    if reading.left_out:
        return say("left out: {reason}", reason=reading.left_out)
    if (count := len(column.categories)) > MOST_CATEGORIES:
        return say(
            "{count:,} categories; all but the {most} commonest count as missing", count=count, most=MOST_CATEGORIES
        )
    if count:
        return say(
            "{count} {count:category|categories}: {names}",
            count=count,
            names=some(list(map(clipped, column.categories)), 4),
        )
    kind = say("date") if column.kind == "date" else say("number")
    return (
        say("{kind}, with {cells} as missing", kind=kind, cells=some(list(map(clipped, column.strays)), 4))
        if column.strays
        else kind
    )


def _verdict(found: Evaluation) -> Any:
    part = list(found.trials[found.best].scores)[-1]
    own, baseline = (found.trials[name].scores[part] for name in (found.best, BASELINE))
    said = {"model": catalogue.title_of(found.model), "target": found.data.y.name, "part": PARTS[part]}
    if found.classes is None:
        numbers = {"error": short(own["rmse"]), "r2": short(own["r2"]), "baseline": short(baseline["rmse"])}
        return say(
            "{model} predicts {target} with a {part} RMSE of {error} (R² {r2}). Always guessing the "
            "mean gives {baseline}.",
            **said,
            **numbers,
        )
    count = len(found.held_out.truth)
    low, high = stats.binomtest(round(own["accuracy"] * count), count).proportion_ci(method="wilson")
    return say(
        "{model} predicts {target} with a {part} accuracy of {score} (95% interval {low} to {high}). "
        "Always guessing the commonest class gives {baseline}.",
        **said,
        score=percent(own["accuracy"]),
        low=percent(low),
        high=percent(high),
        baseline=percent(baseline["accuracy"]),
    )


def _method(found: Evaluation) -> list[Any]:
    sizes = listing(listing([PARTS[part], f"{size:,}"], " ") for part, size in found.sizes.items())
    said = [
        say("{count:,} rows in {folds} folds.", count=len(found.data.y), folds=found.folds)
        if found.folds
        else say("Rows: {sizes}.", sizes=sizes)
    ]
    if found.copies:
        said.append(
            say(
                "{count:,} {count:row repeats|rows repeat} another, and stayed on its side of every split.",
                count=found.copies,
            )
        )
    if len(found.trials) > 2 and "test" not in found.sizes:
        said.append(say("The best of several models looks a little better than it is."))
    return said


def _scores(found: Evaluation) -> Table:
    measures, rows = list(found.trials[found.best].scores["train"]), []
    for name, trial in found.trials.items():
        title = say("Baseline") if name == BASELINE else catalogue.TITLES.get(name, name)
        for place, (part, scores) in enumerate(trial.scores.items()):
            cells = [
                percent(scores[key]) if key == "accuracy" else short(round(scores[key], 3 if key == "r2" else 99))
                for key in measures
            ]
            rows.append([None if place else title, PARTS[part], *cells])
    return Table(say("Scores"), [say("Model"), say("Rows"), *(MEASURES[key] for key in measures)], rows)


def _confusion(found: Evaluation) -> np.ndarray:
    assert found.classes is not None
    truth, predicted = (
        pd.Index(found.classes).get_indexer(each) for each in (found.held_out.truth, found.held_out.predicted)
    )
    count = len(found.classes)
    return np.bincount((truth * count + predicted)[truth >= 0], minlength=count**2).reshape(count, count)


def _mistakes(found: Evaluation) -> list[Table]:
    if found.classes is None:
        shares = (0, 0.05, 0.25, 0.5, 0.75, 0.95, 1)
        errors = np.quantile(found.held_out.truth - found.held_out.predicted, shares)
        return [
            Table(
                say("Residuals (true less predicted), by percentile"),
                [f"{s:.0%}" for s in shares],
                [list(map(short, errors))],
            )
        ]
    counts, names = _confusion(found), [clipped(str(name)) for name in found.classes]
    if len(names) <= MOST_CLASSES_SHOWN:
        rows = [[name, *row] for name, row in zip(names, counts.tolist(), strict=True)]
        return [Table(say("Confusion matrix"), [say("true ↓ predicted →"), *names], rows)]
    np.fill_diagonal(counts, 0)
    worst = [divmod(place, len(names)) for place in np.argsort(-counts, None, kind="stable")[:10]]
    rows = [[names[a], names[b], counts[a, b]] for a, b in worst if counts[a, b]]
    return [Table(say("Commonest mistakes"), [say("True"), say("Predicted"), say("Rows")], rows)]


def _matrix(found: Evaluation) -> Matrix:
    assert found.classes is not None
    counts, names = _confusion(found)[:40, :40], [clipped(str(name), 12) for name in found.classes[:40]]
    matrix = Matrix(say("Confusion matrix"), names, names, say("true ↓ predicted →"))
    for (row, column), item in matrix.cells.items():
        share = (counts[row, column] / max(counts[row].sum(), 1)) ** 0.5
        item.set(heat(share if row == column else -share), int(counts[row, column]) or "")
    return matrix


def _residuals(found: Evaluation) -> Chart:
    rows = sample(len(found.held_out.truth))
    predicted, errors = found.held_out.predicted[rows], (found.held_out.truth - found.held_out.predicted)[rows]
    chart = Chart(
        say("Residuals"), (say("Predicted"), say("True less predicted")), around(predicted), around(errors, -errors)
    )
    chart.add([(x, 0) for x in chart.ranges[0]], "fault")
    for point in zip(predicted, errors, strict=True):
        chart.add_dot(point, "tint0", 3)
    return chart
