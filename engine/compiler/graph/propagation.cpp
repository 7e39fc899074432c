#include "engine/compiler/graph/passes.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/compiler/graph/expansions/expansion.h"
#include "engine/compiler/graph/rules.h"
#include "engine/compiler/program/folding.h"

#include <algorithm>
#include <utility>

namespace tw::graph {
namespace {

bool isOneOf(const Node& node, std::initializer_list<std::string_view> ops) {
    return std::find(ops.begin(), ops.end(), node.op) != ops.end();
}

ElementType typeOfOutput(const NodeView& view, std::size_t output) {
    const Node& node = view.node;
    const auto like = [&](std::size_t input) {
        return view.has(input) ? view.value(input).type : ElementType::Unknown;
    };
    const auto named = [&](std::string_view attribute, ElementType fallback) {
        const std::int64_t number = view.integer(attribute, 0);
        return number > 0 && number < 256 ? typeNumbered(number) : fallback;
    };
    if (isOneOf(node, {"And", "Equal", "Greater", "GreaterOrEqual", "IsInf", "IsNaN", "Less", "LessOrEqual", "Not",
                       "Or", "Xor"}) ||
        (node.op == "Dropout" && output == 1 && view.graph.opset >= 10)) {
        return ElementType::Bool;
    }
    if (isOneOf(node, {"ArgMax", "ArgMin", "NonMaxSuppression", "NonZero", "Shape", "Size"}) ||
        (isOneOf(node, {"MaxPool", "TopK", "Unique"}) && output > 0)) {
        return ElementType::I64;
    }
    if (isOneOf(node, {"If", "Loop", "Scan"})) {
        return ElementType::Unknown;
    }
    if (isOneOf(node, {"CastLike", "DequantizeLinear", "Where"})) {
        return named("output_dtype", like(1));
    }
    if (isOneOf(node, {"OneHot", "QuantizeLinear"})) {
        return view.has(2) ? like(2) : named("output_dtype", ElementType::U8);
    }
    if (node.op == "ConstantOfShape") {
        const auto* fill = node.attribute<StoredTensor>("value");
        return fill != nullptr ? fill->type : ElementType::F32;
    }
    return named(node.op == "Cast" ? "to" : "dtype", view.has(0) ? like(0) : ElementType::F32);
}

class Propagator {
public:
    explicit Propagator(Graph& graph) : graph_(graph), constants_(graph, Constants::budgetForShapes) {}

    void run() {
        for (const ValueId input : graph_.inputs) {
            compareWithDeclared(graph_.values[input]);
        }
        const auto declared = transformed(graph_.outputs, [&](ValueId id) { return graph_.values[id].type; });
        std::vector<Node> nodes = std::exchange(graph_.nodes, {});
        for (NodeId id = 0; id < std::ssize(nodes); ++id) {
            nodes[id].origin = id;
            addOfFile(std::move(nodes[id]));
        }
        for (std::size_t index = 0; index < declared.size(); ++index) {
            ValueId& output = graph_.outputs[index];
            const Value& value = graph_.values[output];
            if (isNarrowFloat(declared[index]) && value.type == ElementType::F32 && value.producer != none) {
                output = castOf(output, declared[index], Node(graph_.nodes[value.producer]));
            }
        }
    }

private:
    /// The new node counts as a part of that one.
    ValueId castOf(ValueId id, ElementType type, const Node& partOf) {
        const auto [cast, isNew] = casts_.emplace(id, none);
        if (isNew) {
            cast->second = graph_.addValue(graph_.values[id].name);
            add({partOf.name,
                 "Cast",
                 partOf.fileOp,
                 {id},
                 {cast->second},
                 {},
                 {{"to", numberOf(type)}},
                 partOf.origin});
        }
        return cast->second;
    }

