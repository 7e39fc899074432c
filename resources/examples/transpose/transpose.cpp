// Transposes a matrix in blocks, so that both the rows read and the rows written stay in the cache.
#include <algorithm>
#include <cstdint>

namespace {

enum Order { ReadInOrder, WriteInOrder };

struct Span {
    std::int64_t begin;
    std::int64_t end;
};

template <Order order>
void transposeBlock(double* out, const double* in, std::int64_t rows, std::int64_t columns, Span down, Span across) {
    const Span outer = order == ReadInOrder ? down : across;
    const Span inner = order == ReadInOrder ? across : down;
    for (std::int64_t i = outer.begin; i < outer.end; ++i) {
        for (std::int64_t j = inner.begin; j < inner.end; ++j) {
            const std::int64_t row = order == ReadInOrder ? i : j;
            const std::int64_t column = order == ReadInOrder ? j : i;
            out[column * rows + row] = in[row * columns + column];
        }
    }
}

} // namespace

void transpose(double* out, const double* in, std::int64_t rows, std::int64_t columns) {
    for (std::int64_t row = 0; row < rows; row += BLOCK_ROWS) {
        for (std::int64_t column = 0; column < columns; column += BLOCK_COLUMNS) {
            transposeBlock<ORDER>(out, in, rows, columns, {row, std::min<std::int64_t>(row + BLOCK_ROWS, rows)},
                                  {column, std::min<std::int64_t>(column + BLOCK_COLUMNS, columns)});
        }
    }
}
