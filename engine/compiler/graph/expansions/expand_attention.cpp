// ONNX's own Attention and RotaryEmbedding, in the spelling that exporters use where they lack them.
#include "engine/compiler/graph/expansions/expansion.h"

#include <cmath>

namespace tw::graph {
namespace {

enum AttentionInput { GivenQueries, GivenKeys, GivenValues, GivenMask, PastKeys, PastValues, KeyLengths };

/// As [sample, head, position, depth].
ValueId byHeads(Expansion& e, std::size_t input, std::string_view attribute) {
    const Shape& shape = e.view.shape(input, 3);
    if (shape.size() != 3) {
        e.view.require(shape.size() == 4, "needs inputs of 3 or 4 dimensions");
        return e.input(input);
    }
    const std::int64_t heads = e.view.within(attribute, e.view.integer(attribute, 0), 1, 1 << 20);
    return e.transpose(e.reshape(e.input(input), {shape[0], shape[1], heads, shape[2] / heads}), {0, 2, 1, 3});
}

ValueId inLayoutOfInput(Expansion& e, ValueId heads) {
    const Shape& shape = e.shape(heads);
    return e.view.shape(0).size() == 4
               ? heads
               : e.reshape(e.transpose(heads, {0, 2, 1, 3}), {shape[0], shape[2], shape[1] * shape[3]});
}

ValueId forEachQueryHead(Expansion& e, ValueId shared, const Size& heads) {
    const Shape& shape = e.shape(shared);
    if (shape[1] == heads || shape[1] == 1) {
        return shared;
    }
    const ValueId groups = e.reshape(shared, {shape[0], shape[1], 1, shape[2], shape[3]});
    return e.reshape(e.add("Expand", {groups, e.sizes({heads / shape[1], 1, 1})}),
                     {shape[0], heads, shape[2], shape[3]});
}

/// What is added to the scores, or none.
ValueId biasOf(Expansion& e, const Size& queries, const Size& keys) {
    const NodeView& view = e.view;
    const ValueId like = e.input(GivenQueries);
    ValueId bias = none;
    const auto allowOnly = [&](ValueId allowed) {
        const ValueId added = e.add("Where", {allowed, e.real(0, like), e.real(-HUGE_VAL, like)});
        bias = bias == none ? added : e.add("Add", {bias, added});
    };
    const auto positions = [&](const Size& count) { return e.add("Range", {e.size(0), e.size(count), e.size(1)}); };
    if (view.has(GivenMask)) {
        const ValueId mask = e.input(GivenMask, 1);
        if (e.type(mask) == ElementType::Bool) {
            allowOnly(mask);
        } else {
            bias = e.add("CastLike", {mask, like});
        }
        // Opset 23 stretches a short mask, and later ones fill it up.
        const Size missing = keys - e.shape(mask).back();
        if (view.graph.opset > 23 && missing != 0) {
            bias = e.add("Pad", {bias, e.sizes({0, missing}), e.real(-HUGE_VAL, like), e.sizes({-1})});
        }
    }
    ValueId offset = e.size(view.has(PastKeys) ? view.shape(PastKeys, 4)[2] : 0);
    if (view.has(KeyLengths)) {
        const ValueId lengths = e.reshape(e.input(KeyLengths), {elementsOf(view.shape(KeyLengths)), 1, 1, 1});
        allowOnly(e.add("Less", {positions(keys), lengths}));
        offset = e.add("Sub", {lengths, e.size(queries)});
    }
    const std::int64_t behind = view.integer("left_window_size", -1);
    const std::int64_t ahead = view.integer("is_causal", 0) != 0 ? 0 : view.integer("right_window_size", -1);
    for (const auto& [reach, op] : {std::pair(behind, "GreaterOrEqual"), {ahead, "LessOrEqual"}}) {
        if (reach >= 0) {
            const ValueId own = e.add("Add", {e.reshape(positions(queries), {queries, 1}), offset});
            const ValueId edge = e.add(op[0] == 'G' ? "Sub" : "Add", {own, e.size(std::min(reach, maxElements))});
            allowOnly(e.add(op, {positions(keys), edge}));
        }
    }
    return bias;
}

} // namespace

void expandAttention(Expansion& e) {
    const NodeView& view = e.view;
    const ValueId q = byHeads(e, GivenQueries, "q_num_heads");
    const auto present = [&](std::size_t input, std::size_t past) {
        const ValueId own = byHeads(e, input, "kv_num_heads");
        const ValueId all = view.has(past) ? e.concatenate({e.input(past), own}, 2) : own;
        e.setOutput(all, input);
        return forEachQueryHead(e, all, e.shape(q)[1]);
    };
    const ValueId k = present(GivenKeys, PastKeys);
    const ValueId v = present(GivenValues, PastValues);
    const auto* scale = view.node.attribute<float>("scale");
    const double factor = scale != nullptr ? *scale : 1 / std::sqrt(static_cast<double>(e.shape(q)[3].fixed()));

    // The stages that "qk_matmul_output_mode" chooses among.
    std::vector<ValueId> stages = {e.add("Mul", {e.add("MatMul", {q, e.swapLastAxes(k)}), e.real(factor, q)})};
    ValueId scores = stages.back();
    if (const float cap = view.node.attributeOr("softcap", 0.0F); cap > 0) {
        scores = e.add("Mul", {e.add("Tanh", {e.add("Div", {scores, e.real(cap, q)})}), e.real(cap, q)});
    }
    stages.push_back(scores);
    const ValueId bias = biasOf(e, e.shape(q)[2], e.shape(k)[2]);
    stages.push_back(bias == none ? scores : e.add("Add", {scores, bias}));
    stages.push_back(e.add("Softmax", {stages.back()}, {{"axis", std::int64_t{3}}}));
    ValueId output = e.add("MatMul", {stages.back(), v});
    // A query that may see no key gives zeros. Causality alone leaves each query its first key.
    if (view.has(GivenMask) || view.has(KeyLengths) || view.integer("left_window_size", -1) >= 0) {
        const ValueId blind = e.add("Equal", {e.add("ReduceMax", {bias, e.sizes({-1})}), e.real(-HUGE_VAL, q)});
        output = e.add("Where", {blind, e.real(0, q), output});
        stages.back() = e.add("Where", {blind, e.real(0, q), stages.back()});
    }
    e.setOutput(inLayoutOfInput(e, output));
    e.setOutput(stages[view.within("qk_matmul_output_mode", view.integer("qk_matmul_output_mode", 0), 0, 3)], 3);
}

void expandRotaryEmbedding(Expansion& e) {
    const ValueId x = byHeads(e, 0, "num_heads");
    const Shape& shape = e.shape(x);
    const std::int64_t given = e.view.integer("rotary_embedding_dim", 0);
    const std::int64_t turned =
        e.view.within("rotary_embedding_dim", given == 0 ? shape[3].fixed() : given, 2, shape[3].fixed());
    const std::int64_t pairs = turned / 2;
    const auto table = [&](std::size_t input) {
        const ValueId rows = e.view.has(3) ? e.add("Gather", {e.input(input), e.input(3)}) : e.input(input);
        e.view.require(e.shape(rows).size() == 3 && e.shape(rows)[2] == pairs,
                       "has a table that does not fit its input");
        return e.add("Unsqueeze", {rows, e.sizes({1})});
    };
    const ValueId cosine = table(1);
    const ValueId sine = table(2);
    const bool interleaved = e.view.integer("interleaved", 0) != 0;
    const ValueId a = interleaved ? e.slice(x, 3, 0, turned, 2) : e.slice(x, 3, 0, pairs);
    const ValueId b = interleaved ? e.slice(x, 3, 1, turned, 2) : e.slice(x, 3, pairs, turned);
    std::vector<ValueId> parts = {e.add("Sub", {e.add("Mul", {a, cosine}), e.add("Mul", {b, sine})}),
                                  e.add("Add", {e.add("Mul", {a, sine}), e.add("Mul", {b, cosine})})};
    if (interleaved) {
        const ValueId last = e.sizes({4});
        const ValueId both =
            e.concatenate({e.add("Unsqueeze", {parts[0], last}), e.add("Unsqueeze", {parts[1], last})}, 4);
        parts = {e.reshape(both, {shape[0], shape[1], shape[2], turned})};
    }
    if (shape[3] != turned) {
        parts.push_back(e.slice(x, 3, turned, shape[3]));
    }
    e.setOutput(inLayoutOfInput(e, e.concatenate(parts, 3)));
}

} // namespace tw::graph
