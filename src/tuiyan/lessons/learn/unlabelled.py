"""`tuiyan learn cluster` and `pca`."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Unpack

import numpy as np
import pandas as pd

from tuiyan import learn
from tuiyan.core.errors import InputError, one_of
from tuiyan.core.language import Language, say, sentences
from tuiyan.core.storage import check_destination
from tuiyan.files.frames import read_frame, write_csv
from tuiyan.files.models import check_saving
from tuiyan.files.source import PathOrSource, Source
from tuiyan.learn import examples
from tuiyan.learn.explain import clusters, components
from tuiyan.learn.explain.report import how_read
from tuiyan.learn.hierarchy import Linkage
from tuiyan.learn.tables import Dataset
from tuiyan.lessons.common import SEED
from tuiyan.lessons.fields import About
from tuiyan.lessons.learn import options as o
from tuiyan.lessons.learn.fitting import SAVE
from tuiyan.lessons.learn.points import ERASE, editor
from tuiyan.lessons.lesson import Lesson, Report
from tuiyan.working import Working

METHOD = About(
    say("Method"),
    titles={
        "kmeans": say("k-means"),
        "hierarchical": say("Hierarchical clustering"),
        "pca": say("Principal components"),
    },
    per_side=True,
)
K = About(say("Number of clusters"), say("By default, the number with the best silhouette."), flag="k", per_side=True)
LINKAGES = {
    "ward": say("Ward"),
    "single": say("Nearest pair"),
    "complete": say("Farthest pair"),
    "average": say("Mean of all pairs"),
}
LINKAGE = About(say("Linkage"), say("For hierarchical clustering."), titles=LINKAGES, per_side=True)
START = About(say("First centres"), say("For k-means: k-means++, random, or rows such as 1,4,7."), per_side=True)
COUNT = About(say("Number of components"), say("By default, all of them."))
OUTPUT = About(say("Write the table with the result to this CSV file"), command_only=True)
SCALE = About(
    say("Standardize the columns"), say("By default, if one spreads over 5 times as far as another."), advanced=True
)
UNEVEN = 5


class _Job:
    def __init__(
        self, table: PathOrSource, options: Any, standardize: bool | None, output: str | None, save: str | None
    ) -> None:
        self.source, self.sheet, self.output, self.save = Source.open(table), options.get("sheet"), output, save
        check_saving(save, [self.source])
        if output is not None:
            check_destination(Path(output), (".csv",), [self.source.name], "--output")
        self.data: Dataset = o.read(self.source, False, dict(options))
        spreads = self.data.X.select_dtypes("number").std().to_numpy()
        has_dates = len(self.data.X.select_dtypes("datetime").columns) > 0
        is_uneven = has_dates or spreads.max(initial=0) > UNEVEN * spreads[spreads > 0].min(initial=np.inf)
        self.standardize = bool(is_uneven) if standardize is None else standardize

    def finish(self, model: Any, working: Working, columns: Any) -> None:
        scaled = say("Here each column is standardized.") if self.standardize else None
        working.answer[0] = sentences(working.answer[0], scaled, *how_read(self.data))
        if self.output is not None:
            written = read_frame(self.source, self.sheet, list(self.data.X), as_text=True).frame
            write_csv(self.output, pd.concat([written, pd.DataFrame(columns, self.data.X.index)], axis=1))
            working.answer.append(say("They are in {file}.", file=self.output))
        if self.save is not None:
            model.save(self.save)
            working.answer.append(say("The model, fitted on all the rows, is in {file}.", file=self.save))


def cluster(
    table: Annotated[PathOrSource | None, o.TABLE] = None,
    *,
    method: Annotated[Literal["kmeans", "hierarchical", "pca"], METHOD] = "kmeans",
    k: Annotated[int | None, K] = None,
    start: Annotated[str, START] = "k-means++",
    linkage: Annotated[Linkage, LINKAGE] = "ward",
    erase: Annotated[bool, ERASE] = False,
    output: Annotated[str | None, OUTPUT] = None,
    save: Annotated[str | None, SAVE] = None,
    standardize: Annotated[bool | None, SCALE] = None,
    seed: Annotated[int, SEED] = 0,
    record: bool = False,
    language: Language = "en",
    **options: Unpack[o.Reading],
) -> Report:
    table = table or examples.blobs(language)
    if one_of("method", method, list(METHOD.titles)) == "pca":
        return pca(table, count=k, output=output, save=save, standardize=standardize, language=language, **options)
    job = _Job(table, options, standardize, output, save)
    raw, scale, evidence = job.data.raw, job.standardize, None
    model: Any = learn.AgglomerativeClustering(linkage=linkage, standardize=scale)
    if method == "kmeans":
        init: Any = start.strip().lower()
        if init not in ("k-means++", "random"):
            rows = np.array(
                [int(each) if each.isdecimal() else 0 for each in re.findall(r"[^\s,，、;；]{1,18}", start)]
            )
            if not len(rows) or not np.isin(rows, np.arange(1, len(raw) + 1)).all() or k not in (None, len(rows)):
                raise InputError(
                    say(
                        "Give k-means++, random, or a row's number for each cluster, from 1 to {count}.", count=len(raw)
                    ),
                    "start",
                )
            init, k = learn.KMeans(1, standardize=scale).fit(raw)._vectors(raw.iloc[rows.astype(int) - 1]), len(rows)
        model = learn.KMeans(init=init, n_init=4 if start == "k-means++" else 1, standardize=scale, random_state=seed)
    if k is None:
        k, *evidence = clusters.choose_k(model, job.data.X)
    X = model.set_params(n_clusters=k).fit(raw)._vectors(raw)
    if record:
        working = clusters.explain_kmeans(model, X) if method == "kmeans" else clusters.explain_hierarchy(model)
    else:
        working = Working(METHOD.titles[method], answer=clusters.summary(model, X))
    if evidence:
        working.answer[0] = sentences(working.answer[0], say("That number has the best silhouette."))
        working.answer.append(evidence[0])  # type: ignore[arg-type]
        working.scenes += evidence[1] if record else []  # type: ignore[arg-type]
    job.finish(model, working, {"cluster": model.labels_ + 1})
    return Report({"k": k, "clusters": model.labels_ + 1, "standardized": scale}, working)


def pca(
    table: Annotated[PathOrSource | None, o.TABLE] = None,
    *,
    count: Annotated[int | None, COUNT] = None,
    erase: Annotated[bool, ERASE] = False,
    output: Annotated[str | None, OUTPUT] = None,
    save: Annotated[str | None, SAVE] = None,
    standardize: Annotated[bool | None, SCALE] = None,
    record: bool = False,
    language: Language = "en",
    **options: Unpack[o.Reading],
) -> Report:
    job = _Job(table or examples.study(language), options, standardize, output, save)
    model = learn.PCA(count, standardize=job.standardize).fit(job.data.raw)
    working = components.explain(model, model._vectors(job.data.raw))
    job.finish(
        model,
        working,
        output and dict(zip(model.get_feature_names_out(), model.transform(job.data.raw).T, strict=True)),
    )
    return Report(
        {"columns": model.vector_names(), "components": model.components_, "variances": model.explained_variance_},
        working,
    )


CLUSTER = Lesson(
    cluster,
    title=say("Clustering"),
    summary=say("Group rows without labels, by k-means or by merging."),
    idea=say(
        "k-means takes turns: rows join the nearest centre, and centres move to the mean of their "
        "rows. Hierarchical clustering merges the nearest two groups until one is left."
    ),
    to_try=say(
        "Start from rows 1,4,7, which lie in one group. Does k-means recover? Then add a chain of "
        "points between two groups, and merge by the nearest pair."
    ),
    example=lambda language: {"table": examples.blobs(language), "k": "3", "start": "random"},
    edit=editor(examples.blobs, 2, None, is_even=True),
    rival={"method": "hierarchical", "k": "3"},
)
PCA = Lesson(
    pca,
    title=say("Principal components"),
    summary=say("Find the directions in which the rows vary most."),
    idea=say(
        "The first component is the line that lies closest to the points. It is an eigenvector of "
        "their covariance matrix, and its eigenvalue is the variance along it."
    ),
    to_try=say("Drag one point far from the line. How much can a single point turn it?"),
    example=lambda language: {"table": examples.study(language)},
    edit=editor(examples.study, 2, None, is_even=True),
)
