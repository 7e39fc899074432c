#pragma once

#include "engine/compiler/graph/layer.h"
#include "engine/compiler/program/formula.h"

#include <string>
#include <variant>
#include <vector>

// A whole model as a list of steps over buffers. It holds no decision that depends on a target or a config.
namespace tw::network {

struct Buffer {
    enum class Place { Scratch, Input, Output, Weights };

    Place place = Place::Scratch;
    std::int64_t floats = 0;
    /// Among the model's inputs or outputs.
    std::size_t position = 0;
    /// Of one in the weights file.
    std::vector<float> values;
};

/// A mean is summed and divided in float64, so that of equal values is that value. A maximum or a minimum passes a NaN
/// on.
enum class Reduction { Sum, Mean, Product, Maximum, Minimum };

/// target[i...] = result, where total() is the reduction of `term` over further axes j...
///
/// The views in `result` have the target's shape. Those in `term` have the reduced extents after that.
struct LoopNest {
    View target;
    Formula result = total();
    Shape reducedExtents;
    Reduction reduction = Reduction::Sum;
    Formula term = 0;

    /// The target, then those that `term` reads, then those that `result` does.
    std::vector<const View*> views() const {
        std::vector<const View*> all;
        for (const auto& reads : {std::vector{&target}, term.reads(), result.reads()}) {
            all.insert(all.end(), reads.begin(), reads.end());
        }
        return all;
    }
};

/// One call of a task's kernel. Its views are dense, in the kernel's layout.
struct KernelCall {
    /// A position in Model::layers.
    std::size_t layer = 0;
    Operator op;
    std::vector<View> inputs;
    View output;
    /// Weights that are known only when the model runs, and are packed in each call. Otherwise empty.
    std::vector<View> lateConstants;
};

struct Step {
    /// Of its node in the model.
    std::string name;
    /// The operators whose work it does, such as "Conv+Relu".
    std::string op;
    std::variant<KernelCall, LoopNest> work;
};

struct Program {
    /// In the file's order, and row-major.
    std::vector<TensorInfo> inputs, outputs;
    std::vector<Buffer> buffers;
    std::vector<Step> steps;
};

/// Reads every constant but the layers' weights. Throws InputError: "unsupported_model", with a line for each node that
/// cannot be compiled, or one that names a tensor whose values are missing.
Program lower(const Model& model);

/// Whether there is a rule or a kernel for the node's operator.
bool isCompiled(const Node& node);

} // namespace tw::network
