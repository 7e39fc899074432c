#include "engine/compiler/llvm/kernels/winograd.h"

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

} // namespace

void transformSquare(const Vectors& vectors, Transform transform, std::int64_t edge,
                     const std::function<Value(std::int64_t y, std::int64_t x)>& read,
                     const std::function<void(std::int64_t y, std::int64_t x, Value)>& write) {
    const auto transformLine = transform == Transform::Weights ? transformWeights
                               : transform == Transform::Input ? transformInput
                                                               : transformOutput;
    const std::int64_t from = transform == Transform::Weights ? 3 : edge + 2;
    const std::int64_t to = transform == Transform::Output ? edge : edge + 2;
    std::vector<Values> rows(static_cast<std::size_t>(to));
    for (std::int64_t x = 0; x < from; ++x) {
        Values column;
        for (std::int64_t y = 0; y < from; ++y) {
            column.push_back(read(y, x));
        }
        column = transformLine(vectors, edge, column);
        for (std::int64_t y = 0; y < to; ++y) {
            rows[y].push_back(column[y]);
        }
    }
    // Last to first: the caller may send what falls outside the image to an earlier place, to be overwritten.
    for (std::int64_t y = to - 1; y >= 0; --y) {
        const Values row = transformLine(vectors, edge, rows[y]);
        for (std::int64_t x = to - 1; x >= 0; --x) {
            write(y, x, row[x]);
        }
    }
}

} // namespace tw
