#pragma once

#include "engine/compiler/graph/stored_tensor.h"

#include <deque>
#include <map>

// A model as plain values. readOnnx makes it, and the passes of passes.h work on it.
namespace tw::graph {

/// Positions in Graph::values and Graph::nodes.
using ValueId = int;
using NodeId = int;
constexpr int none = -1;

/// A dimension as the file declares it: a size, or else perhaps a name.
struct DeclaredDimension {
    std::optional<std::int64_t> size;
    std::string name;
};

struct Value {
    std::string name;
    NodeId producer = none;
    ElementType type = ElementType::Unknown;
    std::optional<Shape> shape;
    /// If no rule gave it a shape: which node lost it, and how. It may still have the one that the file declares.
    std::string whyUnknown;
    /// Whether it is the same in every call of the model. Constants (constants.h) computes it.
    bool constant = false;
    /// The elements of a small tensor that follows from the open sizes alone, as a shape does.
    std::optional<Shape> sizes;
    std::optional<StoredTensor> stored;
    std::optional<std::vector<DeclaredDimension>> declaredShape;

    /// Whether it needs no step of its producer.
    bool isKnown() const { return constant || sizes; }

    /// Makes it that constant.
    void store(StoredTensor tensor);
};

using Attribute = std::variant<std::int64_t, float, std::string, Integers, std::vector<float>, std::vector<std::string>,
                               StoredTensor>;
using Attributes = std::map<std::string, Attribute, std::less<>>;

struct Node {
    /// The file's name for it, or else its first output's.
    std::string name;
    /// Such as "Conv". An operator from outside the standard has its domain in front: "com.microsoft.Gelu".
    std::string op;
    /// The operator as the file spells it, for messages.
    std::string fileOp;
    /// An optional one that is left out is `none`.
    std::vector<ValueId> inputs, outputs;
    /// The values that its subgraphs read.
    std::vector<ValueId> captures;
    Attributes attributes;
    /// The position of the file's node whose work it does, alone or with others.
    NodeId origin = none;

    ValueId input(std::size_t index) const { return index < inputs.size() ? inputs[index] : none; }

    /// The inputs that are present, and the captures.
    std::vector<ValueId> reads() const;

    /// Null if there is no such attribute of that type.
    template <typename Type>
    const Type* attribute(std::string_view key) const {
        const auto found = attributes.find(key);
        return found == attributes.end() ? nullptr : std::get_if<Type>(&found->second);
    }

    template <typename Type>
    Type attributeOr(std::string_view key, const Type& fallback) const {
        const Type* found = attribute<Type>(key);
        return found != nullptr ? *found : fallback;
    }
};

/// A size that each call gives.
struct OpenSize {
    std::string name;
    std::int64_t least = 0, most = 0;
};

struct Graph {
    std::filesystem::path path;
    /// The version of the standard operators.
    std::int64_t opset = 0;
    /// A new one moves no other.
    std::deque<Value> values;
    /// Every node comes after those whose outputs it reads, and has a first output.
    std::vector<Node> nodes;
    std::vector<ValueId> inputs, outputs;
    /// In the order of their names, which is that of their slots.
    std::vector<OpenSize> openSizes;
    /// What must not be negative for the shapes to fit, where the ranges do not settle it. Each call checks them. A
    /// rule adds to them as it reads a node.
    mutable Shape conditions;

    ValueId addValue(std::string name);
    bool isFolded(const Node& node) const { return values[node.outputs.front()].isKnown(); }
};

/// Such as "node 'conv1' (Conv)".
std::string describe(const Node& node);

/// Makes `nodes` the graph's nodes, in the given order, and points each value at its producer.
void setNodes(Graph& graph, std::vector<Node> nodes);

/// Puts each node after those whose outputs it reads. The standard asks for that, but edited models break it and
/// runtimes accept them. If a cycle prevents it, the graph is spoilt, and a node that depends on the cycle is
/// described.
std::optional<std::string> sortNodes(Graph& graph);

} // namespace tw::graph
