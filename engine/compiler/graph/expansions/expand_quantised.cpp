#include "engine/compiler/graph/expansions/expansion.h"

#include "engine/base/text.h"
#include "engine/compiler/graph/narrow_operands.h"

namespace tw::graph {
namespace {

/// Of an input that its scale and its zero point follow.
ValueId dequantised(Expansion& e, std::size_t first, std::int64_t axis = 0) {
    return e.add("DequantizeLinear", {e.input(first), e.input(first + 1), e.optionalInput(first + 2)},
                 {{"axis", axis}});
}

/// With the scale at that input, and the zero point after it. Without one, it has the type of the first input.
void setQuantisedOutput(Expansion& e, ValueId value, std::size_t scale, std::int64_t axis = 0) {
    const std::int64_t type = numberOf(e.type(e.input(0)) == ElementType::I8 ? ElementType::I8 : ElementType::U8);
    e.setOutput(e.add("QuantizeLinear", {value, e.input(scale), e.optionalInput(scale + 1)},
                      {{"axis", axis}, {"output_dtype", type}}));
}

/// An input less its zero point, as int32.
ValueId centred(Expansion& e, std::size_t input, std::int64_t axis) {
    const ValueId one = e.add("Cast", {e.size(1)}, {{"to", numberOf(ElementType::I32)}});
    return e.add("DequantizeLinear", {e.input(input), one, e.optionalInput(input + 2)}, {{"axis", axis}});
}

/// An int32 bias counts in the product of the scales at inputs 1 and 4.
ValueId realBias(Expansion& e, std::size_t input) {
    return e.view.has(input)
               ? e.add("Mul", {e.add("CastLike", {e.input(input), e.input(1)}), e.add("Mul", {e.input(1), e.input(4)})})
               : none;
}

void expandQLinearConv(Expansion& e) {
    setQuantisedOutput(e, e.add("Conv", {dequantised(e, 0), dequantised(e, 3), realBias(e, 8)}, e.view.node.attributes),
                       6);
}

void expandQLinearMatMul(Expansion& e) {
    setQuantisedOutput(e, e.add("MatMul", {dequantised(e, 0, -2), dequantised(e, 3, -1)}), 6, -2);
}

void expandQGemm(Expansion& e) {
    Attributes attributes = e.view.node.attributes;
    attributes["beta"] = e.view.node.attributeOr("alpha", 1.0F);
    const std::int64_t columns = e.view.integer("transB", 0) != 0 ? 0 : 1;
    const ValueId product = e.add("Gemm", {dequantised(e, 0), dequantised(e, 3, columns), realBias(e, 6)}, attributes);
    e.view.has(7) ? setQuantisedOutput(e, product, 7) : e.setOutput(product);
}

/// Such as Add for com.microsoft.QLinearAdd.
template <std::size_t operands>
void expandQLinear(Expansion& e) {
    if (e.view.integer("channels_last", 0) != 0) {
        e.view.notKnown("has its channels last; export the model without ONNX Runtime's layout optimisations");
    }
    std::vector<ValueId> inputs(operands);
    for (std::size_t operand = 0; operand < operands; ++operand) {
        inputs[operand] = dequantised(e, 3 * operand);
    }
    const std::string op = e.view.node.fileOp.substr(std::string_view("QLinear").size());
    setQuantisedOutput(e, e.add(op, inputs, e.view.node.attributes), 3 * operands);
}

/// It has an opset of its own. Before 13, Softmax takes all axes from its own on.
void expandQLinearSoftmax(Expansion& e) {
    const ValueId x = dequantised(e, 0);
    const Shape shape = e.shape(x);
    const std::size_t axis = e.view.axisOr(-1);
    const std::size_t end = e.view.integer("opset", 13) < 13 ? shape.size() : axis + 1;
    const std::span sizes(shape);
    const Shape parts = {elementsOf(sizes.first(axis)), elementsOf(sizes.subspan(axis, end - axis)),
                         elementsOf(sizes.subspan(end))};
    const ValueId shares = e.add("Softmax", {e.swapLastAxes(e.reshape(x, parts))}, {{"axis", std::int64_t{2}}});
    setQuantisedOutput(e, e.reshape(e.swapLastAxes(shares), shape), 3);
}

/// ONNX Runtime writes its own where the model's opset lacks a type.
void expandAsStandard(Expansion& e) {
    e.setOutput(e.add(e.view.node.fileOp, e.view.node.inputs, e.view.node.attributes));
}

void expandQLinearConcat(Expansion& e) {
    std::vector<ValueId> parts;
    for (std::size_t first = 2; first < e.view.node.inputs.size(); first += 3) {
        parts.push_back(dequantised(e, first));
    }
    e.setOutput(e.add("QuantizeLinear", {e.add("Concat", parts, e.view.node.attributes), e.input(0), e.input(1)}));
}

void expandDynamicQuantize(Expansion& e) {
    const ValueId x = e.input(0);
    const ValueId zero = e.real(0, x);
    const Attributes toOneNumber = {{"keepdims", std::int64_t{0}}};
    const ValueId least = e.add("Min", {e.add("ReduceMin", {x}, toOneNumber), zero});
    const ValueId width = e.add("Sub", {e.add("Max", {e.add("ReduceMax", {x}, toOneNumber), zero}), least});
    // The specification would divide zero by zero here; ONNX Runtime takes a scale of 1.
    const ValueId scale =
        e.add("Where", {e.add("Equal", {width, zero}), e.real(1, x), e.add("Div", {width, e.real(255, x)})});
    const ValueId point = e.add("QuantizeLinear", {e.add("Neg", {least}), scale});
    e.setOutput(e.add("QuantizeLinear", {x, scale, point}));
    e.setOutput(scale, 1);
    e.setOutput(point, 2);
}

std::int64_t bitsOfWeights(const NodeView& view) {
    const std::int64_t bits = view.integer("bits", 4);
    if (bits != 4 && bits != 8) {
        view.notKnown(concat("has weights of ", bits, " bits, and not of 4 or 8"));
    }
    return bits;
}

/// A constant of int4 or uint4 as one of bytes.
ValueId widenedNibbles(Expansion& e, std::size_t input) {
    const ElementType type = e.view.value(0).type == ElementType::I4 ? ElementType::I8 : ElementType::U8;
    return e.view.has(input) ? e.reread(e.input(input), {type, fixedSizes(e.view.shape(input))}, true) : none;
}

/// Rows are picked before they are widened. A table of uint8 is packed as MatMulNBits' weights are.
void expandGatherBlockQuantized(Expansion& e) {
    const NodeView& view = e.view;
    const Integers blocks = fixedSizes(view.shape(2, 2));
    const std::size_t rank = blocks.size();
    if (view.axis(view.integer("gather_axis", 0), rank) != 0 ||
        view.axis(view.integer("quantize_axis", 1), rank) + 1 != rank) {
        view.notKnown("gathers along another axis than the first, or is quantised along another than the last");
    }
    const std::int64_t bits = bitsOfWeights(view);
    const bool isPacked = view.value(0).type == ElementType::U8;
    const auto rowsOf = [&](std::size_t input) {
        Integers shape = fixedSizes(view.shape(input, 2));
        shape.back() *= 8 / bits;
        const ValueId table =
            isPacked ? e.reread(e.input(input), {ElementType::U8, shape}, bits == 4) : widenedNibbles(e, input);
        return e.add("Gather", {table, e.input(1)});
    };
    const ValueId values = rowsOf(0);
    const ValueId zeros =
        view.has(3) ? e.slice(rowsOf(3), -1, 0, blocks.back()) : e.real(isPacked ? 1 << (bits - 1) : 0, values);
    e.setOutput(e.add("DequantizeLinear", {values, e.add("Gather", {e.input(2), e.input(1)}), zeros},
                      {{"axis", std::int64_t{-1}}, {"block_size", view.integer("block_size", 128)}}));
}

void expandMatMulNBits(Expansion& e) {
    const NodeView& view = e.view;
    const std::int64_t bits = bitsOfWeights(view);
    if (view.has(4)) {
        view.notKnown("reorders its blocks with g_idx");
    }
    constexpr std::int64_t largest = 1 << 24;
    const std::int64_t n = view.within("N", view.integer("N", 0), 1, largest);
    const std::int64_t k = view.within("K", view.integer("K", 0), 1, largest);
    const std::int64_t block = view.within("block size", view.integer("block_size", 0), 2, largest);
    const std::int64_t blocks = (k - 1) / block + 1;
    // Each row fills whole bytes.
    const auto unpacked = [&](std::size_t input, std::int64_t stored, std::int64_t used) {
        const TensorType rows{ElementType::U8, {n, stored + (bits == 4 ? stored % 2 : 0)}};
        return e.slice(e.reread(e.input(input), rows, bits == 4), 1, 0, used);
    };
    const ValueId values = unpacked(1, blocks * block, k);
    const ValueId zeros = !view.has(3)                  ? e.real(1 << (bits - 1), values)
                          : isFloat(view.value(3).type) ? e.reshape(e.input(3), {n, blocks})
                                                        : unpacked(3, blocks, blocks);
    const ValueId weights = e.add("DequantizeLinear", {values, e.reshape(e.input(2), {n, blocks}), zeros},
                                  {{"axis", std::int64_t{1}}, {"block_size", block}});
    const ValueId product = e.add("MatMul", {e.input(0), e.swapLastAxes(weights)});
    e.setOutput(view.has(5) ? e.add("Add", {product, e.input(5)}) : product);
}

} // namespace

void widenNibbles(Expansion& e) {
    e.setOutput(
        e.add("DequantizeLinear", {widenedNibbles(e, 0), e.input(1), widenedNibbles(e, 2)}, e.view.node.attributes));
}

bool canPoolBytes(const NodeView& pool) {
    const Node* maker =
        pool.has(0) && pool.node.outputs.size() == 1 ? makerOf(pool.graph, pool.node.input(0)) : nullptr;
    return maker != nullptr && maker->op == "DequantizeLinear" && ifKnown([&] {
               const NodeView dequantise = pool.of(*maker);
               return rangeOfBytes(dequantise) && dequantise.scalar(1) > 0 && pool.value(0).type == ElementType::F32;
           });
}

void poolBytes(Expansion& e) {
    const Node dequantise = *makerOf(e.view.graph, e.input(0));
    const ValueId pooled = e.add("MaxPool", {dequantise.input(0)}, e.view.node.attributes);
    e.setOutput(e.add("DequantizeLinear", {pooled, dequantise.input(1), dequantise.input(2)}, dequantise.attributes));
}

std::map<std::string_view, ExpansionRule> quantisedRules() {
    std::map<std::string_view, ExpansionRule> rules = {
        {"ConvInteger",
         [](Expansion& e) {
             e.setOutput(e.add("Conv", {centred(e, 0, 1), centred(e, 1, 0)}, e.view.node.attributes));
         }},
        {"DynamicQuantizeLinear", expandDynamicQuantize},
        {"MatMulInteger", [](Expansion& e) { e.setOutput(e.add("MatMul", {centred(e, 0, -2), centred(e, 1, -1)})); }},
        {"QLinearConv", expandQLinearConv},
        {"QLinearMatMul", expandQLinearMatMul},
        {"com.microsoft.GatherBlockQuantized", expandGatherBlockQuantized},
        {"com.microsoft.MatMulNBits", expandMatMulNBits},
        {"com.microsoft.QGemm", expandQGemm},
        {"com.microsoft.QLinearConcat", expandQLinearConcat},
        {"com.microsoft.QLinearSoftmax", expandQLinearSoftmax}};
    addRule(rules, expandQLinear<2>, {"com.microsoft.QLinearAdd", "com.microsoft.QLinearMul"});
    addRule(rules, expandQLinear<1>,
            {"com.microsoft.QLinearAveragePool", "com.microsoft.QLinearGlobalAveragePool",
             "com.microsoft.QLinearLeakyRelu", "com.microsoft.QLinearSigmoid"});
    addRule(rules, expandAsStandard, {"com.microsoft.DequantizeLinear", "com.microsoft.QuantizeLinear"});
    return rules;
}

} // namespace tw::graph
