#pragma once

#include "engine/compiler/graph/stored_tensor.h"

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
    /// If there is no shape: which node lost it, and how.
    std::string whyUnknown;
    /// Whether it is the same in every call of the model. Constants (constants.h) computes it.
    bool constant = false;
    std::optional<StoredTensor> stored;
    std::optional<std::vector<DeclaredDimension>> declaredShape;

    /// Makes it that constant.
    void store(StoredTensor tensor);
};

using Attribute = std::variant<std::int64_t, float, std::string, Integers, std::vector<float>, StoredTensor>;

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
    std::map<std::string, Attribute, std::less<>> attributes;
    /// It does a part of the work of another node, and is not in the file.
    bool helper = false;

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

struct Graph {
    std::filesystem::path path;
    /// The version of the standard operators.
    std::int64_t opset = 0;
    std::vector<Value> values;
    /// Every node comes after those whose outputs it reads, and has a first output.
    std::vector<Node> nodes;
    std::vector<ValueId> inputs, outputs;

    ValueId addValue(std::string name);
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
