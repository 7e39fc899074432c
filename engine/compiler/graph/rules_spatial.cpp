// Shapes of the operators on images: convolution, pooling and resizing.
#include "engine/base/text.h"
#include "engine/compiler/graph/rules.h"

#include <algorithm>
#include <cmath>

namespace tw::graph {
namespace {

constexpr std::int64_t maxStep = 1 << 20;

/// How a window of the given size slides over the first input.
std::vector<ConvAxis> windowAxes(const NodeView& view, const Integers& kernel) {
    const Shape& input = view.shape(0, 3);
    const std::size_t count = input.size() - 2;
    if (kernel.size() != count) {
        view.conflict(concat("cannot slide a window of ", textOf(kernel), " over ", textOf(input)));
    }
    const Integers strides = perAxis(view, "strides", count, 1);
    const Integers dilations = perAxis(view, "dilations", count, 1);
    const Integers pads = perAxis(view, "pads", 2 * count, 0);
    const std::string mode = view.text("auto_pad", "");
    std::vector<ConvAxis> axes;
    for (std::size_t index = 0; index < count; ++index) {
        const bool mayBeOpen = view.node.op.starts_with("Conv") && (strides[index] == 1 || !padsToSame(view));
        const std::int64_t size = mayBeOpen ? input[index + 2].most() : input[index + 2].fixed();
        ConvAxis axis{size, view.within("kernel size", kernel[index], 1), strides[index], dilations[index]};
        if (padsToSame(view)) {
            const std::int64_t outputs = (axis.size + axis.stride - 1) / axis.stride;
            const auto total = std::max<std::int64_t>(0, (outputs - 1) * axis.stride + axis.reach() - axis.size);
            axis.padBefore = mode == "SAME_UPPER" ? total / 2 : total - total / 2;
            axis.padAfter = total - axis.padBefore;
        } else if (mode != "VALID") {
            axis.padBefore = pads[index];
            axis.padAfter = pads[count + index];
        }
        axes.push_back(axis);
    }
    return axes;
}

[[noreturn]] void refuseWindow(const NodeView& view, const ConvAxis& axis) {
    view.conflict(concat("has a window of ", axis.reach(), " pixels, which does not fit in ", textOf(view.shape(0))));
}

Integers filtersOf(const NodeView& view) {
    return fixedSizes(view.shape(1, 3));
}

Shapes conv(const NodeView& view) {
    const Shape& input = view.shape(0, 3);
    const Integers filters = filtersOf(view);
    const std::int64_t groups = view.within("group count", view.integer("group", 1), 1, maxStep);
    if (input[1] != filters[1] * groups || filters[0] % groups != 0) {
        view.conflict(concat("cannot apply weights of ", textOf(filters),
                             groups > 1 ? concat(" in ", groups, " groups") : "", " to ", textOf(input)));
    }
    if (view.has(2) && view.value(2).shape) {
        view.require(elementsOf(view.shape(2)) == filters[0], "does not have one bias for each output channel");
    }
    Shape shape = {input[0], filters[0]};
    for (const ConvAxis& axis : convAxesOf(view)) {
        const Size padded = input[shape.size()] + axis.padBefore + axis.padAfter;
        if (!view.isAtLeast(padded, axis.reach())) {
            refuseWindow(view, axis);
        }
        shape.push_back((padded - axis.reach()) / axis.stride + 1);
    }
    return {shape};
}

Shapes pool(const NodeView& view) {
    Shape shape = {view.shape(0, 3)[0], view.shape(0)[1]};
    const bool roundsUp = view.integer("ceil_mode", 0) != 0;
    for (const ConvAxis& axis : poolAxesOf(view)) {
        const std::int64_t room = axis.padded() - axis.reach();
        if (room <= -axis.stride) {
            refuseWindow(view, axis);
        }
        const std::int64_t steps = (room + (roundsUp ? axis.stride - 1 : 0)) / axis.stride;
        // Rounding up never adds a window that starts in the padding after the input.
        const bool startsOutside = roundsUp && steps * axis.stride >= axis.padBefore + axis.size;
        shape.push_back(startsOutside ? steps : steps + 1);
    }
    return {shape, shape};
}

Shapes globalPool(const NodeView& view) {
    Shape shape = view.shape(0, 2);
    std::fill(shape.begin() + 2, shape.end(), 1);
    return {shape};
}

std::int64_t scaledSize(const NodeView& view, double size) {
    view.require(size >= 0 && size <= static_cast<double>(maxElements), "has an impossible scale");
    return static_cast<std::int64_t>(size);
}

/// An open axis can only stay as it is.
bool staysOpen(const NodeView& view, std::size_t axis, bool unchanged) {
    const bool plain = view.text("keep_aspect_ratio_policy", "stretch") == "stretch" &&
                       view.text("coordinate_transformation_mode", "") != "tf_crop_and_resize";
    return unchanged && plain && !view.shape(0)[axis].known();
}

std::vector<ResizedAxis> resizedToSizes(const NodeView& view, const Axes& axes) {
    const Shape& shape = view.shape(0);
    const Shape sizes = view.sizes(3);
    view.require(sizes.size() == axes.size(), "does not have one size for each axis");
    std::vector<ResizedAxis> resized;
    for (std::size_t index = 0; index < axes.size(); ++index) {
        if (const Size& from = shape[axes[index]]; !staysOpen(view, axes[index], sizes[index] == from)) {
            const std::int64_t size = sizes[index].fixed();
            resized.push_back({axes[index], size, static_cast<double>(size), static_cast<double>(from.fixed()), index});
        }
    }
    const std::string policy = view.text("keep_aspect_ratio_policy", "stretch");
    if (policy == "stretch" || resized.empty()) {
        return resized;
    }
    const auto extremes = std::ranges::minmax(resized, {}, &ResizedAxis::scale);
    const ResizedAxis& leader = policy == "not_larger" ? extremes.min : extremes.max;
    for (ResizedAxis& axis : resized) {
        const double size = std::round(axis.from * leader.to / leader.from);
        axis = {axis.axis, scaledSize(view, size), leader.to, leader.from, axis.position};
    }
    return resized;
}

Shapes resize(const NodeView& view) {
    Shape shape = view.shape(0);
    for (const ResizedAxis& axis : resizedAxesOf(view)) {
        shape[axis.axis] = axis.size;
    }
    return {shape};
}

std::int64_t blockSizeOf(const NodeView& view) {
    return view.within("block size", view.integer("blocksize", 0), 1, 1024);
}

Shapes depthToSpace(const NodeView& view) {
    const Shape& input = view.shape(0, 4);
    const std::int64_t block = blockSizeOf(view);
    view.require(input[1].fixed() % (block * block) == 0, "has a block size that does not divide its channels");
    return {{input[0], input[1] / (block * block), input[2] * block, input[3] * block}};
}

Shapes spaceToDepth(const NodeView& view) {
    const Shape& input = view.shape(0, 4);
    const std::int64_t block = blockSizeOf(view);
    view.require(view.agree(input[2] / block * block, input[2]) && view.agree(input[3] / block * block, input[3]),
                 "has a block size that does not divide its image");
    return {{input[0], input[1] * block * block, input[2] / block, input[3] / block}};
}

Shapes gridSample(const NodeView& view) {
    Shape shape = view.shape(1, 3);
    view.require(view.shape(0).size() == shape.size() && shape.back() == std::ssize(shape) - 2 &&
                     view.agree(view.shape(0)[0], shape[0]),
                 "has a grid that does not fit its input");
    shape.pop_back();
    shape.insert(shape.begin() + 1, view.shape(0, 3)[1]);
    return {shape};
}

Shapes roiAlign(const NodeView& view) {
    return {
        {view.shape(1, 2)[0], view.shape(0, 4)[1], view.integer("output_height", 1), view.integer("output_width", 1)}};
}

} // namespace

Integers perAxis(const NodeView& view, std::string_view name, std::size_t count, std::int64_t least) {
    Integers values = view.node.attributeOr(name, Integers());
    if (values.empty()) {
        values.assign(count, least);
    }
    if (values.size() != count) {
        view.conflict(concat("has ", values.size(), " ", name, " where its input needs ", count));
    }
    for (const std::int64_t value : values) {
        view.within(name, value, least, maxStep);
    }
    return values;
}

bool padsToSame(const NodeView& view) {
    const std::string mode = view.text("auto_pad", "");
    const bool same = mode == "SAME_UPPER" || mode == "SAME_LOWER";
    if (!same && !mode.empty() && mode != "NOTSET" && mode != "VALID") {
        view.conflict(concat("has the unknown auto_pad '", mode, "'"));
    }
    return same;
}

std::vector<ConvAxis> convAxesOf(const NodeView& conv) {
    const Integers filters = filtersOf(conv);
    return windowAxes(conv, Integers(filters.begin() + 2, filters.end()));
}

std::vector<ConvAxis> poolAxesOf(const NodeView& pool) {
    return windowAxes(pool, pool.node.attributeOr("kernel_shape", Integers()));
}

std::vector<ResizedAxis> resizedAxesOf(const NodeView& resize) {
    const Shape& shape = resize.shape(0);
    resize.require(elementsOf(shape) != 0, "resizes an empty tensor");
    const auto* givenAxes = resize.node.attribute<Integers>("axes");
    const Axes axes = resize.axes(givenAxes != nullptr ? std::optional(*givenAxes) : std::nullopt, shape.size());
    if (resize.has(3) && elementsOf(resize.shape(3)) != 0) {
        return resizedToSizes(resize, axes);
    }
    // The scales are an attribute up to opset 8, the second input up to opset 10, and then the third.
    const auto* attribute = resize.node.attribute<std::vector<float>>("scales");
    const std::size_t input = resize.node.op == "Upsample" || resize.graph.opset < 11 ? 1 : 2;
    const std::vector<float> scales = attribute != nullptr ? *attribute : resize.constant(input).floats();
    resize.require(scales.size() == axes.size(), "does not have one scale for each axis");
    std::vector<ResizedAxis> resized;
    for (std::size_t index = 0; index < axes.size(); ++index) {
        if (!staysOpen(resize, axes[index], scales[index] == 1)) {
            const float size = scales[index] * static_cast<float>(shape[axes[index]].fixed());
            resized.push_back({axes[index], scaledSize(resize, size), scales[index], 1, index});
        }
    }
    return resized;
}

ShapeRules spatialRules() {
    ShapeRules rules = {{"DepthToSpace", depthToSpace},
                        {"Conv", conv},
                        {"GridSample", gridSample},
                        {"RoiAlign", roiAlign},
                        {"SpaceToDepth", spaceToDepth}};
    addRule(rules, pool, {"AveragePool", "LpPool", "MaxPool"});
    addRule(rules, globalPool, {"GlobalAveragePool", "GlobalLpPool", "GlobalMaxPool"});
    addRule(rules, resize, {"Resize", "Upsample"});
    return rules;
}

} // namespace tw::graph
