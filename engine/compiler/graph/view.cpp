#include "engine/compiler/graph/view.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <utility>

namespace tw::graph {

Axes rowMajor(std::size_t rank) {
    Axes order(rank);
    std::iota(order.begin(), order.end(), std::size_t{0});
    return order;
}

Axes channelsLast(std::size_t rank) {
    Axes order = rowMajor(rank);
    if (rank > 2) {
        std::rotate(order.begin() + 1, order.begin() + 2, order.end());
    }
    return order;
}

Axes orderOf(const View& view) {
    Axes order = rowMajor(view.shape.size());
    std::ranges::sort(order, {}, [&](std::size_t axis) { return std::pair(-std::abs(view.strides[axis]), axis); });
    return order;
}

View denseView(BufferId buffer, const Shape& shape, const Axes& order) {
    View view{buffer, shape, Integers(shape.size())};
    std::int64_t stride = 1;
    for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
        view.strides[*axis] = stride;
        stride *= shape[*axis];
    }
    return view;
}

bool isDense(const View& view, const Axes& order) {
    const View dense = denseView(view.buffer, view.shape, order);
    return std::ranges::all_of(
        order, [&](std::size_t axis) { return view.shape[axis] == 1 || view.strides[axis] == dense.strides[axis]; });
}

View broadcastTo(View view, const Shape& shape) {
    const std::size_t added = shape.size() - view.shape.size();
    view.strides.insert(view.strides.begin(), added, 0);
    for (std::size_t axis = added; axis < shape.size(); ++axis) {
        if (view.shape[axis - added] != shape[axis]) {
            view.strides[axis] = 0;
        }
    }
    view.shape = shape;
    return view;
}

View transposed(const View& view, const Axes& permutation) {
    View result{view.buffer, {}, {}, view.offset};
    for (const std::size_t axis : permutation) {
        result.shape.push_back(view.shape[axis]);
        result.strides.push_back(view.strides[axis]);
    }
    return result;
}

View sliced(View view, std::size_t axis, std::int64_t start, std::int64_t count, std::int64_t step) {
    view.offset += start * view.strides[axis];
    view.strides[axis] *= step;
    view.shape[axis] = count;
    return view;
}

std::optional<View> reshaped(const View& view, const Shape& shape) {
    View result{view.buffer, shape, Integers(shape.size()), view.offset};
    // From the innermost axis on, each new axis is cut from a run of elements that are `stride` apart.
    std::size_t next = view.shape.size();
    std::int64_t run = 1;
    std::int64_t stride = 1;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        while (run % shape[axis] != 0) {
            const std::int64_t size = view.shape[--next];
            if (run == 1) {
                stride = view.strides[next];
            } else if (size != 1 && view.strides[next] != stride * run) {
                return std::nullopt;
            }
            run *= size;
        }
        result.strides[axis] = stride;
        stride *= shape[axis];
        run /= shape[axis];
    }
    return result;
}

Tensor gathered(const Tensor& source, const View& view) {
    const std::size_t width = bytesOf(source.type);
    Tensor result{TensorType{source.type, view.shape}, std::string(elementsOf(view.shape) * width, '\0')};
    Integers position(view.shape.size());
    std::int64_t offset = view.offset;
    for (std::size_t at = 0; at < result.bytes.size(); at += width) {
        std::memcpy(&result.bytes[at], &source.bytes[offset * width], width);
        for (std::size_t axis = position.size(); axis-- > 0;) {
            offset += view.strides[axis];
            if (++position[axis] < view.shape[axis]) {
                break;
            }
            offset -= view.strides[axis] * std::exchange(position[axis], 0);
        }
    }
    return result;
}

Tensor stretched(const Tensor& source, const Shape& shape) {
    return source.shape == shape ? source : gathered(source, broadcastTo(viewOf(source.shape), shape));
}

} // namespace tw::graph
