"""Networks beside their peers, and their accuracy: `python benchmarks/neural.py [section …]`."""

import copy
import functools
import time
import warnings
from pathlib import Path

import numpy as np
import torch
from harness import DATA, duration, main, race, show
from sklearn import datasets, neural_network

from tuiyan import neural
from tuiyan.lessons import neural as lessons
from tuiyan.neural.deep.classifiers import ImageClassifier

MNIST, FASHION = DATA / "images/mnist", Path("/usr/share/datasets/fashion-mnist")
warnings.simplefilter("ignore")


@functools.cache
def images(path=MNIST):
    return neural.read_images(path)


def flat(part):
    return part.pixels.reshape(len(part), -1) / np.float32(255), part.labels


def mlp():
    """the same network, batches and epochs as scikit-learn, both given float32"""
    X, y = flat(images())
    digits, table = datasets.load_digits(return_X_y=True), datasets.make_friedman1(20_000, 20, random_state=0)
    cases = {
        "iris, 4-100-3": ("MLPClassifier", datasets.load_iris(return_X_y=True), {"max_iter": 200}),
        "digits, 64-100-10": ("MLPClassifier", (digits[0] / 16, digits[1]), {"max_iter": 50}),
        "regression, 20-64-64-1, batches of 32": (
            "MLPRegressor",
            table,
            {"hidden_layer_sizes": (64, 64), "batch_size": 32, "max_iter": 5},
        ),
        "MNIST, 784-100-10": ("MLPClassifier", (X, y), {"max_iter": 5}),
        "MNIST, 784-256-10, batches of 64": (
            "MLPClassifier",
            (X, y),
            {"hidden_layer_sizes": (256,), "batch_size": 64, "max_iter": 3},
        ),
        "MNIST, 784-512-512-10": ("MLPClassifier", (X, y), {"hidden_layer_sizes": (512, 512), "max_iter": 2}),
    }
    for name, (kind, (inputs, targets), settings) in cases.items():
        inputs, settings = inputs.astype(np.float32), settings | {"n_iter_no_change": 10**6, "random_state": 0}
        fits = {
            label: functools.partial(getattr(module, kind)(**settings).fit, inputs, targets)
            for label, module in (("tuiyan", neural), ("scikit-learn", neural_network))
        }
        times, models = race(fits, rounds=3, seconds=3)
        show(f"{name} ({' / '.join(f'{each.score(inputs, targets):.3f}' for each in models.values())})", times)


def rbm():
    """the same hidden units, batches and epochs as scikit-learn; in brackets, its pseudo-likelihood for each"""
    X, digits = flat(images())[0], (datasets.load_digits().data / 16).astype(np.float32)
    for name, inputs, hidden, size, epochs in (
        ("digits", digits, 100, 10, 10),
        ("MNIST", X[:20_000], 256, 10, 1),
        ("MNIST", X, 500, 100, 1),
    ):
        settings = {
            "n_components": hidden,
            "batch_size": size,
            "n_iter": epochs,
            "learning_rate": 0.05,
            "random_state": 0,
        }
        fits = {
            label: functools.partial(module.BernoulliRBM(**settings).fit, inputs)
            for label, module in (("tuiyan", neural), ("scikit-learn", neural_network))
        }
        times, models = race(fits, rounds=3, seconds=3)
        judge, scores = copy.copy(models["scikit-learn"]), []
        for model in models.values():
            vars(judge).update(
                {part: getattr(model, part) for part in ("components_", "intercept_hidden_", "intercept_visible_")}
            )
            scores.append(f"{judge.score_samples(inputs[:5000]).mean():.0f}")
        show(f"{name}, {hidden} units, batches of {size} ({' / '.join(scores)})", times)


