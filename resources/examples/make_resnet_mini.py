"""Writes resnet_mini.onnx, the bundled example: a small ResNet with seeded, untrained weights.

Its channels are few and its image is large, so that the file is small while each layer has enough
work to show what a CPU can do. Needs the onnx and numpy packages.
"""

import argparse
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

IMAGE_SIZE = 112
CLASSES = 100


class Network:
    """Collects nodes and their weights. Each method returns the name of its output."""

    def __init__(self) -> None:
        self.random = np.random.default_rng(seed=1)
        self.nodes: list[onnx.NodeProto] = []
        self.weights: list[TensorProto] = []

    def constant(self, name: str, values: NDArray[np.float64]) -> str:
        self.weights.append(numpy_helper.from_array(values.astype(np.float32), name))
        return name

    def he_weights(self, name: str, shape: tuple[int, ...]) -> str:
        return self.constant(name, self.random.normal(0, np.sqrt(2 / np.prod(shape[1:])), shape))

    def node(self, op: str, name: str, inputs: list[str], **attributes: int | list[int]) -> str:
        node = helper.make_node(op, inputs, [name], name)
        node.attribute.extend(helper.make_attribute(key, value) for key, value in attributes.items())
        self.nodes.append(node)
        return name

    def conv_norm(self, name: str, x: str, channels: tuple[int, int], kernel: int, stride: int = 1) -> str:
        inputs, outputs = channels
        weights = self.he_weights(f"{name}.weight", (outputs, inputs, kernel, kernel))
        x = self.node(
            "Conv", name, [x, weights], kernel_shape=[kernel] * 2, strides=[stride] * 2, pads=[kernel // 2] * 4
        )
        ranges = {"scale": (0.5, 1.0), "bias": (-0.1, 0.1), "mean": (-0.1, 0.1), "var": (0.8, 1.2)}
        statistics = [
            self.constant(f"{name}.norm.{key}", self.random.uniform(low, high, outputs))
            for key, (low, high) in ranges.items()
        ]
        return self.node("BatchNormalization", f"{name}.norm", [x, *statistics])

    def relu(self, x: str) -> str:
        return self.node("Relu", f"{x}.relu", [x])

    def basic_block(self, name: str, x: str, channels: int) -> str:
        y = self.relu(self.conv_norm(f"{name}.conv1", x, (channels, channels), 3))
        y = self.conv_norm(f"{name}.conv2", y, (channels, channels), 3)
        return self.relu(self.node("Add", f"{name}.add", [y, x]))

    def widening_block(self, name: str, x: str, channels: tuple[int, int]) -> str:
        y = self.relu(self.conv_norm(f"{name}.conv1", x, channels, 3, stride=2))
        y = self.conv_norm(f"{name}.conv2", y, (channels[1], channels[1]), 3)
        shortcut = self.conv_norm(f"{name}.shortcut", x, channels, 1, stride=2)
        return self.relu(self.node("Add", f"{name}.add", [y, shortcut]))


def build_model() -> onnx.ModelProto:
    net = Network()
    x = net.relu(net.conv_norm("stem", "image", (3, 64), 7, stride=2))
    x = net.basic_block("block1", x, 64)
    x = net.basic_block("block2", x, 64)
    x = net.widening_block("block3", x, (64, 128))
    x = net.node("Flatten", "flatten", [net.node("GlobalAveragePool", "pool", [x])])
    weights = net.he_weights("logits.weight", (CLASSES, 128))
    bias = net.constant("logits.bias", net.random.uniform(-0.1, 0.1, CLASSES))
    logits = net.node("Gemm", "logits", [x, weights, bias], transB=1)
    graph = helper.make_graph(
        net.nodes,
        "resnet_mini",
        [helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, 3, IMAGE_SIZE, IMAGE_SIZE])],
        [helper.make_tensor_value_info(logits, TensorProto.FLOAT, [1, CLASSES])],
        net.weights,
    )
    return helper.make_model(
        graph, producer_name="Tunewright", ir_version=8, opset_imports=[helper.make_opsetid("", 18)]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", nargs="?", type=Path, default=Path(__file__).with_name("resnet_mini.onnx"))
    path = parser.parse_args().out
    model = build_model()
    onnx.checker.check_model(model, full_check=True)
    onnx.save(model, path)


if __name__ == "__main__":
    main()
