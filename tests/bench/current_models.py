#!/usr/bin/env python3
"""Writes text, vision and speech models as ONNX files, through both of PyTorch's exporters with default settings.

It needs torch, transformers, onnxscript and onnxruntime. The models are trained ones from Hugging Face, but for a
seeded U-Net and two seeded taggers. With --small, all are tiny and seeded, and each file also holds some inputs with
ONNX Runtime's outputs: those are the files in tests/compiler/program/models.
"""

import argparse
import itertools
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import harness
import numpy as np
import onnx
import onnxruntime
import torch
import transformers
from model_inputs import inputs_at
from torch import nn

Network = Any
Sizes = dict[str, int]
TRACED: Sizes = {"batch": 2, "length": 7, "past": 3}
CASES: list[Sizes] = [
    {"batch": 1, "length": 1, "past": 0},
    {"batch": 3, "length": 19, "past": 5},
    {"batch": 2, "length": 4, "past": 11},
]
TEXT = {"input_ids": ["batch", "length"], "attention_mask": ["batch", "length"]}
TINY = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 24}


@dataclass
class Recipe:
    network: Network
    inputs: dict[str, Any]
    call: Callable[..., Any] = lambda network, *inputs: network(*inputs)[0]
    outputs: list[str] = field(default_factory=lambda: ["output"])
    opset: int | None = None


class Wrapped(nn.Module):  # type: ignore[misc]
    def __init__(self, recipe: Recipe) -> None:
        super().__init__()
        self.network, self.call = recipe.network, recipe.call

    def forward(self, *inputs: torch.Tensor) -> Any:
        return self.call(self.network, *inputs)


