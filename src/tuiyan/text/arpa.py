"""ARPA files: for each n-gram, log₁₀ of its probability, its words, and log₁₀ of its back-off weight as a context."""

import csv
import gzip
import io
import os
import re

import numpy as np
import pandas as pd

from tuiyan.core.errors import InputError, quoted
from tuiyan.core.language import say
from tuiyan.core.progress import report
from tuiyan.core.storage import write_for_user
from tuiyan.files.source import PathOrSource, Source
from tuiyan.text.ngrams import MOST_ORDER
from tuiyan.text.tokens import BEGIN, MARKS, Tokenizer, Vocabulary, check_spaceless
from tuiyan.text.trie import Level

NEVER = -99  # Stands for the logarithm of 0.
OURS = re.compile(r"# tuiyan: by (character|word|spaces)(, keep case)?\n")


def write_arpa(path: str | os.PathLike[str], vocabulary: Vocabulary, tokenizer: Tokenizer, levels: list[Level]) -> None:
    check_spaceless(vocabulary.words)
    head = [] if tokenizer.by == "spaces" else [f"# tuiyan: by {tokenizer.by}{', keep case' * tokenizer.keep_case}"]
    head += ["\\data\\", *(f"ngram {n}={len(level.words)}" for n, level in enumerate(levels, 1))]
    parts, words = ["\n".join(head)], np.array(vocabulary.words, object)
    spelled = words
    for n, level in enumerate(levels, 1):
        report(say("Writing {order}-grams", order=n), n / len(levels))
        spelled = spelled[level.contexts()] + (" " + words)[level.words] if n > 1 else words
        columns = [_logs(level.chances), spelled.tolist(), *(_logs(each.backoffs) for each in levels[n : n + 1])]
        row = "%.7g\t%s" + "\t%.7g" * (n < len(levels))
        parts.append("\n".join([f"\\{n}-grams:", *map(row.__mod__, zip(*columns, strict=True))]))
    content = "\n\n".join([*parts, "\\end\\\n"]).encode(errors="replace")
    write_for_user(path, gzip.compress(content, 3) if str(path).lower().endswith(".gz") else content)


def _logs(values: np.ndarray) -> list[float]:
    return np.log10(values.astype(float).clip(10.0**NEVER)).tolist()


def read_arpa(path: PathOrSource) -> tuple[Vocabulary, Tokenizer, list[Level]]:
    source = Source.open(path)
    head, *sections = re.split(r"\n\\[0-9]+-grams:[ \t]*(?=\n)", "" if source.is_binary else source.text)
    sizes = list(map(int, re.findall(r"ngram +[0-9]+ *= *([0-9]{1,12})", head)))
    if "\\data\\" not in head or not 0 < len(sizes) <= MOST_ORDER:
        raise source.error(say("This is not an ARPA file of order {most} or less.", most=MOST_ORDER))
    if len(sections) != len(sizes) or "\n\\end\\" not in sections[-1]:
        raise InputError(say("{file} is damaged or cut short.", file=source.name))
    sections[-1] = sections[-1].rpartition("\n\\end\\")[0]
    levels: list[Level] = []
    backoffs = np.ones(1, np.float32)
    for n, (section, size) in enumerate(zip(sections, sizes, strict=True), 1):
        report(say("Reading {order}-grams", order=n), n / len(sizes))
        frame = _section(source, section, n, size)
        if n == 1:
            vocabulary = Vocabulary(dict.fromkeys([*MARKS, *frame[1]]))
            known = pd.Index(vocabulary.words)
        ids = [
            known.get_indexer(frame[place].cat.categories).astype(np.int32)[frame[place].cat.codes]
            for place in range(1, n + 1)
        ]
        contexts = np.zeros(size, np.int32)
        for level, words in zip(levels, ids, strict=False):
            contexts = level.find(contexts, words)
        if size and (lacking := np.minimum(contexts, ids[-1])).min() < 0:
            words = " ".join(frame.iloc[lacking.argmin(), 1 : n + 1])
            raise source.error(
                say("The n-gram {words} is listed, but its beginning or its last word is not.", words=quoted(words))
            )
        order = np.argsort(contexts.astype(np.int64) * len(vocabulary) + ids[-1])
        chances, weights = (10 ** frame[place].fillna(0).to_numpy()[order] for place in (0, n + 1))
        level = Level.of(ids[-1][order], contexts, len(backoffs), np.zeros(0, np.int32))
        level.chances, level.backoffs, backoffs = chances.astype(np.float32), backoffs, weights.astype(np.float32)
        if n == 1:  # A mark that the file lacks still has its place.
            listed, whole = level.words, np.arange(len(vocabulary), dtype=np.int32)
            level, given, backoffs = (
                Level.of(whole, whole * 0, 1, level.counts),
                backoffs,
                np.ones(len(whole), np.float32),
            )
            level.chances[listed], backoffs[listed], level.chances[BEGIN] = chances, given, 0
        levels.append(level)
    ours = OURS.match(head)
    return vocabulary, Tokenizer(ours[1], bool(ours[2])) if ours else Tokenizer("spaces"), levels  # type: ignore[arg-type]


def _section(source: Source, text: str, n: int, size: int) -> pd.DataFrame:
    kinds = {0: float, **dict.fromkeys(range(1, n + 1), "category"), n + 1: float}
    unreadable = source.error(say("The {order}-grams are damaged, or are not as many as the header says.", order=n))
    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+",
            names=list(kinds),
            dtype=kinds,
            quoting=csv.QUOTE_NONE,
            keep_default_na=False,
            na_values=[""],
            low_memory=False,
        )
    except ValueError:
        raise unreadable from None
    is_sound = (
        len(frame) == size and frame[n].notna().all() and (frame[0] <= 1e-4).all() and not (frame[n + 1] > 30).any()
    )
    if not is_sound or not isinstance(frame.index, pd.RangeIndex):
        raise unreadable
    return frame
