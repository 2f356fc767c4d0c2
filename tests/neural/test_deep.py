import gzip
import io
import json
import os
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image, ImageOps

from tuiyan import InputError, neural
from tuiyan.core.progress import listening
from tuiyan.files.folders import sorted_by_folder
from tuiyan.files.models import read_model
from tuiyan.files.source import Source
from tuiyan.lessons import neural as lessons
from tuiyan.lessons.lesson import Edit
from tuiyan.neural import examples
from tuiyan.neural.deep import classifiers, training
from tuiyan.neural.deep.checkpoints import weights_of

DIGITS = examples.digits()
RUNS = {
    "resnet": lambda **settings: neural.train(examples.digits(16)[:200], "resnet", width=4, **settings),
    "frozen": lambda **settings: neural.train(DIGITS[:200], start="digits", reuse="frozen", **settings),
    "autoencoder": lambda **settings: neural.train_autoencoder(DIGITS[:300], "stacked", (8, 2), **settings),
    "gan": lambda **settings: neural.train_gan(DIGITS[:400], True, width=8, **settings),
    "cycle": lambda **settings: neural.train_cycle_gan(examples.two_styles()[350:450], width=2, **settings),
}


def encoded(pixels, format="png", **options):
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(
        file := io.BytesIO(), format, **options
    )
    return file.getvalue()


def folder_of(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return root


def idx(array):
    return bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.astype(np.uint8).tobytes()


def test_a_folder_for_each_class_and_one_for_the_test(tmp_path):
    grey = np.arange(48, dtype=np.uint8).reshape(6, 8) * 5
    (turned := Image.Exif())[0x112] = 6
    files = {
        "set/train/猫/1.PNG": encoded(grey),
        "set/train/猫/2.png": encoded(grey.astype(np.uint16) * 257),
        "set/train/狗/3.png": encoded(np.rot90(grey), exif=turned),
        "set/train/狗/4.bmp": encoded(np.dstack([grey] * 3), "bmp"),
        "set/Test/狗/5.png": encoded(np.zeros((12, 16, 4), np.uint8)),
        "set/train/Thumbs.db": b"?",
        "set/train/猫/._1.png": b"?",
    }
    found = neural.read_images(folder_of(tmp_path, files))
    assert (found.classes, found.labels.tolist(), found.test.labels.tolist()) == (("狗", "猫"), [0, 0, 1, 1], [0])
    assert (found.pixels == grey).all()
    assert (found.test.pixels == np.full((1, 1, 6, 8), 255)).all()


def test_a_zip_from_chinese_windows(tmp_path):
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        for name in ("AAAA/1.png", "BBBB/1.png"):
            archive.writestr(name, encoded(np.zeros((4, 4), np.uint8)))
    data = (
        (tmp_path / "set.zip")
        .read_bytes()
        .replace(b"AAAA/", "苹果/".encode("gbk"))
        .replace(b"BBBB/", "香蕉/".encode("gbk"))
    )
    assert neural.read_images(Source("set.zip", data)).classes == ("苹果", "香蕉")


def test_idx_files(tmp_path):
    files = {
        "train-images-idx3-ubyte.gz": gzip.compress(idx(DIGITS.pixels[:30, 0])),
        "train-labels-idx1-ubyte": idx(DIGITS.labels[:30]),
    }
    files |= {
        "t10k-images.idx3-ubyte": idx(DIGITS.pixels[33:35, 0]),
        "t10k-labels.idx1-ubyte": idx(DIGITS.labels[33:35]),
    }
    found = neural.read_images(folder_of(tmp_path, files))
    assert (found.pixels == DIGITS.pixels[:30]).all()
    assert np.array(found.test.classes)[found.test.labels].tolist() == list(map(str, DIGITS.labels[33:35]))
    assert (neural.read_images(tmp_path / "train-images-idx3-ubyte.gz").labels == DIGITS.labels[:30]).all()
    (tmp_path / "train-labels-idx1-ubyte").write_bytes(files["train-labels-idx1-ubyte"][:-1])
    with pytest.raises(InputError, match=r"train-labels.*cut short"):
        neural.read_images(tmp_path)


@pytest.mark.parametrize(
    "names",
    [
        "TRAIN-IMAGES-IDX3-UBYTE TRAIN-LABELS-IDX1-UBYTE",
        "train-images.idx3-ubyte train-labels-idx1-ubyte",
        "images.idx labels.idx",
        "train-images.idx3-ubyte train-labels.idx1-ubyte "
        "train-images-idx3-ubyte/train-images-idx3-ubyte train-labels-idx1-ubyte/train-labels-idx1-ubyte",
    ],
    ids=["capitals", "mixed", "plain", "twice"],
)
def test_idx_files_find_their_labels_however_they_were_unpacked(tmp_path, names):
    files = {
        name: idx(DIGITS.labels[:30] if "labels" in name.lower() else DIGITS.pixels[:30, 0]) for name in names.split()
    }
    for path in (folder_of(tmp_path, files), tmp_path / names.split()[0]):
        assert neural.read_images(path).labels.tolist() == DIGITS.labels[:30].tolist()


def test_a_zip_with_backslashes_and_accents_spelled_two_ways():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name in ("train\\cafe\u0301\\1.png", "train\\tea\\1.png", "train\\tea\\._1.png", "test\\caf\xe9\\1.png"):
            archive.writestr(name, encoded(DIGITS.pixels[0, 0]))
    found = neural.read_images(Source("set.zip", packed.getvalue()))
    assert (found.classes, found.labels.tolist(), found.test.labels.tolist()) == (("caf\xe9", "tea"), [0, 1], [0])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("b/bad.jpg", encoded(DIGITS.pixels[0, 0], "jpeg")[:200], "b/bad.jpg.*damaged"),
        ("b/phone.HEIC", b"?", "phone.HEIC"),
        ("stray.png", None, "stray.png.*no class"),
    ],
    ids=["cut", "heic", "stray"],
)
def test_an_image_that_cannot_be_used_is_named(tmp_path, name, content, cause):
    good = encoded(DIGITS.pixels[0, 0])
    with pytest.raises(InputError, match=cause):
        neural.train(folder_of(tmp_path, {"a/1.png": good, "b/1.png": good, name: content or good}))