def usual_loop(network, goal, most_epochs):
    """float32, a DataLoader and Adam, tested after each epoch. Returns the seconds of training, and the accuracy."""
    found, spent = images(), 0.0
    module = ImageClassifier(found.shape, found.classes, {"network": network}).network.to(
        memory_format=torch.contiguous_format
    )
    module.mean.fill_(0.1307), module.spread.fill_(0.3081)
    rows = torch.utils.data.TensorDataset(torch.tensor(found.pixels) / 255, torch.tensor(found.labels))
    loader, optimiser = torch.utils.data.DataLoader(rows, 128, shuffle=True), torch.optim.Adam(module.parameters())
    for epoch in range(1, most_epochs + 1):
        began = time.perf_counter()
        module.train()
        for x, y in loader:
            optimiser.zero_grad()
            torch.nn.functional.cross_entropy(module(x), y).backward()
            optimiser.step()
        spent += time.perf_counter() - began
        with torch.no_grad():
            guesses = torch.cat([module.eval()(x / 255).argmax(1) for x in torch.tensor(found.test.pixels).split(500)])
        accuracy = np.mean(guesses.numpy() == found.test.labels)
        print(f"  usual loop, epoch {epoch}: {accuracy:.2%} at {duration(spent)}")
        if accuracy >= goal:
            break
    return spent


def loop():
    """time to a test accuracy on MNIST, beside the usual PyTorch loop on the same network"""
    for network, goal in (("lenet", 0.99), ("resnet", 0.985)):
        for epochs in range(1, 6):
            found = neural.train(images(), network, epochs=epochs)
            print(f"  tuiyan, {epochs} epochs: {found.scores['test']:.2%} at {duration(found.history.seconds)}")
            if found.scores["test"] >= goal:
                break
        show(f"{network} to {goal:.1%}", {"tuiyan": found.history.seconds, "usual": usual_loop(network, goal, 12)})


def timed(name, run):
    began = time.perf_counter()
    print(f"{name}: {run()}, in {duration(time.perf_counter() - began)}", flush=True)


def tables():
    """accuracy on MNIST's test set, without PyTorch"""
    model = neural.MLPClassifier(
        hidden_layer_sizes=(256,), learning_rate="linear", learning_rate_init=0.003, max_iter=15
    )
    timed("MLP", lambda: model.fit(*flat(images())).score(*flat(images().test)))
    timed("DBN", lambda: lessons.dbn(MNIST).result["accuracy"])


def lenet():
    """the preset on MNIST; this makes the bundled network"""
    found = neural.train(images())
    print(found.scores, duration(found.history.seconds))
    found.model.about["is_mnist"] = True
    found.model.save("digits.safetensors")


def resnet():
    """the preset on MNIST"""
    timed("ResNet", lambda: neural.train(images(), "resnet").scores)


def inception():
    """the preset on MNIST"""
    timed("Inception", lambda: neural.train(images(), "inception").scores)


def fashion():
    """a ResNet on Debian's dataset-fashion-mnist"""
    timed("ResNet", lambda: neural.train(images(FASHION), "resnet", width=32, epochs=10).scores)


def gan():
    """the share of the conditional preset's digits that the bundled LeNet reads as asked; and the ring"""
    print("modes covered:", [lessons.ring(seed=seed).result["covered"] for seed in range(5)])
    found = neural.train_gan(images(), conditional=True, record=True)
    read = neural.load("digits").chances(neural.Images(found.model.generate(5000))).argmax(axis=1)
    print(f"read as asked: {np.mean(read == np.arange(5000) % 10):.1%}, in {duration(found.history.seconds)}")
    found.working.save("gan.html")


def others():
    """the other presets, as pages to look at"""
    emoji = DATA / "images/emoji-two-styles.zip"
    for lesson, given in (
        (lessons.cycle, emoji),
        (lessons.autoencoder, MNIST),
        (lessons.rbm, MNIST),
        (lessons.dbm, MNIST),
    ):
        timed(lesson.__name__, lambda run=lesson, given=given: run(given).working.save(f"{run.__name__}.html"))


if __name__ == "__main__":
    main([mlp, rbm, loop, tables, lenet, resnet, inception, fashion, gan, others])
