#include "engine/compiler/graph/view.h"

#include <algorithm>
#include <cstdlib>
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
    std::ranges::sort(order, {},
                      [&](std::size_t axis) { return std::pair(-std::abs(view.strides[axis].most()), axis); });
    return order;
}

View denseView(BufferId buffer, const Shape& shape, const Axes& order, ElementType type) {
    View view{buffer, shape, Shape(shape.size()), 0, type};
    Size stride = 1;
    for (auto axis = order.rbegin(); axis != order.rend(); ++axis) {
        view.strides[*axis] = stride;
        stride = stride * shape[*axis];
    }
    return view;
}

bool isDense(const View& view, const Axes& order) {
    const View dense = denseView(view.buffer, view.shape, order);
    return std::ranges::all_of(
        order, [&](std::size_t axis) { return view.shape[axis] == 1 || view.strides[axis] == dense.strides[axis]; });
}

bool isSameMemory(const View& a, const View& b) {
    bool same = a.buffer == b.buffer && a.offset == b.offset && a.shape == b.shape;
    for (std::size_t axis = 0; same && axis < a.shape.size(); ++axis) {
        same = a.shape[axis] == 1 || a.strides[axis] == b.strides[axis];
    }
    return same;
}

View broadcastTo(View view, const Shape& shape) {
    const std::size_t added = shape.size() - view.shape.size();
    view.strides.insert(view.strides.begin(), added, Size());
    for (std::size_t axis = added; axis < shape.size(); ++axis) {
        if (view.shape[axis - added].most() == 1 && shape[axis] != view.shape[axis - added]) {
            view.strides[axis] = 0;
        }
    }
    view.shape = shape;
    return view;
}

View transposed(const View& view, const Axes& permutation) {
    View result{view.buffer, {}, {}, view.offset, view.type};
    for (const std::size_t axis : permutation) {
        result.shape.push_back(view.shape[axis]);
        result.strides.push_back(view.strides[axis]);
    }
    return result;
}

View sliced(View view, std::size_t axis, const Size& start, const Size& count, std::int64_t step) {
    view.offset = view.offset + start * view.strides[axis];
    view.strides[axis] = view.strides[axis] * step;
    view.shape[axis] = count;
    return view;
}

std::optional<View> reshaped(const View& view, const Shape& shape) {
    if (isDense(view, rowMajor(view.shape.size())) || elementsOf(shape) == 0) {
        View result = denseView(view.buffer, shape, rowMajor(shape.size()), view.type);
        result.offset = view.offset;
        return result;
    }
    View result{view.buffer, shape, Shape(shape.size()), view.offset, view.type};
    // From the innermost axis on, each new axis is cut from a run of elements that are `stride` apart.
    std::size_t next = view.shape.size();
    Size run = 1;
    Size stride = 1;
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        while (!exactQuotient(run, shape[axis])) {
            if (next == 0) {
                return std::nullopt;
            }
            const Size& size = view.shape[--next];
            if (run == 1) {
                stride = view.strides[next];
            } else if (size != 1 && view.strides[next] != stride * run) {
                return std::nullopt;
            }
            run = run * size;
        }
        result.strides[axis] = stride;
        stride = stride * shape[axis];
        run = *exactQuotient(run, shape[axis]);
    }
    return result;
}

View positionsAlong(const Shape& shape, std::size_t axis) {
    View view{counting, shape, Shape(shape.size()), 0, ElementType::I64};
    view.strides[axis] = 1;
    return view;
}

} // namespace tw::graph
