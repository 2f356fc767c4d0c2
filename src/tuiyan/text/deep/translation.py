"""Learning to translate from pairs of sentences, and translating."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
import torch
from torch.nn import functional

from tuiyan.core.errors import InputError, in_range, whole_number
from tuiyan.core.language import say
from tuiyan.core.progress import report
from tuiyan.neural.deep.checkpoints import checksum
from tuiyan.neural.deep.models import Trained
from tuiyan.neural.deep.training import Learner, Plan, device, fit
from tuiyan.neural.recurrence import Cell
from tuiyan.text.beams import MOST_WIDTH, Beams, Guess, beam_search
from tuiyan.text.deep.models import PADDING, SentenceTask, TextNetwork, by_length, padded, vocabulary_of
from tuiyan.text.deep.translators import translating
from tuiyan.text.tokens import CHINESE, END, Tokenizer, Unit

Pair = tuple[str, str]
MOST_WORDS, LONGEST, MOST_TESTED, BUDGET = 12_000, 100, 1000, 6e12
BEAM, PENALTY = 4, 1.0


class Translator(TextNetwork):
    build = translating

    def translate(self, texts: Sequence[str], beam: int = BEAM) -> list[str]:
        """A beam of 1 is greedy search."""
        return [self.written(each.ranked[0]) for each in self.search(texts, beam)]

    def written(self, guess: Guess) -> str:
        return self.tokenizer.join(self.vocabulary.decode(number for number in guess.ids if number > END))

    def search(self, texts: Sequence[str], beam: int = BEAM) -> list[Beams]:
        sources, found = self.sides[0].encode(texts), dict[int, Beams]()
        if any(len(each) > LONGEST + 2 for each in sources):
            raise InputError(
                say("A sentence may have at most {most} tokens. Give one to a line.", most=LONGEST), "text"
            )
        with torch.inference_mode():
            for rows in by_length(sources, 64):
                found |= zip(rows.tolist(), self._search([sources[row] for row in rows], beam), strict=True)
                report(say("Translating"), len(found) / len(sources))
        return [found[row] for row in range(len(sources))]

    def _search(self, sources: list[np.ndarray], beam: int) -> list[Beams]:
        memory = self.network.encode(*padded(sources))

        def next_logs(owners: np.ndarray, prefixes: np.ndarray) -> np.ndarray:
            features, _ = self.network.decode(memory.of(owners), torch.tensor(prefixes, device=device()))
            return self.network.scores(features[:, -1]).log_softmax(1).cpu().numpy()

        return beam_search(next_logs, len(sources), beam, min(5 * memory.states.shape[1] + 10, LONGEST + 1), PENALTY)

    def attention(self, text: str, guess: Guess) -> np.ndarray | None:
        """A row for each token written, and a column for each token read, with the marks."""
        with torch.inference_mode():
            memory = self.network.encode(*padded(self.sides[0].encode([text])))
            weights = self.network.decode(memory, torch.tensor([guess.ids[:-1]], device=device()))[1]
        return None if weights is None else weights[0].cpu().numpy()

    def score(self, pairs: Iterable[Pair], beam: int = BEAM) -> dict[str, float]:
        """BLEU and chrF by sacrebleu, in lower case. All the translations of one source are its references."""
        from sacrebleu import BLEU, CHRF

        groups: dict[str, list[str]] = {}
        for source, target in pairs:
            groups.setdefault(source, []).append(target)
        made, most = self.translate(list(groups), beam), max(map(len, groups.values()))
        references = [[each[n] if n < len(each) else None for each in groups.values()] for n in range(most)]
        is_chinese = 2 * sum(bool(CHINESE.search(each[0])) for each in groups.values()) > len(groups)
        bleu = BLEU(lowercase=True, force=True, tokenize="zh" if is_chinese else "13a")
        return {
            "bleu": bleu.corpus_score(made, references).score,
            "chrf": CHRF(lowercase=True).corpus_score(made, references).score,
        }


class Teaching(SentenceTask):
    """Teacher forcing: at each step the decoder is given the right word before, whatever it would have said."""

    def __init__(self, model: Translator, taught: list[Pair], held: list[Pair], clip: float) -> None:
        self.network = model.network
        self.taught, self.held = (
            [side.encode(texts) for side, texts in zip(model.sides, zip(*pairs, strict=True), strict=True)]
            for pairs in (taught, held)
        )
        self.lengths = sum(np.array(list(map(len, side))) for side in self.taught)  # type: ignore[assignment]
        self.count, self.is_large = len(taught), len(taught) > 2000
        self.identity = [model.design, clip, checksum(*map(np.concatenate, self.taught))]
        self.learners = [Learner("loss", self.network, self.loss, decay=0.1, clip=clip)]

    def batch(self, rows: torch.Tensor, random: torch.Generator, done: float) -> Any:
        return [padded([side[row] for row in rows.tolist()]) for side in self.taught]

    def loss(self, batch: Any, **settings: Any) -> torch.Tensor:
        source, (target, _) = batch
        features, _ = self.network.decode(self.network.encode(*source), target[:, :-1])
        is_real = target[:, 1:] != PADDING
        return functional.cross_entropy(
            self.network.scores(features[is_real]), target[:, 1:][is_real], **settings or {"label_smoothing": 0.1}
        )

    def judge(self) -> float:
        """The mean of ln P."""
        batches = ([padded([side[row] for row in rows]) for side in self.held] for rows in by_length(self.held[0], 128))
        return -sum(float(self.loss(batch, reduction="sum")) for batch in batches) / sum(
            len(each) - 1 for each in self.held[1]
        )


def split_by_source(pairs: Sequence[Pair], seed: int) -> tuple[list[Pair], list[Pair], list[Pair]]:
    """To learn from, to watch, and to test on. Sources that differ only in case or punctuation go together."""
    keys = ["".join(filter(str.isalnum, source.casefold())) for source, _ in pairs]
    kinds = list(dict.fromkeys(keys))
    if len(kinds) < 10:
        raise InputError(say("Learning to translate needs at least ten different sentences."), "pairs")
    ranks, tested = (
        dict(zip(kinds, np.random.default_rng(seed).permutation(len(kinds)).tolist(), strict=True)),
        min(len(kinds) // 10, MOST_TESTED),
    )
    parts: tuple[list[Pair], ...] = [], [], []
    for key, pair in zip(keys, pairs, strict=True):
        parts[(ranks[key] < tested) + (ranks[key] < tested + -(-tested // 2))].append(pair)
    return parts[0], parts[1], parts[2]


def train_translator(
    pairs: Iterable[Pair],
    network: Literal["plain", "attention", "transformer"] = "attention",
    *,
    cell: Cell = "lstm",
    hidden: int | None = None,
    layers: int | None = None,
    dropout: float | None = None,
    clip: float = 1.0,
    beam: int = BEAM,
    source_by: Unit | None = None,
    target_by: Unit | None = None,
    record: bool = False,
    **settings: Any,
) -> Trained:
    """Learn from pairs of a sentence and its translation. The result's `model.translate(texts)` translates.

    Its `scores`, BLEU and chrF, are on sources that it has not seen. The `settings` are those of `neural.train`.
    """
    plan, given = Plan(**settings), list(pairs)
    whole_number("beam", beam, 1, MOST_WIDTH)
    if not all(isinstance(pair, tuple | list) and len(pair) == 2 for pair in given):
        raise InputError(say("Expected pairs of a sentence and its translation."), "pairs")
    tokenizers = [
        Tokenizer.suited_to([str(pair[n]) for pair in given[:: len(given) // 500 + 1]], by)
        for n, by in enumerate((source_by, target_by))
    ]
    usable = [
        pair
        for pair in given
        if all(0 < len(each.split(text)) <= LONGEST for each, text in zip(tokenizers, pair, strict=True))
    ]
    taught, held, tested = split_by_source(usable, whole_number("seed", plan.seed))
    sides = [
        vocabulary_of(each, texts, MOST_WORDS)
        for each, texts in zip(tokenizers, zip(*taught, strict=True), strict=True)
    ]
    is_small, is_transformer = len(taught) < 2000, network == "transformer"
    design = {
        "network": network,
        "cell": cell,
        "hidden": (64 if is_small else 192 if is_transformer else 256) if hidden is None else hidden,
        "layers": 1 + is_transformer if layers is None else layers,
        "dropout": (0.1 if is_transformer or is_small else 0.2)
        if dropout is None
        else in_range("dropout", dropout, 0, 0.9),
    }
    task = Teaching(model := Translator(sides, design, plan.seed), taught, held, in_range("clip", clip, 1e-12))
    work = task.lengths.mean() / 2 * sum(part.numel() for part in model.network.parameters())
    history = fit(
        task,
        plan.filled(
            task.count,
            2 * BUDGET / work,
            15,
            16 if is_small else 64,
            (8e-3 if is_small else 4e-3) / (1 + is_transformer),
        ),
    )
    scores = {f"greedy_{name}": value for name, value in model.score(tested, 1).items()} | model.score(tested, beam)
    found = Trained(
        model, history, scores | {"taught": len(taught), "tested": len(tested), "skipped": len(given) - len(usable)}
    )
    if not record:
        return found
    from tuiyan.text.explain.networks import explain_translator

    return dataclasses.replace(found, working=explain_translator(found, beam))
