#include "engine/compiler/graph/passes.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <algorithm>
#include <set>

namespace tw::graph {
namespace {

using Sizes = std::map<std::string, SizeRange>;

constexpr std::int64_t maxInputElements = std::int64_t{1} << 30;

[[noreturn]] void refuse(const Message& message) {
    throw InputError("bad_dimension", message);
}

bool mentions(std::string name, std::initializer_list<std::string_view> words) {
    for (char& letter : name) {
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return std::any_of(words.begin(), words.end(), [&](auto word) { return name.find(word) != std::string::npos; });
}

/// The axis that is named as the batch, or else the first, unless its name says that it is something else.
bool looksLikeBatch(const std::vector<DeclaredDimension>& shape, std::size_t axis) {
    const auto namedBatch = [](const DeclaredDimension& dimension) { return mentions(dimension.name, {"batch"}); };
    if (std::any_of(shape.begin(), shape.end(), namedBatch)) {
        return namedBatch(shape[axis]);
    }
    return axis == 0 && !shape[axis].size &&
           !mentions(shape[axis].name, {"seq", "len", "time", "frame", "token", "height", "width"});
}

/// Each open dimension's name once, in the inputs' order, with whether it is a batch size.
std::vector<InputDimension> openDimensions(const std::vector<ModelInput>& inputs) {
    std::vector<InputDimension> open;
    std::set<std::string> seen;
    for (const ModelInput& input : inputs) {
        for (const InputDimension& dimension : input.dimensions) {
            if (dimension.size == 0 && seen.insert(dimension.name).second) {
                open.push_back(dimension);
            }
        }
    }
    return open;
}

void requireKnownNames(const std::vector<ModelInput>& inputs, const ModelOptions& options) {
    const std::vector<std::string> dimensionNames = transformed(openDimensions(inputs), &InputDimension::name);
    for (const auto& [name, size] : options.dims) {
        if (std::find(dimensionNames.begin(), dimensionNames.end(), name) == dimensionNames.end()) {
            refuse({"The model has no open dimension '", name, "'; ",
                    dimensionNames.empty() ? Message("its sizes are all fixed, so leave out ", theOption("dim"),
                                                     " or use ", theOption("shape"))
                                           : Message(theOption("dim"), " can set ", join(dimensionNames, ", ")),
                    "."});
        }
    }
    const std::vector<std::string> inputNames = transformed(inputs, &ModelInput::name);
    for (const auto& [name, shape] : options.shapes) {
        if (std::find(inputNames.begin(), inputNames.end(), name) == inputNames.end()) {
            refuse({"The model has no input '", name, "'; ", theOption("shape"), " can set ", join(inputNames, ", "),
                    "."});
        }
    }
}

/// The sizes that the options give, by name. A whole shape also sets its dimensions in the other inputs.
Sizes givenSizes(const std::vector<ModelInput>& inputs, const ModelOptions& options) {
    Sizes sizes = options.dims;
    for (const ModelInput& input : inputs) {
        const auto given = options.shapes.find(input.name);
        if (given == options.shapes.end() || !input.hasRank) {
            continue;
        }
        const Integers& shape = given->second;
        if (shape.size() != input.dimensions.size()) {
            refuse({"Input '", input.name, "' is ", shapeTextOf(input), ", but ", theOption("shape"), " gives ",
                    textOf(shape), "; give ", input.dimensions.size(), " sizes."});
        }
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            const std::string& name = input.dimensions[axis].name;
            if (!name.empty() && sizes.emplace(name, shape[axis]).first->second != shape[axis]) {
                refuse({"Dimension '", name, "' is given as both ", sizes.at(name).text(), " and ", shape[axis],
                        "; make ", theOption("dim"), " and ", theOption("shape"), " agree."});
            }
        }
    }
    return sizes;
}

void requireComplete(const std::vector<ModelInput>& inputs, const ModelOptions& options) {
    const std::vector<std::string> missing = missingDimensions(inputs, options);
    for (const ModelInput& input : inputs) {
        if (!input.hasRank && !options.shapes.contains(input.name)) {
            throw InputError("missing_dimension", {"The model does not give the shape of input '", input.name, "'; ",
                                                   Remedy{Remedy::GiveShape, {input.name}}, "."});
        }
        if (!missing.empty() && std::ranges::count(input.dimensions, missing.front(), &InputDimension::name) > 0) {
            throw InputError("missing_dimension",
                             {"Input '", input.name, "' is ", shapeTextOf(input), " and the model gives no size for ",
                              join(missing, ", "), "; ", Remedy{Remedy::GiveSizes, missing}, "."});
        }
    }
}

} // namespace

std::vector<ModelInput> inputsOf(const Graph& graph) {
    std::vector<ModelInput> inputs;
    std::set<std::string> notBatch;
    for (const ValueId id : graph.inputs) {
        const Value& value = graph.values[id];
        // What is no tensor, such as a sequence, has no shape to ask for.
        const bool hasRank = value.declaredShape || value.type == ElementType::Unknown;
        ModelInput& input = inputs.emplace_back(ModelInput{value.name, longNameOf(value.type), hasRank});
        const auto shape = value.declaredShape.value_or(std::vector<DeclaredDimension>());
        for (std::size_t axis = 0; axis < shape.size(); ++axis) {
            InputDimension& dimension = input.dimensions.emplace_back(InputDimension{shape[axis].size.value_or(0)});
            if (dimension.size == 0) {
                dimension.name = shape[axis].name.empty() ? concat(value.name, ":", axis) : shape[axis].name;
                if (!looksLikeBatch(shape, axis)) {
                    notBatch.insert(dimension.name);
                }
            }
        }
    }
    for (ModelInput& input : inputs) {
        for (InputDimension& dimension : input.dimensions) {
            dimension.batch = dimension.size == 0 && !notBatch.contains(dimension.name);
        }
    }
    return inputs;
}

void bindInputs(Model& model) {
    Graph& graph = model.graph;
    const ModelOptions& options = model.options;
    const std::vector<ModelInput> inputs = inputsOf(graph);
    requireKnownNames(inputs, options);
    Sizes sizes = givenSizes(inputs, options);
    requireComplete(inputs, options);

    for (const InputDimension& dimension : openDimensions(inputs)) {
        if (sizes.emplace(dimension.name, 1).second) {
            const Message notice("The batch size '", dimension.name, "' is open and was taken to be 1; ",
                                 Remedy{Remedy::GiveOtherBatch, {dimension.name}}, ".");
            model.notices.push_back(notice.text());
        }
    }
    std::map<std::string, Size> named;
    for (const auto& [name, range] : sizes) {
        named[name] = Size::open(name, static_cast<int>(graph.openSizes.size()), range.low, range.high);
        if (range.open) {
            graph.openSizes.push_back({name, range.low, range.high});
        }
    }
    for (std::size_t index = 0; index < inputs.size(); ++index) {
        const ModelInput& input = inputs[index];
        Shape shape = transformed(input.dimensions, [&](const InputDimension& dimension) {
            return dimension.size != 0 ? dimension.size : named.at(dimension.name);
        });
        if (const auto given = options.shapes.find(input.name); given != options.shapes.end()) {
            if (input.hasRank && shapeOf(given->second) != shape) {
                model.notices.push_back(concat("Input '", input.name, "' was exported as ", shapeTextOf(input),
                                               " and is taken to be ", textOf(given->second), "."));
            }
            shape = shapeOf(given->second);
        }
        if (const Integers largest = largestSizes(shape); !isSane(largest) || elementsOf(largest) > maxInputElements) {
            refuse({"Input '", input.name, "' would be ", textOf(largest), "; use ", theOption("dim"), " or ",
                    theOption("shape"), " to give it at most 2^30 elements."});
        }
        Value& value = graph.values[graph.inputs[index]];
        if (value.type == ElementType::Unknown) {
            value.whyUnknown = concat("input '", input.name, "' is not a tensor");
        } else {
            value.shape = shape;
        }
    }
}

} // namespace tw::graph

namespace tw {

std::vector<std::string> missingDimensions(const std::vector<ModelInput>& inputs, const ModelOptions& options) {
    const graph::Sizes sizes = graph::givenSizes(inputs, options);
    std::vector<std::string> missing;
    for (const InputDimension& dimension : graph::openDimensions(inputs)) {
        if (!dimension.batch && !sizes.contains(dimension.name)) {
            missing.push_back(dimension.name);
        }
    }
    return missing;
}

std::string shapeTextOf(const ModelInput& input) {
    if (input.dimensions.empty()) {
        return input.hasRank ? "scalar" : "unknown";
    }
    const bool hasWords = std::ranges::any_of(input.dimensions, [](const auto& each) { return each.name.size() > 1; });
    return join(input.dimensions, hasWords ? " x " : "x",
                [](const InputDimension& each) { return each.size != 0 ? concat(each.size) : each.name; });
}

} // namespace tw