class UNet(nn.Module):  # type: ignore[misc]
    """From an image of bytes to a class for each pixel."""

    def __init__(self, width: int) -> None:
        super().__init__()

        def block(inputs: int, outputs: int) -> Network:
            return nn.Sequential(nn.Conv2d(inputs, outputs, 3, padding=1), nn.GroupNorm(2, outputs), nn.SiLU())

        self.down = nn.ModuleList([block(3, width), block(width, 2 * width), block(2 * width, 4 * width)])
        self.up = nn.ModuleList(
            [nn.ConvTranspose2d(4 * width, 2 * width, 2, 2), nn.ConvTranspose2d(2 * width, width, 3, 2, 1, 1)]
        )
        self.merge = nn.ModuleList([block(4 * width, 2 * width), block(2 * width, width)])
        self.head = nn.Conv2d(width, 3, 1)

    def forward(self, image: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        levels = [self.down[0](image.permute(0, 3, 1, 2).float() / 255)]
        for block in self.down[1:]:
            levels.append(block(nn.functional.max_pool2d(levels[-1], 2)))
        x = levels.pop()
        for up, merge in zip(self.up, self.merge, strict=True):
            x = merge(torch.cat([up(x), levels.pop()], 1))
        logits = self.head(x)
        return logits, logits.argmax(1)


class Tagger(nn.Module):  # type: ignore[misc]
    def __init__(self, cell: Network, width: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(50, width)
        self.cells = cell(width, width, 2, batch_first=True, bidirectional=True)
        self.head = nn.Linear(2 * width, 9)

    def forward(self, words: torch.Tensor) -> tuple[torch.Tensor]:
        return (self.head(self.cells(self.embedding(words))[0]).log_softmax(-1),)


def loaded(kind: str, name: str, small: bool, **tiny: Any) -> Network:
    maker = getattr(transformers, kind)
    if not small:
        return maker.from_pretrained(name, dtype=torch.float32)
    network = maker(maker.config_class(**tiny))
    # Left at their defaults, biases would be zero and all scores nearly equal.
    for parameter in network.parameters():
        parameter.data += 0.2 * torch.randn_like(parameter)
    return network


def with_cache(network: Network, heads: int, depth: int) -> Recipe:
    def call(network: Network, ids: torch.Tensor, *past: torch.Tensor) -> Any:
        cache = transformers.DynamicCache()
        for layer in range(len(past) // 2):
            cache.update(past[2 * layer], past[2 * layer + 1], layer)
        logits = network(ids, past_key_values=cache, use_cache=True).logits
        return logits, *(tensor for layer in cache.layers for tensor in (layer.keys, layer.values))

    names = [f"{part}_{layer}" for layer in range(network.config.num_hidden_layers) for part in ("key", "value")]
    inputs = {"input_ids": TEXT["input_ids"]} | {f"past_{name}": ["batch", heads, "past", depth] for name in names}
    return Recipe(network, inputs, call, ["logits", *(f"present_{name}" for name in names)])


def recipes(small: bool) -> dict[str, Callable[[], Recipe]]:
    side, words = (16 if small else 224), {"vocab_size": 50, "max_position_embeddings": 32}
    image = {"pixel_values": [1, 3, side, side]}

    def gpt() -> Network:
        tiny = {"n_embd": 16, "n_layer": 1, "n_head": 2, "bos_token_id": 0, "eos_token_id": 0}
        return loaded("GPT2LMHeadModel", "distilbert/distilgpt2", small, **tiny, vocab_size=50, n_positions=64)

    def whisper() -> Network:
        tiny = {
            f"{part}_{key}": size
            for part in ("encoder", "decoder")
            for key, size in (("layers", 1), ("attention_heads", 2), ("ffn_dim", 24))
        }
        tiny |= {f"{token}_token_id": 0 for token in ("pad", "bos", "eos", "decoder_start")}
        tiny |= {"d_model": 16, "num_mel_bins": 6, "max_source_positions": 10, "max_target_positions": 32}
        return loaded("WhisperModel", "openai/whisper-tiny", small, **tiny, vocab_size=50)

    def vision(kind: str, name: str, size: int) -> Recipe:
        return Recipe(loaded(kind, name, small, **TINY, image_size=size, patch_size=4), image)

    def llama() -> Network:
        shared_heads = {"num_attention_heads": 4, "num_key_value_heads": 2}
        return loaded("LlamaForCausalLM", "", True, **TINY | words | shared_heads)

    distilled = {"dim": 16, "n_layers": 1, "n_heads": 2, "hidden_dim": 24}
    made: dict[str, Callable[[], Recipe]] = {
        "minilm": lambda: Recipe(
            loaded("BertModel", "sentence-transformers/all-MiniLM-L6-v2", small, **TINY, **words), TEXT
        ),
        "distilbert": lambda: Recipe(
            loaded("DistilBertModel", "distilbert/distilbert-base-uncased", small, **distilled, **words), TEXT
        ),
        "gpt2": lambda: Recipe(gpt(), TEXT, lambda net, ids, mask: net(ids, attention_mask=mask, use_cache=False)[0]),
        "gpt2_cache": lambda: with_cache(gpt(), *((2, 8) if small else (12, 64))),
        "vit": lambda: vision("ViTForImageClassification", "google/vit-base-patch16-224", side),
        "dinov2": lambda: vision("Dinov2Model", "facebook/dinov2-small", 24),
        "whisper_encoder": lambda: Recipe(whisper().encoder, {"features": [1, 6, 20] if small else [1, 80, 3000]}),
        "whisper_decoder": lambda: Recipe(
            whisper().decoder,
            {"input_ids": TEXT["input_ids"], "encoded": ["batch", 10, 16] if small else ["batch", 1500, 384]},
            lambda net, ids, encoded: net(ids, encoder_hidden_states=encoded, use_cache=False)[0],
        ),
        "unet": lambda: Recipe(
            UNet(4 if small else 32),
            {"image_bytes": ["batch", *([8, 12] if small else [128, 128]), 3]},
            lambda net, pixels: net(pixels),
            ["logits", "classes"],
        ),
        "lstm": lambda: Recipe(Tagger(nn.LSTM, 6 if small else 128), {"input_ids": TEXT["input_ids"]}),
        "gru": lambda: Recipe(Tagger(nn.GRU, 6 if small else 128), {"input_ids": TEXT["input_ids"]}),
    }
    if small:
        made["llama"] = lambda: with_cache(llama(), 2, 4)
        made["gpt2_opset23"] = lambda: replace(made["gpt2"](), opset=23)
    return made


def export(recipe: Recipe, dynamo: bool, path: Path) -> None:
    example = tuple(map(torch.from_numpy, inputs_at(recipe.inputs, TRACED).values()))
    axes = [{at: size for at, size in enumerate(shape) if isinstance(size, str)} for shape in recipe.inputs.values()]
    options: dict[str, Any] = {"dynamic_axes": dict(zip(recipe.inputs, axes, strict=True))}
    if dynamo:
        options = {"dynamic_shapes": {"inputs": tuple(axes)}, "verbose": False}
    options |= {"input_names": list(recipe.inputs), "output_names": recipe.outputs, "opset_version": recipe.opset}
    with torch.no_grad():
        torch.onnx.export(Wrapped(recipe).eval(), example, path, dynamo=dynamo, **options)


def add_cases(recipe: Recipe, path: Path) -> None:
    """As initializers that nothing reads, named CASE/TENSOR."""
    settings = onnxruntime.SessionOptions()
    settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(path, settings)
    model = onnx.load(path)
    is_open = any(isinstance(size, str) for tensor in session.get_inputs() for size in tensor.shape)
    for case, sizes in enumerate(CASES if is_open else [TRACED]):
        tensors = inputs_at(recipe.inputs, sizes)
        tensors |= dict(zip(recipe.outputs, session.run(None, tensors), strict=True))
        model.graph.initializer.extend(
            onnx.numpy_helper.from_array(np.asarray(values), f"{case}/{name}") for name, values in tensors.items()
        )
    # The exporter notes where each node came from, with the paths of its files.
    parts: list[Any] = [model, model.graph, *model.graph.node, *model.graph.value_info, *model.graph.input]
    for part in parts:
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    path.with_name(path.name + ".data").unlink(missing_ok=True)
    onnx.save(model, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="default: all")
    parser.add_argument("--small", action="store_true")
    parser.add_argument("--out", type=Path, default=harness.CACHE / "current_models")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    made = recipes(options.small)
    for name, dynamo in itertools.product(options.names or made, (True, False)):
        torch.manual_seed(0)
        path = options.out / f"{name}_{'dynamo' if dynamo else 'traced'}.onnx"
        recipe = made[name]()
        if recipe.opset and not dynamo:
            continue
        try:
            export(recipe, dynamo, path)
            if options.small:
                add_cases(recipe, path)
            harness.progress(f"Wrote {path}")
        except Exception as error:  # noqa: BLE001 (neither exporter takes every model, and each has its own errors)
            for written in options.out.glob(f"{path.name}*"):
                written.unlink()
            harness.progress(f"PyTorch cannot write {path.name}: {str(error)[:300]}")


if __name__ == "__main__":
    main()
