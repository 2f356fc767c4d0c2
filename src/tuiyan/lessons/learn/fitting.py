"""`tuiyan learn fit` and `predict`."""

from pathlib import Path
from typing import Annotated, Any, Unpack

import numpy as np
import pandas as pd

from tuiyan import learn
from tuiyan.core.cluster import on_cluster
from tuiyan.core.errors import InputError
from tuiyan.core.language import Language, say, sentences
from tuiyan.core.storage import check_destination
from tuiyan.files.frames import read_frame, write_csv
from tuiyan.files.models import check_saving
from tuiyan.files.source import PathOrSource, Source
from tuiyan.learn import catalogue, examples
from tuiyan.learn.evaluation import pruning_rows
from tuiyan.learn.explain import linear, report
from tuiyan.learn.schema import find_column
from tuiyan.lessons.fields import About
from tuiyan.lessons.learn import options as o
from tuiyan.lessons.learn.trees import training_data
from tuiyan.lessons.lesson import Lesson, Report
from tuiyan.working import Table, Working
from tuiyan.working.figures import clipped, sample, short, some
from tuiyan.working.palette import tint
from tuiyan.working.scenes import Bars

COMPARE = About(say("Compare the models"), say("Try them all, and keep the best."))
LEAVES = About(say("Most leaves"), say("Of a tree."), advanced=True)
TEST = About(say("Test table"), say("Rows to test on, in place of a part of the table."), advanced=True)
FOLDS = About(say("Folds"), say("Cross-validate. By default, tables of under 2,000 rows get 5 folds."), advanced=True)
SAVE = About(say("Save the model to this file"), say("It is then fitted on all the rows."), command_only=True)
CLUSTER = About(
    say("Dask scheduler"), say("Its address. Forests and folds go there."), advanced=True, command_only=True
)
MODEL_FILE = About(
    say("Model file"), say("From learn fit --save."), positional=True, suffixes=(".safetensors", ".model")
)
OUTPUT = About(say("Write the table with its predictions to this CSV file"), command_only=True)
SHOWN_ROWS, TOLD_ROWS, MOST_CHANCES = 200, 30, 10


def fit(
    table: Annotated[PathOrSource | None, o.TABLE] = None,
    *,
    target: Annotated[str | None, o.TARGET] = None,
    model: Annotated[catalogue.Name, o.MODEL] = "boosting",
    compare: Annotated[bool, COMPARE] = False,
    save: Annotated[str | None, SAVE] = None,
    trees: Annotated[int | None, o.TREES] = None,
    depth: Annotated[int | None, o.DEPTH] = None,
    learning_rate: Annotated[float | None, o.RATE] = None,
    leaves: Annotated[int | None, LEAVES] = None,
    prune: Annotated[bool, o.PRUNE] = False,
    test: Annotated[PathOrSource | None, TEST] = None,
    folds: Annotated[int | None, FOLDS] = None,
    cluster: Annotated[str | None, CLUSTER] = None,
    record: bool = False,
    language: Language = "en",
    **options: Unpack[o.Options],
) -> Report:
    source, given = Source.open(table or examples.phones(language)), dict(options)
    tests = Source.open(test) if test else None
    check_saving(save, [source, tests])
    if prune and model != "tree" and not compare:
        raise InputError(say("Only a decision tree can be pruned."), "prune")
    data = o.read(source, target, given)
    settings = o.parameters(given, trees=trees, depth=depth, leaves=leaves, learning_rate=learning_rate)
    names = (
        [each for each in catalogue.suited_to(data.task) if each not in catalogue.NOT_COMPARED] if compare else [model]
    )
    models = {
        name: catalogue.make(name, data.task, settings, is_strict=name == model and not compare) for name in names
    }
    with on_cluster(cluster):
        found = learn.evaluate(
            data,
            None,
            models,
            test=tests,
            folds=folds,
            seed=options.get("seed", 0),
            prune=prune,
            refit=bool(save or record),
        )
    own, extra = None, linear.equations(found.model) if hasattr(found.model, "coef_") else []
    if record:
        rows = (
            ~pruning_rows(found.model, data.raw, data.y, options.get("seed", 0))
            if prune and found.best == "tree"
            else slice(None)
        )
        own = found.model._explain(training_data(found.model, data, rows))
        extra = [part for part in own.answer if hasattr(found.model, "coef_")]
    working = report.report(found, own)
    working.answer[2:2] = extra
    if save is not None:
        found.model.save(save)
        working.answer.append(say("The model, fitted on all the rows, is in {file}.", file=save))
    return Report(report.as_json(found), working)


