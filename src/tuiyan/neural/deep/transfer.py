"""Where a network to start from comes from, and giving it a new head."""

import json
import re
from pathlib import Path
from typing import Any

import torch

from tuiyan.core.errors import InputError, missing_extra, one_of, quoted
from tuiyan.core.language import say
from tuiyan.core.progress import report
from tuiyan.files.images import sides_of
from tuiyan.neural.deep.classifiers import ImageClassifier
from tuiyan.neural.deep.models import load

HUB_NAME = re.compile(r"timm/resnet(18|34|50|101|152)\.[a-z0-9_]{1,60}")
BLOCKS = {18: (2, 2, 2, 2), 34: (3, 4, 6, 3), 50: (3, 4, 6, 3), 101: (3, 4, 23, 3), 152: (3, 8, 36, 3)}
USUAL_SIDE = 128  # They were trained at 224, and lose little at a third of the work.


def donor_of(start: Any, size: Any = None) -> ImageClassifier:
    if isinstance(start, str) and start.startswith("timm/"):
        return pretrained(start, size or USUAL_SIDE)
    donor = start if isinstance(start, ImageClassifier) else load(start)
    if not isinstance(donor, ImageClassifier):
        raise InputError(say("Only a classifier can be started from."), "start")
    if size and sides_of(size) != donor.shape[1:]:
        raise InputError(
            say("That network takes images of {shape} only.", shape="×".join(map(str, donor.shape[1:]))), "size"
        )
    return donor


def pretrained(name: str, size: Any) -> ImageClassifier:
    """One of timm's ResNets. Its weights are fetched from Hugging Face once, and kept in that library's cache."""
    if not (found := HUB_NAME.fullmatch(name)):
        raise InputError(
            say("{name} is not one of timm's plain ResNets, such as timm/resnet18.a1_in1k.", name=quoted(name)), "start"
        )
    try:
        from huggingface_hub import hf_hub_download
    except ImportError:
        raise missing_extra("deep") from None
    from safetensors.torch import load_file

    sides = sides_of(size, 16)
    design = {"network": "imagenet", "blocks": BLOCKS[int(found[1])], "is_bottleneck": int(found[1]) >= 50}
    model = ImageClassifier((3, *sides), range(1000), design)
    report(say("Fetching {name}", name=name))
    try:
        settings = json.loads(Path(hf_hub_download(name, "config.json")).read_bytes())["pretrained_cfg"]
        weights = load_file(hf_hub_download(name, "model.safetensors"))
    except Exception as error:  # The client's errors have no common class, and change with its version.
        cause = str(error).partition("\n")[0][:200] or type(error).__name__
        raise InputError(say("{name} could not be fetched: {cause}", name=name, cause=cause), "start") from None
    weights = {f"head{key[2:]}" if key.startswith("fc.") else f"body.{key}": each for key, each in weights.items()}
    scaling = {
        own: torch.tensor(settings[theirs])[:, None, None] for own, theirs in (("mean", "mean"), ("spread", "std"))
    }
    model.network.load_state_dict(weights | scaling)
    return model


def transplanted(donor: ImageClassifier, classes: Any, reuse: str, seed: int) -> ImageClassifier:
    model = ImageClassifier(donor.shape, classes, donor.design, seed, donor.about)
    dropped = (
        ("head.", "body.") if one_of("reuse", reuse, ["frozen", "fine-tuned", "nothing"]) == "nothing" else "head."
    )
    kept = {name: each for name, each in donor.network.state_dict().items() if not name.startswith(dropped)}
    model.network.load_state_dict(kept, strict=False)
    return model