    /// All arithmetic is in float32. What only picks or rearranges stays narrow, so that tables and weights do.
    void widenInputs(Node& node) {
        if (!isKnownOperator(node) ||
            isOneOf(node, {"Cast", "CastLike", "Flatten", "Gather", "Identity", "If", "Loop", "Reshape", "Scan",
                           "Shape", "Size", "Squeeze", "Transpose", "Unsqueeze"})) {
            return;
        }
        for (ValueId& input : node.inputs) {
            if (input != none && isNarrowFloat(graph_.values[input].type)) {
                input = castOf(input, ElementType::F32, node);
            }
        }
    }

    ElementType typeInFile(ValueId id) const {
        const auto widened = widened_.find(id);
        return id == none ? ElementType::Unknown : widened != widened_.end() ? widened->second : graph_.values[id].type;
    }

    /// A CastLike means the type that its second input has in the file, and not the one that holds it here.
    void addOfFile(Node node) {
        const ElementType like =
            typeInFile(node.input(isOneOf(node, {"CastLike", "DequantizeLinear", "Where"}) ? 1 : 0));
        const bool keepsType = isNarrowFloat(like) && node.op != "Cast" && !node.attributes.contains("dtype") &&
                               !node.attributes.contains("output_dtype");
        if (node.op == "CastLike" && keepsType) {
            node.op = "Cast";
            node.inputs.resize(1);
            node.attributes["to"] = numberOf(like);
        }
        const std::vector<ValueId> outputs = keepsType ? node.outputs : std::vector<ValueId>();
        add(std::move(node));
        for (const ValueId output : outputs) {
            if (output != none && graph_.values[output].type == ElementType::F32) {
                widened_[output] = like;
            }
        }
    }

    void add(Node node) {
        widenInputs(node);
        const NodeView view(graph_, node, constants_);
        Shapes shapes;
        std::string whyUnknown = describe(node) + " is not a known operator";
        try {
            if (const ExpansionRule expand = expansionFor(view)) {
                Expansion expansion(graph_, view, [this](Node part) { add(std::move(part)); });
                expand(expansion);
                expansion.finish();
                return;
            }
            if (const ShapeRule rule = ruleFor(node)) {
                shapes = rule(view);
                whyUnknown = describe(node) + " has an output whose shape is not worked out";
            }
        } catch (const NotFixed& problem) {
            whyUnknown = concat(describe(node), " ", problem.what());
        } catch (const NotKnown& problem) {
            whyUnknown = problem.what();
        }
        for (std::size_t index = 0; index < node.outputs.size(); ++index) {
            if (node.outputs[index] != none) {
                setOutput(view, index, index < shapes.size() ? &shapes[index] : nullptr, whyUnknown);
            }
        }
        graph_.nodes.push_back(std::move(node));
        if (!shapes.empty()) {
            markKnown(static_cast<NodeId>(graph_.nodes.size()) - 1);
        }
    }

    void setOutput(const NodeView& view, std::size_t index, const Shape* shape, const std::string& whyUnknown) {
        Value& value = graph_.values[view.node.outputs[index]];
        value.producer = static_cast<NodeId>(graph_.nodes.size());
        if (value.stored) {
            return;
        }
        if (const ElementType type = typeOfOutput(view, index);
            isKnownOperator(view.node) && type != ElementType::Unknown) {
            value.type = type;
        }
        if (shape == nullptr) {
            value.shape = declaredShapeOf(value);
            value.whyUnknown = whyUnknown;
            return;
        }
        const auto isPossible = [&](const Size& size) { return view.isAtLeast(size, 0); };
        if (!isSane(largestSizes(*shape)) || !std::ranges::all_of(*shape, isPossible)) {
            view.conflict(concat("would give the impossible shape ", textOf(*shape)));
        }
        value.shape = *shape;
        compareWithDeclared(value);
    }

