#include "tests/compiler/program/random_graph.h"

#include "engine/base/text.h"
#include "engine/compiler/graph/shape.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

namespace tw::test {
namespace {

using graph::Integers;
using Shape = Integers;

std::string listText(const Integers& numbers) {
    std::vector<std::string> parts;
    parts.reserve(numbers.size());
    for (const std::int64_t number : numbers) {
        parts.push_back(concat(number));
    }
    return join(parts, ",");
}

class GraphWriter {
public:
    explicit GraphWriter(unsigned seed) : random_(seed) {}

    std::string write() {
        constexpr std::array<std::int64_t, 9> sizes = {1, 2, 3, 4, 7, 16, 19, 40, 133};
        for (std::int64_t rank = 1 + below(5); rank > 0; --rank) {
            const std::int64_t size = sizes.at(below(sizes.size()));
            shape_.push_back(graph::elementsOf(shape_) * size <= 20'000 ? size : 1);
        }
        value_ = newInput('x', shape_);
        constexpr std::array steps = {&GraphWriter::transpose,  &GraphWriter::transpose,   &GraphWriter::slice,
                                      &GraphWriter::reshape,    &GraphWriter::arithmetic,  &GraphWriter::arithmetic,
                                      &GraphWriter::activation, &GraphWriter::concatenate, &GraphWriter::pad,
                                      &GraphWriter::reduce,     &GraphWriter::gather,      &GraphWriter::multiply};
        std::string outputs;
        for (int step = 0; step < 6 && graph::elementsOf(shape_) <= 40'000; ++step) {
            outputs += below(6) == 0 ? concat("float[] ", value_, ", ") : "";
            (this->*steps.at(below(steps.size())))();
        }
        return concat('(', join(inputs_, ", "), ") => (", outputs, "float[] ", value_, ") {\n", nodes_, '}');
    }

private:
    std::int64_t below(std::int64_t limit) { return static_cast<std::int64_t>(random_() % limit); }
    std::int64_t anAxis() { return below(std::ssize(shape_)); }
    std::string oneOf(const std::vector<std::string>& words) { return words[below(std::ssize(words))]; }

    std::string newInput(char letter, const Shape& shape) {
        std::string name = concat(letter, inputs_.size());
        inputs_.push_back(concat("float[", listText(shape), "] ", name));
        return name;
    }

    std::string add(const std::string& op, const std::vector<std::string>& operands) {
        std::string name = concat('v', count_++);
        nodes_ += concat(name, " = ", op, '(', join(operands, ", "), ")\n");
        return name;
    }

    std::string integers(const Integers& numbers) {
        return add(concat("Constant<value = int64[", numbers.size(), "] {", listText(numbers), "}>"), {});
    }

    void transpose() {
        Integers order(shape_.size());
        std::iota(order.begin(), order.end(), 0);
        for (std::int64_t last = std::ssize(order) - 1; last > 0; --last) {
            const std::int64_t other = below(last + 1);
            std::swap(order[last], order[other]);
            std::swap(shape_[last], shape_[other]);
        }
        value_ = add(concat("Transpose<perm = [", listText(order), "]>"), {value_});
    }

    void slice() {
        const std::int64_t axis = anAxis();
        const std::int64_t skipped = below(std::min<std::int64_t>(3, shape_[axis]));
        const std::int64_t step = 1 + below(2);
        const bool backwards = below(3) == 0;
        value_ = add("Slice",
                     {value_, integers({backwards ? -1 - skipped : skipped}), integers({backwards ? -99'999 : 99'999}),
                      integers({axis}), integers({backwards ? -step : step})});
        shape_[axis] = (shape_[axis] - skipped + step - 1) / step;
    }

    void reshape() {
        const std::int64_t axis = anAxis();
        if (shape_[axis] % 2 == 0 && below(2) == 0) {
            shape_[axis] /= 2;
            shape_.insert(shape_.begin() + axis + below(2), 2);
        } else if (axis > 0) {
            shape_[axis - 1] *= shape_[axis];
            shape_.erase(shape_.begin() + axis);
        }
        value_ = add("Reshape", {value_, integers(shape_)});
    }

    void arithmetic() {
        Shape other(shape_.begin() + anAxis(), shape_.end());
        for (std::int64_t& size : other) {
            size = below(3) == 0 ? 1 : size;
        }
        const std::string operand = newInput(below(2) == 0 ? 'x' : 'W', other);
        value_ = add(oneOf({"Add", "Sub", "Mul", "Max", "Min"}), {operand, value_});
    }

    void activation() {
        const std::string result = add(oneOf({"Relu", "Sigmoid", "Tanh", "Erf", "Abs", "Neg"}), {value_});
        value_ = below(2) == 0 ? result : add("Mul", {result, value_});
    }

    void concatenate() {
        const std::int64_t axis = anAxis();
        Shape other = shape_;
        other[axis] = 1 + below(3);
        value_ = add(concat("Concat<axis = ", axis, '>'), {newInput('x', other), value_});
        shape_[axis] += other[axis];
    }

    void pad() {
        Integers pads(2 * shape_.size());
        for (int side = 0; side < 3; ++side) {
            const auto index = static_cast<std::size_t>(below(std::ssize(pads)));
            std::int64_t& size = shape_[index % shape_.size()];
            const std::int64_t amount = size > 9 ? below(4) - 1 : below(3);
            pads[index] += amount;
            size += amount;
        }
        value_ = add(concat("Pad<mode = \"", oneOf({"constant", "edge", "reflect", "wrap"}), "\">"),
                     {value_, integers(pads)});
    }

    void reduce() {
        Integers axes = {anAxis(), anAxis()};
        axes.resize(axes[0] == axes[1] ? 1 : 2);
        const std::string result =
            add(oneOf({"ReduceMean", "ReduceMax", "ReduceMin", "ReduceL2"}), {value_, integers(axes)});
        if (below(2) == 0) {
            value_ = add("Add", {value_, result});
            return;
        }
        value_ = result;
        for (const std::int64_t axis : axes) {
            shape_[axis] = 1;
        }
    }

    void gather() {
        const std::int64_t axis = anAxis();
        Integers indices(1 + below(5));
        std::ranges::generate(indices, [&] { return below(2 * shape_[axis]) - shape_[axis]; });
        value_ = add(concat("Gather<axis = ", axis, '>'), {value_, integers(indices)});
        shape_[axis] = std::ssize(indices);
    }

    void multiply() {
        Shape right = {shape_.back(), 1 + below(9)};
        if (shape_.size() > 2 && shape_.back() < 500 && below(2) == 0) {
            right.insert(right.begin(), shape_[shape_.size() - 3]);
        }
        value_ = add("MatMul", {value_, newInput(below(2) == 0 ? 'x' : 'W', right)});
        shape_.back() = right.back();
    }

    std::mt19937 random_;
    std::vector<std::string> inputs_;
    std::string nodes_;
    int count_ = 0;
    std::string value_;
    Shape shape_;
};

} // namespace

std::string randomGraph(unsigned seed) {
    return GraphWriter(seed).write();
}

} // namespace tw::test
