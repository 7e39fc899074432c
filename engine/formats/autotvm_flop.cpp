#include "engine/formats/autotvm_flop.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace tw {
namespace {

using Json = nlohmann::json;

/// Sizes are doubles so that absurd ones cannot overflow. 0 stands for unknown throughout.
std::vector<double> shapeOf(const Json& tensor, std::size_t rank) {
    auto shape = tensor.at(1).get<std::vector<double>>();
    return shape.size() == rank ? shape : std::vector<double>(rank);
}

double alongAxis(const Json& value, std::size_t axis) {
    return (value.is_array() ? value.at(axis) : value).get<double>();
}

double totalPadding(const Json& padding, std::size_t axis, double span) {
    if (padding == "SAME" || padding == "VALID") {
        return padding == "SAME" ? span - 1 : 0;
    }
    return alongAxis(padding, axis) + alongAxis(padding, padding.size() == 4 ? axis + 2 : axis);
}

double convolutionProducts(const Json& arguments) {
    const std::vector<double> data = shapeOf(arguments.at(0), 4);
    const std::vector<double> kernel = shapeOf(arguments.at(1), 4);
    const bool otherLayout = std::any_of(arguments.begin(), arguments.end(),
                                         [](const Json& argument) { return argument == "NHWC" || argument == "HWCN"; });
    // Grouped and depthwise kernels too use each of their weights once for each output pixel.
    double products = otherLayout ? 0 : data[0] * kernel[0] * kernel[1] * kernel[2] * kernel[3];
    for (std::size_t axis = 0; axis < 2; ++axis) {
        const double span = (kernel[2 + axis] - 1) * alongAxis(arguments.at(4), axis) + 1;
        const double padded = data[2 + axis] + totalPadding(arguments.at(3), axis, span);
        const double stride = alongAxis(arguments.at(2), axis);
        products *= stride > 0 && padded >= span ? std::floor((padded - span) / stride) + 1 : 0;
    }
    return products;
}

double batchMatmulProducts(const Json& arguments) {
    const std::vector<double> a = shapeOf(arguments.at(0), 3);
    const std::vector<double> b = shapeOf(arguments.at(1), 3);
    const bool transposedB = arguments.size() < 6 || (arguments[5] != 0 && arguments[5] != false);
    return std::max(a[0], b[0]) * a[1] * a[2] * b[transposedB ? 1 : 2];
}

double productsOf(std::string_view name, const Json& arguments) {
    for (const std::string_view prefix :
         {"conv2d_nchw", "conv2d_NCHWc", "depthwise_conv2d_nchw", "depthwise_conv2d_NCHWc", "group_conv2d_nchw",
          "topi_nn_conv2d", "topi_nn_depthwise_conv2d_nchw"}) {
        if (name.starts_with(prefix) && name.find("transpose") == std::string_view::npos) {
            return convolutionProducts(arguments);
        }
    }
    // TVM's own templates end in their target, as in "dense_pack.x86".
    const bool builtIn = name.find('.') != std::string_view::npos;
    if (builtIn && name.starts_with("dense_")) {
        const std::vector<double> data = shapeOf(arguments.at(0), 2);
        return data[0] * data[1] * shapeOf(arguments.at(1), 2)[0];
    }
    return builtIn && name.starts_with("batch_matmul") ? batchMatmulProducts(arguments) : 0;
}

} // namespace

std::optional<std::int64_t> autoTvmFlop(std::string_view name, const Json& arguments) {
    try {
        const double flop = 2 * productsOf(name, arguments);
        return flop >= 1 && flop < 0x1p62 ? std::optional(static_cast<std::int64_t>(flop)) : std::nullopt;
    } catch (const Json::exception&) {
        return std::nullopt;
    }
}

} // namespace tw
