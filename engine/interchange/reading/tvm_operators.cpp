#include "engine/interchange/reading/tvm_operators.h"

#include "engine/base/error.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <exception>
#include <utility>

namespace tw {
namespace {

using TvmValue = nlohmann::json;
using Shape = std::vector<std::int64_t>;

/// The arguments are not as the operator takes them.
struct Misfit : std::exception {};

void require(bool fits) {
    if (!fits) {
        throw Misfit();
    }
}

/// Small enough that the product of two cannot overflow.
std::int64_t sizeOf(const TvmValue& number, std::int64_t least = 1) {
    constexpr double largest = 0x1p30;
    require(number.is_number_integer() && number.get<double>() >= static_cast<double>(least) &&
            number.get<double>() <= largest);
    return number.get<std::int64_t>();
}

/// From ["TENSOR", shape, type], MetaSchedule's ["TENSOR", type, shape], or 0.1's sizes followed by the type.
Shape shapeOf(const TvmValue& tensor) {
    const bool tagged = tensor.at(0) == "TENSOR";
    const TvmValue& sizes = tagged ? tensor.at(tensor.at(1).is_array() ? 1 : 2) : tensor;
    require(tagged || tensor.back().is_string());
    Shape shape;
    for (std::size_t index = 0; index + (tagged ? 0 : 1) < sizes.size(); ++index) {
        shape.push_back(sizeOf(sizes.at(index)));
    }
    return shape;
}

bool has(std::string_view name, std::string_view part) {
    return name.find(part) != std::string_view::npos;
}

bool mentions(const TvmValue& arguments, const char* word) {
    return std::find(arguments.begin(), arguments.end(), word) != arguments.end();
}

ConvAxis axisOf(const TvmValue& arguments, std::size_t axis, std::size_t axes, std::int64_t size, std::int64_t kernel) {
    const auto along = [&](const TvmValue& value, std::size_t index, std::int64_t least) {
        return sizeOf(value.is_array() ? value.at(index) : value, least);
    };
    // The oldest logs have the layout where the dilation is now.
    const TvmValue& dilation = arguments.at(4);
    ConvAxis result{size, kernel, along(arguments.at(2), axis, 1), dilation.is_string() ? 1 : along(dilation, axis, 1)};
    const TvmValue& padding = arguments.at(3);
    if (padding == "SAME") {
        result.padBefore = result.reach() / 2;
        result.padAfter = result.reach() - 1 - result.padBefore;
    } else if (padding != "VALID") {
        result.padBefore = along(padding, axis, 0);
        result.padAfter = along(padding, padding.size() == 2 * axes ? axis + axes : axis, 0);
    }
    require(result.padded() >= result.reach());
    return result;
}

/// Rewrites the shapes as NCHW and OIHW, or their like with one or three spatial axes.
void toPlainLayout(std::string_view name, const TvmValue& arguments, Shape& data, Shape& kernel) {
    require(!has(name, "hwcn") && !has(name, "hwnc") && !mentions(arguments, "HWCN"));
    if (has(name, "NCHWc") && data.size() == 5 && kernel.size() >= 6) {
        const std::int64_t inner = kernel.size() == 7 ? kernel[6] : 1;
        require(inner <= 64);
        data = {data[0], data[1] * data[4], data[2], data[3]};
        kernel = {kernel[0] * kernel[5], sizeOf(kernel[1] * kernel[4]) * inner, kernel[2], kernel[3]};
    } else if (has(name, "nhwc") || has(name, "NHWC") || has(name, "ndhwc") || has(name, "_nwc") ||
               mentions(arguments, "NHWC")) {
        std::rotate(data.begin() + 1, data.end() - 1, data.end());
        std::rotate(kernel.begin(), kernel.end() - 2, kernel.end());
        if (!has(name, "depthwise")) {
            std::swap(kernel[0], kernel[1]);
        }
    }
    if (has(name, "depthwise") && kernel[0] == data[1]) {
        kernel[0] *= std::exchange(kernel[1], 1);
    }
}

void setFlop(LogTask& task, double products) {
    require(products < 0x1p61);
    task.flop = 2 * static_cast<std::int64_t>(products);
}

double productOf(const Shape& sizes) {
    double product = 1;
    for (const std::int64_t size : sizes) {
        product *= static_cast<double>(size);
    }
    return product;
}

void describeConvolution(std::string_view name, const TvmValue& arguments, LogTask& task) {
    const std::size_t axisCount = has(name, "conv1d") ? 1 : has(name, "conv3d") ? 3 : 2;
    Shape data = shapeOf(arguments.at(0));
    Shape kernel = shapeOf(arguments.at(1));
    require(data.size() >= 3 && kernel.size() >= 3);
    toPlainLayout(name, arguments, data, kernel);
    require(data.size() == axisCount + 2 && kernel.size() == data.size());
    const bool grouped = has(name, "depthwise") || has(name, "group");
    require(grouped ? data[1] % kernel[1] == 0 : data[1] == kernel[1]);

    // Grouped and depthwise kernels too use each of their weights once for each output pixel.
    double products = static_cast<double>(data[0]) * productOf(kernel);
    std::vector<ConvAxis> axes;
    for (std::size_t axis = 0; axis < axisCount; ++axis) {
        axes.push_back(axisOf(arguments, axis, axisCount, data[2 + axis], kernel[2 + axis]));
        products *= static_cast<double>(axes.back().outputs());
    }
    setFlop(task, products);
    if (axisCount == 2) {
        task.counterpart = Operator{Conv2d{data[0], data[1], kernel[0], data[1] / kernel[1], axes[0], axes[1]}};
    }
}

void describeDense(const Shape& data, Shape weight, bool bias, LogTask& task) {
    if (weight.size() == 3) { // Packed as [N / n, K, n].
        weight = {weight[0] * weight[2], weight[1]};
    }
    require(data.size() == 2 && weight.size() == 2 && data[1] == weight[1]);
    setFlop(task, productOf({data[0], weight[0], data[1]}));
    task.counterpart = Operator{Dense{data[0], weight[0], data[1]}, {.bias = bias}};
}

void describeBatchMatmul(Shape a, Shape b, bool transposedA, bool transposedB, LogTask& task) {
    require(a.size() == 3 && b.size() == 3);
    if (transposedA) {
        std::swap(a[1], a[2]);
    }
    if (transposedB) {
        std::swap(b[1], b[2]);
    }
    require(a[2] == b[1] && (a[0] == b[0] || a[0] == 1 || b[0] == 1));
    const Matmul matmul{std::max(a[0], b[0]), a[1], b[2], a[2]};
    setFlop(task, productOf({matmul.batch, matmul.m, matmul.n, matmul.k}));
    task.counterpart = Operator{matmul};
}

void describeTemplate(std::string_view name, const TvmValue& arguments, LogTask& task) {
    const auto flag = [&](std::size_t index, bool usual) {
        return index < arguments.size() ? arguments[index] != 0 && arguments[index] != false : usual;
    };
    if (has(name, "transpose") || has(name, "without") || has(name, "weight_transform") || has(name, "backward")) {
        return;
    }
    for (const std::string_view start : {"conv1d", "conv2d", "conv3d", "depthwise_conv2d", "group_conv"}) {
        if (name.starts_with(start)) {
            describeConvolution(name, arguments, task);
        }
    }
    if (name.starts_with("dense")) {
        const bool bias = arguments.size() > 2 && arguments[2].is_array();
        describeDense(shapeOf(arguments.at(0)), shapeOf(arguments.at(1)), bias, task);
    } else if (name.starts_with("batch_matmul")) {
        describeBatchMatmul(shapeOf(arguments.at(0)), shapeOf(arguments.at(1)), flag(4, false), flag(5, true), task);
    }
}

template <typename Describe>
void describeIfItFits(LogTask& task, const Describe& describe) {
    try {
        describe();
        if (task.counterpart) {
            validate(*task.counterpart);
        }
    } catch (const InputError&) {
        task.counterpart.reset();
    } catch (const Misfit&) {
        task.flop.reset();
    } catch (const TvmValue::exception&) {
        task.flop.reset();
    }
}

} // namespace

void describeAutoTvmTask(std::string_view name, const std::string& workload, LogTask& task) {
    describeIfItFits(task, [&] {
        TvmValue arguments = TvmValue::parse(task.arguments);
        if (name.starts_with("topi_x86_")) {
            arguments = TvmValue::parse(workload);
            arguments.erase(0);
        }
        for (const std::string_view prefix : {"topi_nn_", "topi_x86_"}) {
            if (name.starts_with(prefix)) {
                describeTemplate(name.substr(prefix.size()), arguments, task);
                return;
            }
        }
        // TVM's own templates end in their target, as in "dense_pack.x86".
        if (has(name, ".")) {
            describeTemplate(name, arguments, task);
        }
    });
}

void describeMetaScheduleTask(const std::vector<std::string>& blocks, LogTask& task) {
    describeIfItFits(task, [&] {
        // With any other block, the arguments may not be the product's own.
        const TvmValue arguments = TvmValue::parse(task.arguments);
        require(blocks.size() == 1 && arguments.size() == 2);
        const Shape in = shapeOf(arguments[0]);
        const Shape out = shapeOf(arguments[1]);
        const bool plain = in.size() == 2 && out.size() == 2 && in[0] == out[0];
        const bool batched = in.size() == 3 && out.size() == 3 && in[1] == out[1];
        if (plain && (blocks[0] == "T_matmul_NT" || blocks[0] == "T_dense")) {
            describeDense(in, {out[1], in[1]}, false, task);
        } else if (plain && blocks[0] == "T_matmul_NN") {
            describeBatchMatmul({1, in[0], in[1]}, {1, in[1], out[1]}, false, false, task);
        } else if (batched && (blocks[0] == "T_batch_matmul_NT" || blocks[0] == "T_batch_matmul_NN")) {
            describeBatchMatmul(in, {out[0], in[2], out[2]}, false, false, task);
        }
    });
}

} // namespace tw
