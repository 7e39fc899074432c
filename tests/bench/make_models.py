#!/usr/bin/env python3
"""Writes the four networks of whole_model.py as ONNX files, through PyTorch's own exporter.

It needs torch, torchvision, timm and onnxscript. ResNet-18 has the trained weights of timm/resnet18.a1_in1k, from
Hugging Face; the others have seeded weights. Every network ends in its logits or its embedding.
"""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import Any

import harness
import timm
import torch
import torchvision
from torch import nn

Network = Any


class ArcFaceBlock(nn.Module):  # type: ignore[misc]
    """The residual unit of the ArcFace paper: batch norm before the first convolution, and PReLU."""

    def __init__(self, inputs: int, outputs: int, stride: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.BatchNorm2d(inputs),
            nn.Conv2d(inputs, outputs, 3, padding=1, bias=False),
            nn.BatchNorm2d(outputs),
            nn.PReLU(outputs),
            nn.Conv2d(outputs, outputs, 3, stride, padding=1, bias=False),
            nn.BatchNorm2d(outputs),
        )
        self.shortcut = nn.Identity()
        if stride != 1:
            self.shortcut = nn.Sequential(nn.Conv2d(inputs, outputs, 1, stride, bias=False), nn.BatchNorm2d(outputs))

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return self.body(x) + self.shortcut(x)


def arcface34() -> Network:
    layers = [nn.Conv2d(3, 64, 3, padding=1, bias=False), nn.BatchNorm2d(64), nn.PReLU(64)]
    inputs = 64
    for outputs, blocks in [(64, 3), (128, 4), (256, 6), (512, 3)]:
        layers += [ArcFaceBlock(inputs, outputs, 2), *(ArcFaceBlock(outputs, outputs, 1) for _ in range(blocks - 1))]
        inputs = outputs
    return nn.Sequential(*layers, nn.BatchNorm2d(512), nn.Flatten(), nn.Linear(512 * 7 * 7, 512), nn.BatchNorm1d(512))


def calibrated(network: Network, size: int) -> Network:
    """Gives batch norms real statistics and uneven parameters; left at their defaults they would test nothing."""
    for module in network.modules():
        if isinstance(module, nn.BatchNorm1d | nn.BatchNorm2d):
            nn.init.uniform_(module.weight, 0.5, 1)
            nn.init.uniform_(module.bias, -0.2, 0.2)
            module.momentum = 1
        elif isinstance(module, nn.PReLU):
            nn.init.uniform_(module.weight, 0.05, 0.45)
    with torch.no_grad():
        network.train()(torch.randn(8, 3, size, size))
    return network


NETWORKS: dict[str, tuple[int, Callable[[int], Network]]] = {
    "resnet18": (224, lambda _: timm.create_model("resnet18.a1_in1k", pretrained=True)),
    "arcface34": (112, lambda size: calibrated(arcface34(), size)),
    "resnet50": (224, lambda size: calibrated(torchvision.models.resnet50(), size)),
    "mobilenetv2": (224, lambda size: calibrated(torchvision.models.mobilenet_v2(), size)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=harness.CACHE / "models")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    for name, (size, make) in NETWORKS.items():
        torch.manual_seed(0)
        path = options.out / f"{name}.onnx"
        torch.onnx.export(make(size).eval(), (torch.randn(1, 3, size, size),), path, verbose=False)
        harness.progress(f"Wrote {path}")


if __name__ == "__main__":
    main()
