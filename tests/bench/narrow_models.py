#!/usr/bin/env python3
"""Writes quantised and float16 models the way their users make them, with float32 models and sample inputs.

It needs the packages of make_models.py and current_models.py, scikit-image and scikit-learn. All models are trained
ones from Hugging Face. FAMILY_samples.npz is for calibration, and FAMILY_unseen.npz holds other inputs, for judging.
"""

import argparse
import shutil
import tempfile
from collections.abc import Callable
from importlib.resources import files
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any

import current_models
import harness
import numpy as np
import onnx
import timm
import torch
import transformers
from huggingface_hub import hf_hub_download
from model_inputs import Tensors, samples_in
from onnx import helper, numpy_helper
from onnxruntime.quantization import CalibrationDataReader, QuantFormat, QuantType, quantize_static
from onnxruntime.quantization.matmul_nbits_quantizer import DefaultWeightOnlyQuantConfig, MatMulNBitsQuantizer
from onnxruntime.transformers.float16 import convert_float_to_float16
from onnxruntime.transformers.onnx_model import OnnxModel
from PIL import Image
from torchvision import transforms

COUNTS = {"samples": 16, "unseen": 32}
PHOTOGRAPHS = {
    "samples": ["astronaut.png", "coffee.png", "china.jpg", "camera.png", "grass.png"],
    "unseen": ["chelsea.png", "motorcycle_left.png", "flower.jpg", "rocket.jpg", "coins.png", "brick.png"],
}
IMAGENET = (timm.data.IMAGENET_DEFAULT_MEAN, timm.data.IMAGENET_DEFAULT_STD)
SIDE, TOKENS = 224, 128


def write_images(stem: Path, mean: object, deviation: object) -> None:
    steps = [transforms.RandomResizedCrop(SIDE, (0.3, 1)), transforms.ToTensor(), transforms.Normalize(mean, deviation)]
    folders = [Path(str(files(package))) for package in ("skimage.data", "sklearn.datasets.images")]
    paths = {path.name: path for folder in folders for path in folder.iterdir()}
    torch.manual_seed(0)
    for kind, count in COUNTS.items():
        photographs = [Image.open(paths[name]).convert("RGB") for name in PHOTOGRAPHS[kind]]
        crops = [transforms.Compose(steps)(photographs[at % len(photographs)])[None] for at in range(count)]
        np.savez(f"{stem}_{kind}.npz", pixel_values=torch.stack(crops).numpy())


def write_texts(stem: Path) -> None:
    """Paragraphs of prose from Python's language reference, padded or cut to one length."""
    tokenizer = transformers.AutoTokenizer.from_pretrained("sentence-transformers/all-MiniLM-L6-v2")
    paragraphs = {text for topic in topics.values() for text in topic.split("\n\n")}
    prose = sorted(text for text in paragraphs if text[:1].isupper() and text.endswith(".") and len(text) > 60)
    np.random.default_rng(0).shuffle(prose)
    for kind, count in COUNTS.items():
        texts, prose = prose[:count], prose[count:]
        tokens = tokenizer(texts, padding="max_length", truncation=True, max_length=TOKENS, return_tensors="np")
        np.savez(f"{stem}_{kind}.npz", **{name: values[:, None] for name, values in tokens.items()})


def exported(recipe: current_models.Recipe) -> onnx.ModelProto:
    with tempfile.TemporaryDirectory() as folder:
        current_models.export(recipe, True, Path(folder, "model.onnx"))
        return onnx.load(Path(folder, "model.onnx"))


def classifier(name: str) -> onnx.ModelProto:
    network = timm.create_model(name, pretrained=True)
    return exported(current_models.Recipe(network, {"pixel_values": [1, 3, SIDE, SIDE]}, lambda net, image: net(image)))


class Reader(CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, samples: list[Tensors]) -> None:
        self.samples = iter(samples)

    def get_next(self) -> Tensors | None:
        return next(self.samples, None)


def write_static(source: Path, suffix: str, **options: Any) -> None:
    reader = Reader(samples_in(source.with_name(f"{source.stem}_samples.npz")))
    quantize_static(source, source.with_stem(f"{source.stem}_{suffix}"), reader, per_channel=True, **options)


def write_float16(source: Path) -> None:
    model = OnnxModel(convert_float_to_float16(onnx.load(source), keep_io_types=True))
    # The converter appends its casts after their readers.
    model.topological_sort()
    onnx.save(model.model, source.with_stem(f"{source.stem}_f16"))


def with_plain_products(model: onnx.ModelProto) -> onnx.ModelProto:
    """The quantiser takes only a MatMul by an initializer: not GPT-2's Gemm, nor its transposed embedding."""
    weights = {tensor.name: tensor for tensor in model.graph.initializer}
    nodes = []
    for node in model.graph.node:
        if node.op_type == "Gemm":
            product = f"{node.output[0]}_product"
            nodes.append(helper.make_node("MatMul", node.input[:2], [product], product))
            nodes.append(helper.make_node("Add", [product, node.input[2]], node.output, node.name))
        elif node.op_type == "Transpose" and node.input[0] in weights:
            transposed = numpy_helper.to_array(weights[node.input[0]]).T
            model.graph.initializer.append(numpy_helper.from_array(transposed, node.output[0]))
        else:
            nodes.append(node)
    del model.graph.node[:]
    model.graph.node.extend(nodes)
    return model


def minilm(stem: Path) -> None:
    write_texts(stem)
    for suffix in ("", "_quantized"):
        shutil.copyfile(hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/model{suffix}.onnx"), f"{stem}{suffix}.onnx")
    write_float16(stem.with_suffix(".onnx"))


def resnet18(stem: Path) -> None:
    write_images(stem, *IMAGENET)
    source = stem.with_suffix(".onnx")
    onnx.save(classifier("resnet18.a1_in1k"), source)
    write_static(source, "qdq")
    write_static(source, "qlinear", quant_format=QuantFormat.QOperator, activation_type=QuantType.QUInt8)
    write_float16(source)


def mobilenetv2(stem: Path) -> None:
    write_images(stem, *IMAGENET)
    source = stem.with_suffix(".onnx")
    onnx.save(classifier("mobilenetv2_100.ra_in1k"), source)
    write_static(source, "qdq", activation_type=QuantType.QUInt8)


def distilgpt2(stem: Path) -> None:
    source = with_plain_products(exported(current_models.recipes(False)["gpt2_cache"]())).SerializeToString()
    for bits in (4, 8):
        config = DefaultWeightOnlyQuantConfig(block_size=32, is_symmetric=bits == 4, bits=bits)
        quantiser = MatMulNBitsQuantizer(onnx.load_from_string(source), algo_config=config)
        quantiser.process()
        quantiser.model.save_model_to_file(f"{stem}_q{bits}.onnx")


def vit(stem: Path) -> None:
    write_images(stem, 0.5, 0.5)
    onnx.save(exported(current_models.recipes(False)["vit"]()), stem.with_suffix(".onnx"))


FAMILIES: dict[str, Callable[[Path], None]] = {
    make.__name__: make for make in (minilm, resnet18, mobilenetv2, distilgpt2, vit)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", help=f"default: {' '.join(FAMILIES)}")
    parser.add_argument("--out", type=Path, default=harness.CACHE / "narrow_models")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    for name in options.families or FAMILIES:
        FAMILIES[name](options.out / name)
        harness.progress(f"Wrote {options.out / name}*")


if __name__ == "__main__":
    main()
