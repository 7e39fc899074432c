// F(2,3) and F(4,3) have the interpolation points 0, ±1 and ±2.
//
// With a stride of 2, the window's middle tap meets only the odd inputs, which pass unchanged. Its ends meet the even
// ones, by F(2,2) or by F(4,2) with the points 0, ±1 and 2. The odd inputs follow the first point.
#include "engine/compiler/llvm/kernels/winograd.h"

#include <array>

namespace tw {
namespace {

/// factor * a + b
Value scaledSum(const Vectors& v, float factor, Value a, Value b) {
    return v.multiplyAdd(v.constant(factor), a, b);
}

Values transformWeights(const Vectors& v, std::int64_t edge, const Values& g) {
    const auto scaled = [&](float factor, Value value) { return v.multiply(v.constant(factor), value); };
    Value ends = v.add(g[0], g[2]);
    Value atOne = v.add(ends, g[1]);
    Value atMinusOne = v.subtract(ends, g[1]);
    if (edge == 2) {
        return {g[0], scaled(0.5F, atOne), scaled(0.5F, atMinusOne), g[2]};
    }
    Value even = scaledSum(v, 4, g[2], g[0]);
    // The first point's factor of 1/4 is left to the output transform, so that both ends are the weights themselves.
    return {g[0],
            scaled(-1.0F / 6, atOne),
            scaled(-1.0F / 6, atMinusOne),
            scaled(1.0F / 24, scaledSum(v, 2, g[1], even)),
            scaled(1.0F / 24, scaledSum(v, -2, g[1], even)),
            g[2]};
}

Values transformInput(const Vectors& v, std::int64_t edge, const Values& d) {
    if (edge == 2) {
        return {v.subtract(d[0], d[2]), v.add(d[1], d[2]), v.subtract(d[2], d[1]), v.subtract(d[1], d[3])};
    }
    Value evenAtOne = scaledSum(v, -4, d[2], d[4]);
    Value oddAtOne = scaledSum(v, -4, d[1], d[3]);
    Value evenAtTwo = v.subtract(d[4], d[2]);
    Value oddAtTwo = v.subtract(d[3], d[1]);
    return {scaledSum(v, -4, v.subtract(d[2], d[0]), evenAtTwo),
            v.add(evenAtOne, oddAtOne),
            v.subtract(evenAtOne, oddAtOne),
            scaledSum(v, 2, oddAtTwo, evenAtTwo),
            scaledSum(v, -2, oddAtTwo, evenAtTwo),
            scaledSum(v, -4, oddAtTwo, v.subtract(d[5], d[3]))};
}

Values transformOutput(const Vectors& v, std::int64_t edge, const Values& m) {
    Value sumAtOne = v.add(m[1], m[2]);
    Value gapAtOne = v.subtract(m[1], m[2]);
    if (edge == 2) {
        return {v.add(m[0], sumAtOne), v.subtract(gapAtOne, m[3])};
    }
    Value sumAtTwo = v.add(m[3], m[4]);
    Value gapAtTwo = v.subtract(m[3], m[4]);
    return {v.add(scaledSum(v, 0.25F, m[0], sumAtOne), sumAtTwo), scaledSum(v, 2, gapAtTwo, gapAtOne),
            scaledSum(v, 4, sumAtTwo, sumAtOne), v.add(scaledSum(v, 8, gapAtTwo, gapAtOne), m[5])};
}

Values transformStridedWeights(const Vectors& v, std::int64_t edge, const Values& g) {
    const auto scaled = [&](float factor, Value value) { return v.multiply(v.constant(factor), value); };
    Value ends = v.add(g[0], g[2]);
    if (edge == 2) {
        return {g[0], g[1], ends, g[2]};
    }
    return {g[0],
            g[1],
            scaled(-0.5F, ends),
            scaled(1.0F / 6, v.subtract(g[2], g[0])),
            scaled(1.0F / 6, scaledSum(v, 2, g[2], g[0])),
            g[2]};
}

Values transformStridedInput(const Vectors& v, std::int64_t edge, const Values& d) {
    if (edge == 2) {
        return {v.subtract(d[0], d[2]), d[1], d[3], d[2], v.subtract(d[4], d[2])};
    }
    Value atTwo = v.subtract(d[6], d[2]);
    return {scaledSum(v, 2, v.subtract(d[0], d[4]), atTwo),
            d[1],
            d[3],
            d[5],
            d[7],
            v.subtract(atTwo, v.add(d[4], d[2])),
            scaledSum(v, -3, v.subtract(d[4], d[2]), atTwo),
            atTwo,
            scaledSum(v, -2, atTwo, v.subtract(d[8], d[4]))};
}

Values transformStridedOutput(const Vectors& v, std::int64_t edge, const Values& m) {
    if (edge == 2) {
        return {v.add(v.add(m[0], m[3]), m[1]), v.add(v.add(m[4], m[3]), m[2])};
    }
    Value sumAtOne = v.add(m[5], m[6]);
    Value gapAtOne = v.subtract(m[5], m[6]);
    return {v.add(scaledSum(v, 0.5F, m[0], sumAtOne), v.add(m[7], m[1])), v.add(scaledSum(v, 2, m[7], gapAtOne), m[2]),
            v.add(scaledSum(v, 4, m[7], sumAtOne), m[3]), v.add(scaledSum(v, 8, m[7], gapAtOne), v.add(m[8], m[4]))};
}

} // namespace

Int planeOfPoint(const WinogradLayout& layout, const Int& point) {
    const auto along = [&](const Int& index) { return min(index, 1) + max(index - layout.edge, 0); };
    return layout.stride == 1 ? point : along(point / layout.span) * layout.side + along(point % layout.span);
}

void transformSquare(const Vectors& vectors, Transform transform, const WinogradLayout& layout,
                     const SquareReader& read, const SquareWriter& write, const SquareReader& readBack) {
    const auto kind = static_cast<std::size_t>(transform);
    const auto transformLine =
        (layout.stride == 1 ? std::array{transformWeights, transformInput, transformOutput}
                            : std::array{transformStridedWeights, transformStridedInput, transformStridedOutput})[kind];
    const std::int64_t edge = layout.edge;
    const std::int64_t from = transform == Transform::Weights ? 3 : layout.span;
    const std::int64_t to = std::array{layout.side, layout.span, edge}[kind];
    std::vector<Values> rows(static_cast<std::size_t>(to));
    for (std::int64_t x = 0; x < from; ++x) {
        Values column;
        for (std::int64_t y = 0; y < from; ++y) {
            column.push_back(read(y, x));
        }
        column = transformLine(vectors, edge, column);
        for (std::int64_t y = 0; y < to; ++y) {
            readBack ? write(y, x, column[y]) : rows[y].push_back(column[y]);
        }
    }
    // Last to first: the caller may send what falls outside the image to an earlier place, to be overwritten.
    for (std::int64_t y = to - 1; y >= 0; --y) {
        for (std::int64_t x = 0; readBack && x < from; ++x) {
            rows[y].push_back(readBack(y, x));
        }
        const Values row = transformLine(vectors, edge, rows[y]);
        for (std::int64_t x = to - 1; x >= 0; --x) {
            write(y, x, row[x]);
        }
    }
}

} // namespace tw