    /// Constants are computed only when they are needed. What follows from the open sizes is computed now, since it
    /// may turn out to be a constant.
    void markKnown(NodeId id) {
        constexpr std::int64_t mostSizes = 64;
        constexpr std::int64_t mostRead = 4096;
        const Node& node = graph_.nodes[id];
        bool constant = (node.op != "Shape" && node.op != "Size") || isFixed(*graph_.values[node.input(0)].shape);
        bool small = true;
        const auto admits = [&](ValueId operand, std::int64_t most) {
            const std::optional<Shape>& shape = graph_.values[operand].shape;
            small = small && shape && elementsOf(*shape).most() <= most;
            return shape && isFixed(*shape);
        };
        for (const ValueId read : valuesReadBy(node)) {
            if (!graph_.values[read].isKnown() || !admits(read, mostRead)) {
                return;
            }
            constant = constant && graph_.values[read].constant;
        }
        const auto fits = [&](ValueId output) { return output == none || admits(output, mostSizes); };
        if (!std::ranges::all_of(node.outputs, fits) || !network::canFold(graph_, id, constants_)) {
            return;
        }
        for (const ValueId output : node.outputs) {
            if (output != none) {
                graph_.values[output].constant = constant;
            }
        }
        if (!constant && small) {
            computeSizes(id);
        }
    }

    void computeSizes(NodeId id) {
        try {
            const std::map<ValueId, network::Contents> outputs = network::fold(graph_, id, constants_);
            std::map<ValueId, std::optional<Shape>> sizes;
            for (const auto& [output, contents] : outputs) {
                sizes[output] = contents.open.empty() ? std::nullopt : std::optional(contents.sizes());
            }
            for (const auto& [output, contents] : outputs) {
                Value& value = graph_.values[output];
                value.sizes = sizes[output];
                if (!value.sizes) {
                    value.store({TensorType(contents.tensor), value.name, contents.tensor.bytes});
                }
            }
        } catch (const NotKnown&) {
            return; // The node then runs with the model.
        } catch (const InputError&) {
            return; // Likewise, and the export names the constant that is missing.
        }
    }

    /// Learns the sizes behind the file's names. A declared size that is wrong shows that the file was edited, or
    /// exported for other inputs, so that none of its declarations can be believed.
    void compareWithDeclared(const Value& value) {
        if (!value.shape || !value.declaredShape || value.declaredShape->size() != value.shape->size()) {
            return;
        }
        for (std::size_t axis = 0; axis < value.shape->size(); ++axis) {
            const DeclaredDimension& declared = (*value.declaredShape)[axis];
            const Size& size = (*value.shape)[axis];
            if (declared.size) {
                declarationsHold_ = declarationsHold_ && *declared.size == size;
            } else if (!declared.name.empty() && namedSizes_.emplace(declared.name, size).first->second != size) {
                namedSizes_[declared.name] = std::nullopt;
            }
        }
    }

    std::optional<Shape> declaredShapeOf(const Value& value) {
        if (!value.declaredShape || !declarationsHold_) {
            return std::nullopt;
        }
        Shape shape;
        for (const DeclaredDimension& declared : *value.declaredShape) {
            const auto named = namedSizes_.find(declared.name);
            const auto size =
                declared.size || named == namedSizes_.end() ? std::optional<Size>(declared.size) : named->second;
            if (!size) {
                return std::nullopt;
            }
            shape.push_back(*size);
        }
        return isSane(largestSizes(shape)) ? std::optional(shape) : std::nullopt;
    }

    Graph& graph_;
    Constants constants_;
    /// No size for a name that has stood for two.
    std::map<std::string, std::optional<Size>> namedSizes_;
    bool declarationsHold_ = true;
    std::map<ValueId, ValueId> casts_;
    std::map<ValueId, ElementType> widened_;
};

} // namespace

void propagate(Model& model) {
    Propagator(model.graph).run();
}

ShapeRule ruleFor(const Node& node) {
    static const ShapeRules rules = [] {
        ShapeRules all = arithmeticRules();
        all.merge(movementRules());
        all.merge(spatialRules());
        return all;
    }();
    const auto found = rules.find(node.op);
    return found == rules.end() ? nullptr : found->second;
}

bool isKnownOperator(const Node& node) {
    return ruleFor(node) != nullptr || expansionRules().contains(node.op);
}

} // namespace tw::graph
