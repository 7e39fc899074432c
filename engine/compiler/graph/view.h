#pragma once

#include "engine/compiler/graph/shape.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

// Tensors as strided views of buffers. A view keeps the axes that the model gives it, so NHWC, a transpose, a slice and
// a broadcast are all just other strides, and cost nothing until some step needs the elements in a certain order.
namespace tw::graph {

/// A position in Program::buffers.
using BufferId = std::size_t;

using Axes = std::vector<std::size_t>;

/// No memory: its int64 element i is i. Ranges, triangles and the open sizes themselves are views of it.
constexpr BufferId counting = ~BufferId{0};

/// A part of an address that no stride can express: element (i, j, ...) adds table[i * strides[0] + j * ...].
struct Lookup {
    /// Of int64.
    BufferId table = 0;
    Shape strides;
};

/// Offsets and strides count elements.
struct View {
    BufferId buffer = 0;
    Shape shape, strides;
    Size offset = 0;
    ElementType type = ElementType::F32;
    /// Only inside a LoopNest. The functions below are for views without.
    std::vector<Lookup> lookups;
};

/// Orders of axes in memory, the outermost first.
Axes rowMajor(std::size_t rank);
Axes channelsLast(std::size_t rank);
Axes orderOf(const View& view);

View denseView(BufferId buffer, const Shape& shape, const Axes& order, ElementType type = ElementType::F32);

/// Of a tensor that is not in a buffer.
inline View viewOf(const Shape& shape) {
    return denseView(0, shape, rowMajor(shape.size()));
}

/// Whether the elements follow each other without gaps, in that order of axes.
bool isDense(const View& view, const Axes& order);

/// Whether each element of the one is that of the other.
bool isSameMemory(const View& a, const View& b);

/// By NumPy's rules.
View broadcastTo(View view, const Shape& shape);
View transposed(const View& view, const Axes& permutation);
View sliced(View view, std::size_t axis, const Size& start, const Size& count, std::int64_t step = 1);

/// Nothing if axes would have to be joined that do not follow each other in memory.
std::optional<View> reshaped(const View& view, const Shape& shape);

/// Each element's own index along that axis.
View positionsAlong(const Shape& shape, std::size_t axis);

} // namespace tw::graph
