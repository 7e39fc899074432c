#pragma once

#include "engine/base/message.h"
#include "engine/compiler/graph/layer.h"
#include "engine/compiler/program/formula.h"

#include <string>
#include <variant>
#include <vector>

// A whole model as a list of steps over buffers. It holds no decision that depends on a target or a config.
namespace tw::network {

struct Buffer {
    /// The status is one int32, which is not 0 once a check of the data has failed.
    enum class Place { Scratch, Input, Output, Weights, Status };

    Place place = Place::Scratch;
    ElementType type = ElementType::F32;
    Size elements = 0;
    /// Among the model's inputs or outputs.
    std::size_t position = 0;
    /// One in the weights file holds a constant of the graph, which is not read yet, or else these bytes.
    ValueId source = none;
    std::string bytes;

    /// The room that it needs in the largest call.
    std::int64_t floats() const { return (elements.most() * static_cast<std::int64_t>(bytesOf(type)) + 3) / 4; }
};

/// A mean is summed and divided in float64, so that of equal values is that value. A maximum or a minimum passes a NaN
/// on.
enum class Reduction { Sum, Mean, Product, Maximum, Minimum };

Operation operationOf(Reduction reduction);
Formula identityOf(Reduction reduction, ElementType type);

/// target[i...] = result, where total() is the reduction of `term` over further axes j...
///
/// The views in `result` have the target's shape. Those in `term` have the reduced extents after that.
struct LoopNest {
    View target;
    Formula result = total();
    Shape reducedExtents;
    Reduction reduction = Reduction::Sum;
    Formula term = 0;
    /// One element at a time, in row-major order, since each may read or overwrite an earlier one.
    bool inOrder = false;

    /// The target, then those that `term` reads, then those that `result` does.
    std::vector<const View*> views() const;
};

/// One call of a task's kernel. Its views are in the kernel's layout.
struct KernelCall {
    /// A position in Model::layers.
    std::size_t layer = 0;
    /// As kernelsOf gives them, and the rows that choose among them.
    std::vector<Operator> ops;
    Size rows = 1;
    std::vector<View> inputs;
    View output;
    /// Weights that are known only when the model runs, and are packed in each call. Otherwise empty.
    std::vector<View> lateConstants;
    /// For a kernel that takes its sizes in each call.
    Shape sizes;
};

using Work = std::variant<KernelCall, LoopNest>;

/// The slot of the open size that counts a step's turns.
inline constexpr int turnSlot = -1;

struct Step {
    /// Of its node in the model.
    std::string name;
    /// The operators whose work it does, such as "Conv+Relu".
    std::string op;
    /// Done in this order, in each turn. At most one calls a kernel.
    std::vector<Work> works;
    Size turns = 1;
    /// Where a layer is built in several precisions: its position in Model::layers, and the one that this step is for.
    std::optional<std::pair<std::size_t, Precision>> variant;

    const KernelCall* call() const;
    std::vector<const LoopNest*> nests() const;
};

struct ModelTensor {
    std::string name;
    ElementType type = ElementType::F32;
    Shape shape;
};

struct Program {
    /// In the file's order, and row-major.
    std::vector<ModelTensor> inputs, outputs;
    std::vector<Buffer> buffers;
    std::vector<Step> steps;
    /// As in the graph.
    std::vector<OpenSize> openSizes;
    Shape conditions;
};

/// Of the constants, it reads only single numbers and a few small tables. Throws InputError: "unsupported_model", with
/// the text of refusalOf, or one that names a tensor whose values are missing.
Program lower(const Model& model);

/// What keeps `lower` from succeeding: the root causes, by operator. Throws its other errors.
std::vector<Blocker> blockersOf(const Model& model);
Message refusalOf(const Model& model, const std::vector<Blocker>& blockers);

} // namespace tw::network
