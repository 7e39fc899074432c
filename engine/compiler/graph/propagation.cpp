#include "engine/compiler/graph/passes.h"

#include "engine/base/text.h"
#include "engine/compiler/graph/rules.h"

#include <algorithm>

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
    if (isOneOf(node, {"ConvInteger", "MatMulInteger"})) {
        return ElementType::I32;
    }
    if (isOneOf(node, {"If", "Loop", "Scan"})) {
        return ElementType::Unknown;
    }
    if (isOneOf(node, {"CastLike", "DequantizeLinear", "Where"})) {
        return named("output_dtype", like(1));
    }
    if (isOneOf(node, {"QLinearConv", "QLinearMatMul"})) {
        return like(7);
    }
    if (isOneOf(node, {"OneHot", "QuantizeLinear"})) {
        return view.has(2) ? like(2) : named("output_dtype", ElementType::U8);
    }
    if (node.op == "DynamicQuantizeLinear") {
        return output == 1 ? ElementType::F32 : ElementType::U8;
    }
    if (node.op == "ConstantOfShape") {
        const auto* fill = node.attribute<StoredTensor>("value");
        return fill != nullptr ? fill->type : ElementType::F32;
    }
    return named(node.op == "Cast" ? "to" : "dtype", view.has(0) ? like(0) : ElementType::F32);
}

class Propagator {
public:
    Propagator(Graph& graph, bool (*isCompiled)(const Node&))
        : graph_(graph), isCompiled_(isCompiled), constants_(graph, Constants::budgetForShapes) {}

    void run() {
        for (const ValueId input : graph_.inputs) {
            compareWithDeclared(graph_.values[input]);
        }
        for (const Node& node : graph_.nodes) {
            if (!graph_.values[node.outputs.front()].stored) {
                visit(node);
            }
        }
    }

private:
    void visit(const Node& node) {
        const NodeView view(graph_, node, constants_);
        const OperatorRule* rule = ruleFor(node);
        Shapes shapes;
        std::string whyUnknown = describe(node) + " is not a known operator";
        if (rule != nullptr) {
            try {
                shapes = rule->shapes(view);
                whyUnknown = describe(node) + " has an output whose shape is not worked out";
            } catch (const NotKnown& problem) {
                whyUnknown = problem.what();
            }
        }
        for (std::size_t index = 0; index < node.outputs.size(); ++index) {
            if (node.outputs[index] == none) {
                continue;
            }
            Value& value = graph_.values[node.outputs[index]];
            if (const ElementType type = typeOfOutput(view, index); rule != nullptr && type != ElementType::Unknown) {
                value.type = type;
            }
            if (index >= shapes.size()) {
                value.shape = declaredShapeOf(value);
                value.whyUnknown = value.shape ? "" : whyUnknown;
            } else if (isSane(shapes[index])) {
                value.shape = shapes[index];
                value.constant = givesConstants(node);
                compareWithDeclared(value);
            } else {
                view.conflict(concat("would give the impossible shape ", textOf(shapes[index])));
            }
        }
    }

    bool givesConstants(const Node& node) const {
        const std::vector<ValueId> reads = valuesReadBy(node);
        return !node.op.starts_with("Random") && node.op != "Bernoulli" &&
               (ruleFor(node)->fold != nullptr || !isCompiled_(node)) &&
               std::all_of(reads.begin(), reads.end(), [&](ValueId id) { return graph_.values[id].constant; });
    }

    /// Learns the sizes behind the file's names. A declared size that is wrong shows that the file was edited, or
    /// exported for other inputs, so that none of its declarations can be believed.
    void compareWithDeclared(const Value& value) {
        if (!value.shape || !value.declaredShape || value.declaredShape->size() != value.shape->size()) {
            return;
        }
        for (std::size_t axis = 0; axis < value.shape->size(); ++axis) {
            const DeclaredDimension& declared = (*value.declaredShape)[axis];
            const std::int64_t size = (*value.shape)[axis];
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
            const auto size = declared.size || named == namedSizes_.end() ? declared.size : named->second;
            if (!size) {
                return std::nullopt;
            }
            shape.push_back(*size);
        }
        return isSane(shape) ? std::optional(shape) : std::nullopt;
    }

    Graph& graph_;
    bool (*isCompiled_)(const Node&);
    Constants constants_;
    /// No size for a name that has stood for two.
    std::map<std::string, std::optional<std::int64_t>> namedSizes_;
    bool declarationsHold_ = true;
};

} // namespace

void propagate(Model& model, bool (*isCompiled)(const Node&)) {
    Propagator(model.graph, isCompiled).run();
}

const OperatorRule* ruleFor(const Node& node) {
    static const OperatorRules rules = [] {
        OperatorRules all = arithmeticRules();
        all.merge(movementRules());
        all.merge(spatialRules());
        return all;
    }();
    const auto found = rules.find(node.op);
    return found == rules.end() ? nullptr : &found->second;
}

} // namespace tw::graph
