import json
import os
import re
from pathlib import Path

import numpy as np
import pytest

from tuiyan import InputError, text
from tuiyan.text import examples
from tuiyan.text.deep.translation import split_by_source

POEMS = list(map(list, examples.POEMS.split()))


def test_a_writer_learns_what_no_short_n_gram_can():
    random = np.random.default_rng(0)
    lines = [[first, *"xxxx", first.upper()] for first in random.choice(list("abc"), 1500)]
    model = text.train_writer(lines, hidden=32, epochs=12, dropout=0, learning_rate=0.02).model
    assert model.perplexity(lines[:200]) < 1.25 < text.NGram(3).fit(lines).perplexity(lines[:200])
    assert model.generate(["b"], temperature=0) == [*"xxxxB"]
    ids = model.vocabulary.encode([lines[0]]).tolist()
    wholes = [model.distribution(ids[:place]) for place in range(1, len(ids))]
    np.testing.assert_allclose(
        [each[word] for each, word in zip(wholes, ids[1:], strict=True)], model.chances(np.array(ids))[1:], rtol=1e-3
    )


def test_a_resumed_run_is_the_same_run(tmp_path):
    whole = text.train_writer(POEMS, "gru", hidden=8, layers=2, epochs=3)
    assert (
        text.train_writer(
            POEMS, "gru", hidden=8, layers=2, epochs=3, time_limit=0, checkpoint=tmp_path / "c"
        ).history.status
        == "limit"
    )
    assert (
        text.train_writer(POEMS, "gru", hidden=8, layers=2, epochs=3, checkpoint=tmp_path / "c").scores == whole.scores
    )


def test_verse_keeps_its_form():
    model = text.NGram(2).fit(POEMS)
    assert re.fullmatch(r"白日江上雪满山，\w{7}。\w{7}，\w{7}。", text.verse(model, "白日江上雪满山"))
    with pytest.raises(InputError, match="猫"):
        text.verse(model, "白猫")


@pytest.mark.parametrize("network", ["plain", "attention", "transformer"])
def test_translators_learn_to_reorder(network):
    found = text.train_translator(examples.pairs(), network, epochs=12)
    assert found.scores["bleu"] > (60 if network == "plain" else 85)
    sources = ["I eat fish.", "They play chess in the park every day."]
    assert found.model.translate(sources) == [found.model.translate([each])[0] for each in sources]


def test_no_source_is_on_two_sides():
    pairs = [(f"{word} {n}{end}", "x") for n in range(40) for word in ("Go", "go") for end in ".!"]
    sides = [{source.split()[1][:-1] for source, _ in part} for part in split_by_source(pairs, 0)]
    assert (sum(map(len, sides)), all(sides)) == (40, True)


@pytest.mark.parametrize("name", ["writer", "plain", "attention", "transformer"])
def test_a_network_of_format_1_opens(name):
    path = Path(__file__).parent / "saved" / f"{name}-1.safetensors"

    def answers(model):
        return (
            model.log_probabilities(POEMS[:2])
            if name == "writer"
            else [each.log for each in model.search(["We eat fish."], 2)[0].ranked]
        )

    if os.environ.get("TUIYAN_ADD_SAMPLES") and not path.exists():
        found = (
            text.train_writer(POEMS, hidden=4, epochs=2)
            if name == "writer"
            else text.train_translator(examples.pairs(), name, hidden=8, layers=1, epochs=3)
        )
        found.model.save(path)
        np.savetxt(path.with_suffix(".txt"), answers(found.model), "%.4f")
    np.testing.assert_allclose(answers(text.load(path)), np.loadtxt(path.with_suffix(".txt")), atol=2e-3)


def test_the_command_saves_a_translator_and_uses_it(command, write, tmp_path):
    pairs = write("English\t中文\n" + "\n".join(map("\t".join, examples.pairs())), "pairs.tsv")
    asked = "--sentence", "我喝茶。", "--json"
    first = json.loads(
        command(
            "text", "translate", pairs, "--columns", "中文,english", "--epochs", 2, "--save", tmp_path / "m", *asked
        )[1]
    )
    assert json.loads(command("text", "translate", tmp_path / "m", *asked)[1]) == {"translation": first["translation"]}
    assert "Translator" in command("text", "write", tmp_path / "m")[2]
