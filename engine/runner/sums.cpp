#include "engine/runner/sums.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <functional>
#include <future>
#include <thread>
#include <utility>

// Every operator is put as dot products of rows, gathered from its input, with columns of weights.
namespace tw {
namespace {

using Index = std::int64_t;

/// So many rows are worked on together, so that each weight is read from memory once for all of them.
constexpr std::size_t lanes = 8;
using Lanes = std::array<double, lanes>;

struct Products {
    /// Independent problems: a matmul's batch or a convolution's groups.
    Index parts = 1;
    Index rows = 0, columns = 0, depth = 0;
    /// [parts, columns, depth]
    const float* weights = nullptr;
    /// Writes a row's `depth` values.
    std::function<void(Index part, Index row, float* values)> gather;
    /// Distances in the output, where columns are neighbours.
    Index partStride = 0, rowStride = 0;
};

/// The fold, unlike a loop, lets compilers keep the sums in vector registers.
template <std::size_t... Lane>
std::array<Lanes, 2> dotWithTwo(const std::vector<Lanes>& rows, const float* first, const float* second,
                                std::index_sequence<Lane...> /*lanes*/) {
    std::array<Lanes, 2> sums{};
    for (std::size_t k = 0; k < rows.size(); ++k) {
        ((sums[0][Lane] += rows[k][Lane] * first[k]), ...);
        ((sums[1][Lane] += rows[k][Lane] * second[k]), ...);
    }
    return sums;
}

void sumRows(const Products& products, Index firstRow, std::vector<double>& sums) {
    const Index count = std::min<Index>(lanes, products.rows - firstRow);
    std::vector<float> values(products.depth);
    std::vector<Lanes> rows(products.depth);
    for (Index part = 0; part < products.parts; ++part) {
        for (Index lane = 0; lane < count; ++lane) {
            products.gather(part, firstRow + lane, values.data());
            for (Index k = 0; k < products.depth; ++k) {
                rows[k][lane] = values[k];
            }
        }
        const float* weights = products.weights + part * products.columns * products.depth;
        for (Index column = 0; column < products.columns; column += 2) {
            const Index neighbour = std::min(column + 1, products.columns - 1);
            const auto pair = dotWithTwo(rows, weights + column * products.depth, weights + neighbour * products.depth,
                                         std::make_index_sequence<lanes>());
            for (Index lane = 0; lane < count; ++lane) {
                double* row = &sums[part * products.partStride + (firstRow + lane) * products.rowStride];
                row[column] = pair[0][lane];
                row[neighbour] = pair[1][lane];
            }
        }
    }
}

std::vector<double> sumsOf(const Products& products) {
    std::vector<double> sums(products.parts * products.rows * products.columns);
    std::atomic<Index> nextRow = 0;
    const auto work = [&] {
        for (Index row = nextRow.fetch_add(lanes); row < products.rows; row = nextRow.fetch_add(lanes)) {
            sumRows(products, row, sums);
        }
    };
    constexpr Index termsWorthAThread = 1 << 22;
    const Index threads =
        std::min<Index>(std::thread::hardware_concurrency(), std::ssize(sums) * products.depth / termsWorthAThread);
    std::vector<std::future<void>> helpers;
    for (Index thread = 1; thread < threads; ++thread) {
        helpers.push_back(std::async(std::launch::async, work));
    }
    work();
    for (std::future<void>& helper : helpers) {
        helper.get();
    }
    return sums;
}

std::vector<double> sumsOf(const Matmul& shape, const float* a, const float* transposedB) {
    const auto gather = [&](Index part, Index row, float* values) {
        std::copy_n(a + (part * shape.m + row) * shape.k, shape.k, values);
    };
    return sumsOf({shape.batch, shape.m, shape.n, shape.k, transposedB, gather, shape.m * shape.n, shape.n});
}

std::vector<double> sumsOf(const Matmul& shape, const Operands& operands) {
    const std::vector<float>& b = operands.inputs.at(1);
    std::vector<float> transposed(b.size());
    for (Index part = 0; part < shape.batch; ++part) {
        for (Index k = 0; k < shape.k; ++k) {
            for (Index column = 0; column < shape.n; ++column) {
                transposed[(part * shape.n + column) * shape.k + k] = b[(part * shape.k + k) * shape.n + column];
            }
        }
    }
    return sumsOf(shape, operands.inputs.at(0).data(), transposed.data());
}

std::vector<double> sumsOf(const Dense& shape, const Operands& operands) {
    return sumsOf(Matmul{1, shape.m, shape.n, shape.k}, operands.inputs.at(0).data(), operands.constants.at(0).data());
}

std::vector<double> sumsOf(const Conv2d& conv, const Operands& operands) {
    const Index height = conv.h.outputs();
    const Index width = conv.w.outputs();
    const Index channels = conv.ci / conv.groups;
    const Index taps = conv.h.kernel * conv.w.kernel;
    const float* input = operands.inputs.at(0).data();

    const auto gather = [&](Index group, Index pixel, float* values) {
        const Index image = pixel / (height * width);
        const Index top = pixel / width % height * conv.h.stride - conv.h.padBefore;
        const Index left = pixel % width * conv.w.stride - conv.w.padBefore;
        for (Index ky = 0; ky < conv.h.kernel; ++ky) {
            for (Index kx = 0; kx < conv.w.kernel; ++kx) {
                const Index y = top + ky * conv.h.dilation;
                const Index x = left + kx * conv.w.dilation;
                const bool inside = y >= 0 && y < conv.h.size && x >= 0 && x < conv.w.size;
                const Index first = ((image * conv.h.size + y) * conv.w.size + x) * conv.ci + group * channels;
                for (Index channel = 0; channel < channels; ++channel) {
                    values[channel * taps + ky * conv.w.kernel + kx] = inside ? input[first + channel] : 0;
                }
            }
        }
    };
    const Index columns = conv.co / conv.groups;
    return sumsOf({conv.groups, conv.n * height * width, columns, channels * taps, operands.constants.at(0).data(),
                   gather, columns, conv.co});
}

/// One head of a tensor [batch, rows, heads, depth], as a matrix or transposed.
std::vector<float> headOf(const std::vector<float>& tensor, const Attention& shape, Index head, Index rows, Index depth,
                          bool transposed) {
    std::vector<float> matrix(rows * depth);
    for (Index row = 0; row < rows; ++row) {
        const float* first = &tensor[((head / shape.heads * rows + row) * shape.heads + head % shape.heads) * depth];
        for (Index k = 0; k < depth; ++k) {
            matrix[transposed ? k * rows + row : row * depth + k] = first[k];
        }
    }
    return matrix;
}

/// Appends the softmax of one query's scores. `mask` is the position of its first key in M.
void appendShares(const Attention& shape, const Operands& operands, std::span<double> scores, Index mask,
                  std::vector<float>& shares) {
    for (double& score : scores) {
        const bool kept = shape.mask != Mask::Select || operands.inputs[4][mask] > 0;
        score = (kept ? score * shape.scale : 0) + (shape.mask == Mask::None ? 0 : operands.inputs[3][mask]);
        mask += shape.queries;
    }
    const double largest = std::ranges::max(scores);
    double total = 0;
    for (double& score : scores) {
        score = std::exp(score - largest);
        total += score;
    }
    for (const double score : scores) {
        shares.push_back(shape.zeroesNan && std::isnan(total) ? 0 : static_cast<float>(score / total));
    }
}

std::vector<double> sumsOf(const Attention& shape, const Operands& operands) {
    constexpr Index queriesAtOnce = 256;
    std::vector<double> output(shape.batch * shape.queries * shape.heads * shape.valueDepth);
    for (Index head = 0; head < shape.batch * shape.heads; ++head) {
        const Index sample = head / shape.heads;
        const std::vector<float> q = headOf(operands.inputs.at(0), shape, head, shape.queries, shape.depth, false);
        const std::vector<float> k = headOf(operands.inputs.at(1), shape, head, shape.keys, shape.depth, false);
        const std::vector<float> v = headOf(operands.inputs.at(2), shape, head, shape.keys, shape.valueDepth, true);
        for (Index first = 0; first < shape.queries; first += queriesAtOnce) {
            const Index count = std::min(queriesAtOnce, shape.queries - first);
            auto scores = sumsOf(Matmul{1, count, shape.keys, shape.depth}, &q[first * shape.depth], k.data());
            std::vector<float> shares;
            for (Index row = 0; row < count; ++row) {
                appendShares(shape, operands, std::span(scores).subspan(row * shape.keys, shape.keys),
                             sample * shape.keys * shape.queries + first + row, shares);
            }
            const auto sums = sumsOf(Matmul{1, count, shape.valueDepth, shape.keys}, shares.data(), v.data());
            for (Index row = 0; row < count; ++row) {
                const Index place = (sample * shape.queries + first + row) * shape.heads + head % shape.heads;
                std::copy_n(&sums[row * shape.valueDepth], shape.valueDepth, &output[place * shape.valueDepth]);
            }
        }
    }
    return output;
}

} // namespace

std::vector<double> referenceSums(const Operator& op, const Operands& operands) {
    return std::visit([&](const auto& shape) { return sumsOf(shape, operands); }, op.shape);
}

} // namespace tw
