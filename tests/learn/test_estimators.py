"""What every estimator must do."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
import safetensors.numpy
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils.estimator_checks import check_estimator

from tuiyan import InputError, learn
from tuiyan.files import Source
from tuiyan.files.models import read_model, write_model

CLASSES = [
    each for name in learn.__all__ if isinstance(each := getattr(learn, name), type) and issubclass(each, BaseEstimator)
]
SAMPLES = Path(__file__).parent / "saved"
FRAME = pd.DataFrame(
    {
        "城市": ["北京", "上海", None, "广州"] * 10,
        "size": [np.nan, *range(39)],
        "sold": [f"2024/{month % 12 + 1}/13" for month in range(40)],
    }
)
PRICES = pd.Series([10 * (row % 4) + row for row in range(40)], name="price")


def small(kind):
    model = kind()
    return model.set_params(n_estimators=10) if "n_estimators" in model.get_params() else model


def fitted(kind):
    model = small(kind)
    X = FRAME[["size"]] if kind is learn.MultinomialNB else FRAME
    return model.fit(X, PRICES.gt(35).map({True: "贵", False: "便宜"}) if is_classifier(model) else PRICES)


def outputs(model, X):
    return next(getattr(model, name) for name in ("predict_proba", "predict", "transform") if hasattr(model, name))(X)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kind", CLASSES)
def test_scikit_learns_checks(kind):
    model = small(kind)
    check_estimator(model.set_params(engine="compiled") if "engine" in model.get_params() else model)


@pytest.mark.parametrize("kind", CLASSES)
def test_a_saved_model_is_the_same(kind, tmp_path):
    model = fitted(kind)
    model.save(tmp_path / "model")
    again = learn.load(tmp_path / "model")
    assert again.get_params() == model.get_params()
    np.testing.assert_allclose(outputs(again, FRAME), outputs(model, FRAME), atol=1e-10)


@pytest.mark.parametrize("kind", CLASSES)
def test_models_of_format_1_still_open(kind):
    """The samples are never made again. TUIYAN_ADD_SAMPLES=1 adds those of new classes."""
    path = SAMPLES / f"1-{kind.__name__}.safetensors"
    if os.environ.get("TUIYAN_ADD_SAMPLES") and not path.exists():
        (model := fitted(kind)).save(path)
        np.savetxt(path.with_suffix(".txt"), outputs(model, FRAME[:8]), "%.10g")
    np.testing.assert_allclose(outputs(learn.load(path), FRAME[:8]), np.loadtxt(path.with_suffix(".txt")), atol=1e-8)


def test_any_frame_in_any_order_with_new_categories():
    model = fitted(learn.GradientBoostingRegressor)
    other = pl.DataFrame({name: FRAME[name].astype(object).where(FRAME[name].notna(), None).tolist() for name in FRAME})
    assert (model.predict(other.select("sold", "size", "城市", pl.lit(1))) == model.predict(FRAME)).all()
    assert (small(learn.GradientBoostingRegressor).fit(other, PRICES).predict(FRAME) == model.predict(FRAME)).all()
    assert (model.predict(FRAME.assign(城市="台北")) == model.predict(FRAME.assign(城市=None))).all()
    with pytest.raises(InputError, match='no column "size"'):
        model.predict(FRAME.drop(columns="size"))
    with pytest.raises(InputError, match='"size": "big" is not a number'):
        model.predict(FRAME.assign(size="big"))


def test_damaged_and_foreign_files_are_refused(write):
    good = (SAMPLES / "1-RandomForestClassifier.safetensors").read_bytes()
    for content, words in [
        (good[:-9], "damaged"),
        (good[:-9] + b"\x01" * 9, "damaged"),
        (good[:50], "damaged"),
        (good.replace(b'"version":"1"', b'"version":"9"'), "later version"),
        (safetensors.numpy.save({"w": np.ones(3)}), "not a tuiyan model"),
        (b"\x80\x04K\x01.", "not a tuiyan model"),
    ]:
        with pytest.raises(InputError, match=words):
            learn.load(write(content))


@pytest.mark.parametrize(
    ("field", "value"),
    [("child", 10**6), ("child", -1), ("feature", 9), ("feature", -2), ("subset", 10**6), ("missing", 2)],
)
def test_a_file_cannot_lead_the_predictor_astray(tmp_path, field, value):
    kind, model = read_model(Source.open(SAMPLES / "1-DecisionTreeRegressor.safetensors"))
    trees = model["learned"]["trees"]
    trees[field] = np.where(np.arange(len(trees[field])) == 0, value, trees[field])
    write_model(tmp_path / "model", kind, model)
    with pytest.raises(InputError, match="damaged"):
        learn.load(tmp_path / "model")