@pytest.mark.parametrize("network", ["lenet", "inception", "resnet"])
def test_each_network_learns_the_small_digits(network):
    state = torch.random.get_rng_state()
    found = neural.train(
        examples.digits(14 if network == "lenet" else 8)[:900], network, width=8, epochs=5, record=True
    )
    assert found.scores["held_out"] > 0.9
    assert (torch.random.get_rng_state() == state).all()


@pytest.mark.parametrize("kind", RUNS)
def test_a_run_that_is_cut_off_resumes_exactly_and_is_saved_whole(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "SAVE_SECONDS", 0)
    whole, path = RUNS[kind](epochs=3), tmp_path / "checkpoint"
    cut = whole.history.step // 2 + 1

    def interrupt(progress):
        if "Epoch" in str(progress.message) and progress.fraction * whole.history.step > cut + 0.5:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), listening(interrupt):
        RUNS[kind](epochs=3, checkpoint=path)
    with pytest.raises(InputError, match="same data and settings"):
        RUNS[kind](epochs=3, checkpoint=path, seed=1)
    resumed = RUNS[kind](epochs=3, checkpoint=path, record=True)
    assert (resumed.history.resumed_at, resumed.history.losses) == (cut, whole.history.losses)
    resumed.model.save(tmp_path / "model")
    np.testing.assert_equal(weights_of(neural.load(tmp_path / "model").network), weights_of(whole.model.network))


def outputs_of(model):
    images = examples.two_styles()[398:402]
    if hasattr(model, "generate"):
        return model.generate(3, "7") / 255
    if hasattr(model, "translate"):
        return model.translate(images, "ink") / 255
    return model.encode(images) if hasattr(model, "encode") else model.predict_proba(images)


@pytest.mark.parametrize("kind", [*(kind for kind in RUNS if kind != "frozen"), "inception"])
def test_files_of_format_1_open(kind):
    path = Path(__file__).parent / "saved" / f"{kind}-1.safetensors"
    if os.environ.get("TUIYAN_ADD_SAMPLES") and not path.exists():
        model = (RUNS[kind](epochs=2) if kind in RUNS else neural.train(DIGITS[:100], kind, width=4, epochs=2)).model
        model.save(path)
        np.savetxt(path.with_suffix(".txt"), outputs_of(model).ravel(), "%.3f")
    np.testing.assert_allclose(outputs_of(neural.load(path)).ravel(), np.loadtxt(path.with_suffix(".txt")), atol=0.01)


def test_a_checkpoint_of_format_1_resumes(tmp_path):
    path, pixels = (
        Path(__file__).parent / "saved/checkpoint-1.safetensors",
        np.arange(640, dtype=np.uint8).reshape(40, 4, 4),
    )
    settings = {"hidden": (2,), "epochs": 2, "batch_size": 8, "learning_rate": 0.01}
    if os.environ.get("TUIYAN_ADD_SAMPLES") and not path.exists():
        neural.train_autoencoder(pixels, checkpoint=path, time_limit=0, **settings)
    (tmp_path / "copy").write_bytes(path.read_bytes())
    history = neural.train_autoencoder(pixels, checkpoint=tmp_path / "copy", **settings).history
    assert (history.resumed_at, history.status) == (1, "trained")