def predict(
    model: Annotated[PathOrSource | None, MODEL_FILE] = None,
    table: Annotated[PathOrSource | None, o.TABLE] = None,
    *,
    output: Annotated[str | None, OUTPUT] = None,
    sheet: Annotated[str | None, o.SHEET] = None,
    record: bool = False,
    language: Language = "en",
) -> Report:
    if model and not table:
        if Source.open(model).is_model:
            raise InputError(say("Give a table to predict, after the model."), "table")
        model, table = None, model
    excuse = None if model else say("No model file was given, so this is the example's spam tree.")
    fitted = learn.load(model) if model else _example_model(language)
    source, names = Source.open(table or examples.spam(language)), fitted.schema_.names
    if output is not None:
        check_destination(Path(output), (".csv",), [source.name], "--output")
    found = read_frame(source, sheet, names, decimal=fitted.schema_.decimal)
    frame = found.frame
    try:
        X = (
            frame.iloc[:, [find_column(name, list(frame.columns)) for name in names]]
            if fitted.schema_.is_named
            else frame
        )
        X = X.set_axis(names, axis=1) if fitted.schema_.is_named else X
        predictions, notes = _predictions(fitted, X), o.new_categories(fitted, X)
    except InputError as error:
        raise source.error(sentences(error.message, excuse)) from None
    working = Working(
        catalogue.title_of(fitted),
        answer=[
            sentences(
                say("{count:,} {count:row is|rows are} predicted.", count=len(X)),
                excuse,
                *report.about_sheet(found),
                *notes,
            )
        ],
    )
    if output is not None:
        write_csv(output, pd.concat([read_frame(source, sheet, names, as_text=True).frame, predictions], axis=1))
        working.answer.append(say("They are in {file}.", file=output))
    else:
        shown = predictions.head(SHOWN_ROWS - 1)
        rows = [
            [line, *(short(cell) if isinstance(cell, float) else cell for cell in row)]
            for line, *row in shown.itertuples()
        ]
        own = {"cluster": say("Cluster"), f"predicted {fitted._target_name}": fitted._target_name}
        headings = [say("Line"), *(own.get(name, name) for name in shown.columns)]
        working.answer.append(Table(say("Predictions"), headings, rows))
        working.answer += [say("--output FILE.csv writes them all.")] * (len(shown) < len(X))
    if record:
        _tell(working, fitted, X, predictions.iloc[:, 0], language)
    chances = (
        {"classes": fitted.classes_, "probabilities": fitted.predict_proba(X)} if hasattr(fitted, "classes_") else {}
    )
    return Report(
        {"lines": frame.index.to_numpy(), "predictions": predictions.iloc[:, 0].to_numpy()} | chances, working
    )


def _example_model(language: Language) -> Any:
    data = o.read(examples.spam(language), None, {})
    return learn.DecisionTreeClassifier(criterion="entropy").fit(data.raw, data.y)


def _predictions(model: Any, X: Any) -> Any:
    if not hasattr(model, "predict"):
        return pd.DataFrame(model.transform(X), X.index, model.get_feature_names_out())
    if hasattr(model, "n_clusters"):
        return pd.DataFrame({"cluster": model.predict(X) + 1}, X.index)
    columns = {f"predicted {model._target_name}": model.predict(X)}
    if 0 < len(getattr(model, "classes_", ())) <= MOST_CHANCES:
        columns |= {
            f"P({name})": chances for name, chances in zip(model.classes_, model.predict_proba(X).T, strict=True)
        }
    return pd.DataFrame(columns, X.index)


def _tell(working: Working, model: Any, X: Any, predicted: Any, language: Language) -> None:
    working.add_step(say("Columns are matched by name: {columns}.", columns=some(model.schema_.names, 12)))
    rows = sample(min(len(X), TOLD_ROWS))
    whys = (
        model.why(X.iloc[rows], language)
        if hasattr(model, "why")
        else [say("So {target} = {value}.", target=model._target_name, value=v) for v in predicted.iloc[rows]]
    )
    for line, why in zip(X.index[rows], whys, strict=True):
        working.add_step(say("Line {line}: {message}", line=line, message=why))
    bars = working.add_scene(Bars(say("Predictions")))
    if hasattr(model, "classes_") or predicted.dtype.kind != "f":
        for place, (name, count) in enumerate(predicted.value_counts().sort_index().head(30).items()):
            bars.add(clipped(str(name)), count, count, tint(place))
    else:
        for count, edge in zip(*np.histogram(predicted, 8), strict=False):
            bars.add(f"≥ {short(edge):g}", count, int(count))


FIT = Lesson(
    fit,
    title=say("Learn from your table"),
    summary=say("Fit a model to a file, and see honestly how good it is."),
    idea=say(
        "A model is only as good as it is on rows that it has not seen. So some rows are kept back, and the score on "
        "them is set beside that of a guess which learns nothing."
    ),
    to_try=say(
        "Drop in a table of your own. Compare the models: which does best on its training rows, and "
        "which on the others?"
    ),
    example=lambda language: {"table": examples.phones(language), "model": "tree", "depth": "3"},
)
PREDICT = Lesson(
    predict,
    title=say("Use a saved model"),
    summary=say("Apply a saved model to new rows."),
    idea=say(
        "A model file remembers how each column was read. New rows are matched to it by their headings, in any order."
    ),
    to_try=say(
        "With no model file, the spam tree is used. Give it a sender that it has never seen, or leave a cell empty."
    ),
    example=lambda language: {"table": examples.spam(language)},
)
