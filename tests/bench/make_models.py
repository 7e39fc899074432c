#!/usr/bin/env python3
"""Writes the networks of whole_model.py as ONNX files, through PyTorch's own exporter.

It needs torch, torchvision, timm, transformers and onnxscript. ResNet-18, Whisper and MiniLM have trained weights, from
Hugging Face; the others have seeded ones.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import harness
import timm
import torch
import torchvision
import transformers
from torch import nn

Network = Any


def unit(inputs: int, outputs: int, window: int = 1, stride: int = 1) -> Network:
    convolution = nn.Conv2d(inputs, outputs, window, stride, window // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.SiLU())


class CrossStage(nn.Module):  # type: ignore[misc]
    """Half of the channels pass a chain of bottlenecks, and every stage of that chain joins the output."""

    def __init__(self, inputs: int, outputs: int, depth: int = 1, residual: bool = False) -> None:
        super().__init__()
        half = outputs // 2
        self.first, self.last, self.residual = unit(inputs, outputs), unit((2 + depth) * half, outputs), residual
        self.chain = nn.ModuleList(nn.Sequential(unit(half, half, 3), unit(half, half, 3)) for _ in range(depth))

    def forward(self, x: torch.Tensor) -> Any:
        parts = list(self.first(x).chunk(2, 1))
        for link in self.chain:
            parts.append(parts[-1] + link(parts[-1]) if self.residual else link(parts[-1]))
        return self.last(torch.cat(parts, 1))


class Detector(nn.Module):  # type: ignore[misc]
    """The shapes of YOLOv8n: for each of 8,400 places, four distances to a box's sides and 80 scores."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = unit(3, 16, 3, 2)
        self.stages = nn.ModuleList(
            nn.Sequential(unit(width // 2, width, 3, 2), CrossStage(width, width, depth, residual=True))
            for width, depth in [(32, 1), (64, 2), (128, 2), (256, 1)]
        )
        self.before_pools, self.after_pools = unit(256, 128), unit(512, 256)
        self.up = nn.ModuleList([CrossStage(384, 128), CrossStage(192, 64)])
        self.shrink = nn.ModuleList([unit(64, 64, 3, 2), unit(128, 128, 3, 2)])
        self.down = nn.ModuleList([CrossStage(192, 128), CrossStage(384, 256)])
        self.boxes, self.scores = (
            nn.ModuleList(nn.Sequential(unit(ci, n, 3), unit(n, n, 3), nn.Conv2d(n, n, 1)) for ci in (64, 128, 256))
            for n in (64, 80)
        )

    def forward(self, image: torch.Tensor) -> torch.Tensor:
        levels = [self.stem(image)]
        for stage in self.stages:
            levels.append(stage(levels[-1]))
        pools = [self.before_pools(levels.pop())]
        for _ in range(3):
            pools.append(nn.functional.max_pool2d(pools[-1], 5, 1, 2))
        pyramid = [self.after_pools(torch.cat(pools, 1))]
        for stage in self.up:
            pyramid.append(stage(torch.cat([nn.functional.interpolate(pyramid[-1], scale_factor=2), levels.pop()], 1)))
        maps = [pyramid.pop()]
        for shrink, stage in zip(self.shrink, self.down, strict=True):
            maps.append(stage(torch.cat([shrink(maps[-1]), pyramid.pop()], 1)))
        heads = zip(maps, self.boxes, self.scores, strict=True)
        places = torch.cat([torch.cat([box(x), score(x)], 1).flatten(2) for x, box, score in heads], 2)
        bins, logits = places.split([64, 80], 1)
        weights = bins.unflatten(1, (4, 16)).transpose(1, 2).softmax(1)
        distances = nn.functional.conv2d(weights, torch.arange(16.0).view(1, 16, 1, 1)).flatten(1, 2)
        return torch.cat([distances, logits.sigmoid()], 1)


class FirstOutput(nn.Module):  # type: ignore[misc]
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, x: torch.Tensor) -> Any:
        return next(iter(self.network(x).values()))


def calibrated(network: Network) -> Network:
    """Gives batch norms real statistics and uneven parameters; left at their defaults they would test nothing."""
    for module in network.modules():
        if isinstance(module, nn.BatchNorm2d):
            nn.init.uniform_(module.weight, 0.5, 1)
            nn.init.uniform_(module.bias, -0.2, 0.2)
            module.momentum = 1
        elif hasattr(module, "layer_scale"):
            nn.init.uniform_(module.layer_scale, 0.1, 0.5)
    with torch.no_grad():
        network.train()(torch.randn(4, 3, 224, 224))
    return network


def deeplab() -> Network:
    return calibrated(FirstOutput(torchvision.models.segmentation.deeplabv3_mobilenet_v3_large(weights_backbone=None)))


def trained(name: str) -> Network:
    return transformers.AutoModel.from_pretrained(name)


IMAGE = (1, 3, 224, 224)
TOKENS = (1, 128)
NETWORKS: dict[str, tuple[tuple[int, ...], Callable[[], Network]]] = {
    "resnet18": (IMAGE, lambda: timm.create_model("resnet18.a1_in1k", pretrained=True)),
    "resnet50": (IMAGE, lambda: calibrated(torchvision.models.resnet50())),
    "mobilenetv3": (IMAGE, lambda: calibrated(torchvision.models.mobilenet_v3_large())),
    "efficientnet": (IMAGE, lambda: calibrated(torchvision.models.efficientnet_b0())),
    "convnext": (IMAGE, lambda: calibrated(torchvision.models.convnext_tiny())),
    "yolo": ((1, 3, 640, 640), lambda: calibrated(Detector())),
    "deeplab": ((1, 3, 512, 512), deeplab),
    "vit": (IMAGE, lambda: timm.create_model("vit_small_patch16_224")),
    "whisper": ((1, 80, 3000), lambda: FirstOutput(trained("openai/whisper-tiny").encoder)),
    "minilm": (TOKENS, lambda: FirstOutput(trained("sentence-transformers/all-MiniLM-L6-v2"))),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=NETWORKS, help=f"default: {' '.join(NETWORKS)}")
    parser.add_argument("--out", type=Path, default=harness.CACHE / "models")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    for name in options.names:
        shape, make = NETWORKS[name]
        torch.manual_seed(0)
        path = options.out / f"{name}.onnx"
        example, label = (torch.randint(1000, shape), "input_ids") if shape == TOKENS else (torch.randn(shape), "x")
        torch.onnx.export(make().eval(), (example,), path, input_names=[label], verbose=False)
        harness.progress(f"Wrote {path}")


if __name__ == "__main__":
    main()