def test_a_killed_command_goes_on(command, tmp_path):
    arguments = [
        "neural",
        "autoencoder",
        "--epochs",
        "60",
        "--threads",
        "1",
        "--json",
        "--save",
        str(tmp_path / "model"),
    ]
    with subprocess.Popen([sys.executable, "-m", "tuiyan", *arguments]) as process:
        while not (tmp_path / "model.checkpoint").exists() and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(signal.SIGKILL)
    assert [path.name for path in tmp_path.glob("model*")] == ["model.checkpoint"]
    assert command(*arguments)[1] == command(*arguments[:-2])[1]
    assert [path.name for path in tmp_path.glob("model*")] == ["model"]


def test_a_nan_loss_stops_training_and_keeps_the_last_good_checkpoint(tmp_path, monkeypatch):
    losses, loss = iter([1] * 7 + [float("nan")]), classifiers.Classifying.loss
    monkeypatch.setattr(training, "SAVE_SECONDS", 0)
    monkeypatch.setattr(classifiers.Classifying, "loss", lambda task, batch: loss(task, batch) * next(losses))
    with pytest.raises(InputError, match=r"step 8.*from step 7"):
        RUNS["resnet"](checkpoint=tmp_path / "checkpoint")
    assert all(
        np.isfinite(each).all() for each in read_model(Source.open(tmp_path / "checkpoint"))[1]["weights"].values()
    )


def test_an_unfinished_run_may_go_on_at_a_lower_rate_but_a_finished_one_is_not_passed_off_as_another(tmp_path):
    RUNS["autoencoder"](epochs=2, learning_rate=0.1, time_limit=0, checkpoint=tmp_path / "run")
    assert RUNS["autoencoder"](epochs=2, learning_rate=0.01, checkpoint=tmp_path / "run").history.resumed_at == 1
    with pytest.raises(InputError, match="same data and settings"):
        RUNS["autoencoder"](epochs=2, learning_rate=0.001, checkpoint=tmp_path / "run")


def test_early_stopping_keeps_the_best_epoch():
    noise = neural.Images.of(DIGITS.pixels[:200], np.random.default_rng(0).integers(4, size=200))
    found = neural.train(noise, "resnet", width=4, epochs=40, patience=2)
    assert (found.history.status, found.scores["held_out"]) == ("stopped early", max(found.history.scores))
    assert len(found.history.scores) == np.argmax(found.history.scores) + 3


def test_the_bundled_lenet_reads_mnist_and_ink_on_paper(data, command, tmp_path):
    model, test = neural.load("digits"), neural.read_images(data / "images/mnist/t10k-images-idx3-ubyte.gz")
    assert model.score(test) > 0.99
    for row in range(10):
        ink = ImageOps.colorize(Image.fromarray(test.pixels[row, 0]).resize((200, 200)), "#e8e0d0", "#102060")
        (page := Image.new("RGB", (400, 300), "#e8e0d0")).paste(ink, (150, 20))
        page = Image.fromarray((np.asarray(page) * np.linspace(1, 0.55, 400)[:, None]).astype(np.uint8))  # In shadow.
        page.save(tmp_path / f"={row}.jpg")
    found = json.loads(command("neural", "predict", tmp_path, "--json", "--output", tmp_path / "out.csv")[1])
    assert found["predictions"] == list("7210414959")
    assert "'=0.jpg,7," in (tmp_path / "out.csv").read_text("utf-8-sig")


def test_drawing():
    strokes = lessons.DRAW.edit({}, Edit(["pad"], [(60, 50), (200, 50), (120, 230)]), "en")["strokes"]
    for given, digit in (({}, "2"), ({"strokes": strokes}, "7"), ({"strokes": "30 20; 32 90"}, "1")):
        chances = lessons.draw(**given).result["probabilities"]
        assert max(chances, key=chances.get) == digit
    assert lessons.draw(strokes="|").result == {"probabilities": {}}


def test_transfer_beats_starting_from_nothing_and_frozen_layers_stay():
    scores = {reuse: each["test"] for reuse, each in lessons.transfer().result.items()}
    assert scores["nothing"] + 0.05 < min(scores["frozen"], scores["fine-tuned"])
    before, after = (
        weights_of(model.network.body) for model in (neural.load("digits"), RUNS["frozen"](epochs=1).model)
    )
    np.testing.assert_equal(before, after)


def test_a_pretrained_resnet_by_name(data, tmp_path):
    try:
        found = neural.train(
            neural.read_images(data / "images/uiuc-cars/train.zip")[::7],
            start="timm/resnet18.a1_in1k",
            reuse="frozen",
            size=(40, 100),
        )
    except InputError as error:
        if "could not be fetched" not in str(error):
            raise
        pytest.skip(str(error))
    assert found.scores["held_out"] > 0.9
    assert neural.count(found.model.network, found.model.shape).parameters == 11_689_512 - 998 * 513


def test_the_plain_deep_network_degrades():
    losses = {name: each["losses"][-1] for name, each in lessons.degrade().result.items()}
    assert losses["plain-44"] > 1.3 * max(losses["plain-8"], losses["resnet-44"])


def test_autoencoders_beat_pca_and_remove_noise():
    flat = DIGITS.pixels.reshape(-1, 64) / 255
    residual = (np.linalg.svd(flat - flat.mean(axis=0), compute_uv=False)[4:] ** 2).sum() / flat.size
    for kind in ("plain", "stacked"):
        assert (
            neural.train_autoencoder(DIGITS, kind, (64, 4), epochs=20, learning_rate=0.02).scores["squared_error"]
            < residual
        )
    noisy = (DIGITS.pixels / 255 + np.random.default_rng(0).normal(0, 0.4, DIGITS.pixels.shape)).clip(0, 1)
    cleaned = neural.train_autoencoder(DIGITS, "denoising", (64, 16), epochs=10, learning_rate=0.02).model.reconstruct(
        noisy
    )
    assert np.mean((cleaned / 255 - DIGITS.pixels / 255) ** 2) < np.mean((noisy - DIGITS.pixels / 255) ** 2) / 2


def test_the_gan_covers_the_ring():
    found = lessons.ring().result
    assert (found["covered"], found["shares"].sum() > 0.7) == (8, True)


def test_a_classifier_reads_the_conditional_gans_digits(command, tmp_path):
    from sklearn.svm import SVC

    assert command("neural", "gan", "--conditional", "--save", tmp_path / "gan")[0] == 0
    made = neural.load(tmp_path / "gan").generate(300).reshape(300, -1)
    assert SVC().fit(DIGITS.pixels.reshape(-1, 64), DIGITS.labels).score(made, np.arange(300) % 10) > 0.9
    assert command("neural", "predict", tmp_path / "gan", "--label", 3, "--output", tmp_path / "made.png")[0] == 0
    assert Image.open(tmp_path / "made.png").size == (80, 80)


def test_cycles_change_the_style_and_keep_the_content():
    styles = examples.two_styles()
    found = neural.train_cycle_gan(styles, width=8, epochs=6, learning_rate=0.01)
    made = found.model.translate(styles[:100], "ink") / 255
    assert abs(made.mean(axis=(0, 2, 3)) - styles.pixels[400:].mean(axis=(0, 2, 3)) / 255).max() < 0.15
    assert abs(np.corrcoef(made[:, 0].ravel(), styles.pixels[:100, 0].ravel())[0, 1]) > 0.8


def test_without_pytorch_the_base_lessons_run_and_the_others_name_the_extra(tmp_path):
    (tmp_path / "torch.py").write_text("raise ModuleNotFoundError")
    tasks = ("count", "rbm", "train", "degrade", "draw", "ring")
    code = "from tuiyan.cli import main; "
    code += f"print([main(['neural', task, '--json']) for task in {tasks}])"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, cwd=tmp_path)
    assert (done.stdout.splitlines()[-1], done.stderr.count("tuiyan[deep]")) == ("[0, 0, 2, 2, 2, 2]", 4)


@pytest.mark.parametrize(
    ("paths", "labels", "tested"),
    [
        ("d/train/a d/train/b d/test", "a b -", "001"),
        ("a/train a/test b/train", "a a b", "010"),
        ("a/day1 a/day2 b/day1", "a a b", "000"),
        ("seg_train/seg_train/a seg_train/seg_train/b seg_test/seg_test/A", "a b a", "001"),
        ("训练集/猫 训练集/狗 验证集/猫", "猫 狗 猫", "001"),
        ("set/car set/train set/contest", "car train contest", "000"),
    ],
)
def test_folders_as_people_lay_them_out(paths, labels, tested):
    found, is_test = sorted_by_folder([f"{path}/1.png" for path in paths.split()])
    assert ([label or "-" for label in found], "".join(map(str, is_test * 1))) == (labels.split(), tested)


def test_linked_folders_and_a_saved_belief_network(command, tmp_path):
    folder_of(tmp_path, {f"real/{DIGITS.labels[n]}/{n}.png": encoded(DIGITS.pixels[n, 0]) for n in range(500)})
    (tmp_path / "set").mkdir()
    for name, target in (("0", "real/0"), ("1", "real/1"), ("loop", "set"), ("up", ".")):
        (tmp_path / "set" / name).symlink_to(tmp_path / target)
    assert neural.read_images(tmp_path / "set").classes == ("0", "1")
    assert command("neural", "dbn", tmp_path / "set", "--save", tmp_path / "dbn")[0] == 0
    assert json.loads(command("neural", "predict", tmp_path / "dbn", tmp_path / "set", "--json")[1])["accuracy"] > 0.95
