#include "engine/base/text.h"
#include "tests/compiler/program/random_graph.h"

#include <algorithm>
#include <array>
#include <random>

namespace tw::test {
namespace {

/// Its value always has three axes, and no step leaves one empty.
class SizedGraphWriter {
public:
    explicit SizedGraphWriter(unsigned seed) : random_(seed) {}

    std::string write() {
        using Self = SizedGraphWriter;
        constexpr std::array steps = {&Self::cast,       &Self::cast,     &Self::transpose, &Self::transpose,
                                      &Self::arithmetic, &Self::choose,   &Self::slice,     &Self::grow,
                                      &Self::reshape,    &Self::reduce,   &Self::count,     &Self::pick,
                                      &Self::scatter,    &Self::multiply, &Self::topK};
        std::string outputs;
        for (int step = 0; step < 7; ++step) {
            outputs += below(6) == 0 ? concat("float[] ", value_, ", ") : "";
            (this->*steps.at(below(steps.size())))();
        }
        return concat("(float[m,n,6] x) => (", outputs, "float[] ", value_, ") {\n", nodes_, '}');
    }

private:
    static constexpr std::int64_t open = -1;

    std::int64_t below(std::int64_t limit) { return static_cast<std::int64_t>(random_() % limit); }
    std::string oneOf(const std::vector<std::string>& words) { return words[below(std::ssize(words))]; }

    std::string add(const std::string& op, const std::vector<std::string>& operands) {
        std::string name = concat('v', count_++);
        nodes_ += concat(name, " = ", op, '(', join(operands, ", "), ")\n");
        return name;
    }

    std::string number(std::int64_t value) { return add(concat("Constant<value = int64 {", value, "}>"), {}); }
    std::string list(const std::vector<std::int64_t>& values) {
        return add(concat("Constant<value = int64[", values.size(), "] {", join(values, ",", std::identity()), "}>"),
                   {});
    }
    std::string like(const std::string& other) { return add("CastLike", {other, value_}); }
    std::string sizeOf(std::int64_t axis) { return add("Gather", {add("Shape", {value_}), number(axis)}); }

    /// Keeps sums and products where float32 is exact.
    void bound() { value_ = add(concat("Mod<fmod = ", below(2), '>'), {value_, like(number(23))}); }

    void cast() {
        // float, uint8, int8, uint16, int16, int32, int64, double, uint32 and uint64
        const std::string type = oneOf({"1", "2", "3", "4", "5", "6", "7", "11", "12", "13"});
        const std::string small = add("Mod", {add("Cast<to = 7>", {value_}), number(100)});
        value_ = add("Cast<to = " + type + '>', {below(2) == 0 && type != "11" && type != "1" ? value_ : small});
        isWide_ = type == "11";
    }

    void transpose() {
        std::array<std::int64_t, 3> order = {0, 1, 2};
        const std::int64_t axis = below(2);
        std::swap(order.at(axis), order[2]);
        std::swap(sizes_.at(axis), sizes_[2]);
        value_ = add(concat("Transpose<perm = [", join(order, ",", std::identity()), "]>"), {value_});
    }

    std::string along(std::int64_t axis, const std::string& op) { return add(op, {value_, list({axis})}); }

    void arithmetic() {
        value_ = add(oneOf({"Add", "Sub", "Mul", "Max", "Min"}),
                     {value_, along(below(3), oneOf({"ReduceMax", "ReduceMin"}))});
        if (isWide_) {
            cast();
        } else {
            bound();
        }
    }

    void choose() {
        const std::string test = oneOf({"Less", "LessOrEqual", "Equal", "Greater", "GreaterOrEqual"});
        const std::string truths =
            add(oneOf({"And", "Or", "Xor"}),
                {add(test, {value_, like(number(2))}), add("Cast<to = 9>", {along(below(3), "ReduceMin")})});
        value_ = add("Where", {below(2) == 0 ? truths : add("Not", {truths}), value_,
                               add("Trilu", {value_, number(below(5) - 2)})});
    }

    void slice() {
        const std::int64_t axis = below(3);
        // The last few, the first few, every other one, and every third one backwards.
        constexpr std::array<std::array<std::int64_t, 3>, 4> ranges = {
            {{-3, 99'999, 1}, {0, 20, 1}, {0, 99'999, 2}, {-1, -99'999, -3}}};
        const auto& [start, end, step] = ranges.at(below(ranges.size()));
        value_ = add("Slice", {value_, list({start}), list({end}), list({axis}), list({step})});
        sizes_.at(axis) = open;
    }

    void grow() {
        const std::int64_t axis = below(3);
        const std::string tail = add("Slice", {value_, list({1}), list({4}), list({axis})});
        value_ = below(2) == 0 ? add(concat("Concat<axis = ", axis, '>'), {tail, value_})
                               : add("Pad", {value_, list({below(3), 1}), like(number(5)), list({axis})});
        sizes_.at(axis) = open;
    }

    void reshape() {
        const std::string last = add("Unsqueeze", {sizeOf(2), list({0})});
        const bool leads = below(2) == 0;
        value_ =
            add("Reshape", {value_, add("Concat<axis = 0>", {list({leads ? -1 : 1}), list({leads ? 1 : -1}), last})});
        sizes_ = {open, open, sizes_[2]};
    }

    void reduce() {
        const std::int64_t axis = below(3);
        const std::string bounded = add("Mod", {add("Cast<to = 6>", {value_}), add("Cast<to = 6>", {number(7)})});
        value_ = like(
            below(2) == 0
                ? add("CumSum<reverse = " + oneOf({"0", "1"}) + ", exclusive = " + oneOf({"0", "1"}) + '>',
                      {bounded, number(axis)})
                : add("Add", {bounded, add(oneOf({"ReduceSum", "ReduceMean", "ReduceL1"}), {bounded, list({axis})})}));
    }

    void count() { value_ = add("Add", {value_, like(add("Range", {number(0), sizeOf(2), number(1)}))}); }

    std::string extremes(std::int64_t axis) {
        return add(concat(oneOf({"ArgMax", "ArgMin"}), "<axis = ", axis, ", select_last_index = ", below(2), '>'),
                   {value_});
    }

    void pick() {
        const std::int64_t axis = below(3);
        const std::string backwards = add("Sub", {number(-1), add("Range", {number(0), sizeOf(axis), number(1)})});
        value_ = below(2) == 0
                     ? add(concat("Gather<axis = ", axis, '>'), {value_, backwards})
                     : add("Sub", {value_, add(concat("GatherElements<axis = ", axis, '>'), {value_, extremes(axis)})});
    }

    void scatter() {
        const std::int64_t axis = below(3);
        const std::string op =
            concat("ScatterElements<axis = ", axis, ", reduction = \"", oneOf({"none", "add", "min"}), "\">");
        value_ = add(op, {value_, extremes(axis), along(axis, "ReduceMin")});
    }

    void multiply() {
        if (sizes_[2] == open) {
            return;
        }
        const std::int64_t columns = 1 + below(20);
        std::vector<std::int64_t> weights(sizes_[2] * columns);
        std::ranges::generate(weights, [&] { return below(7) - 3; });
        const std::string small = add("Cast<to = 1>", {add("Mod", {add("Cast<to = 7>", {value_}), number(10)})});
        value_ =
            add("MatMul", {small, add("Cast<to = 1>", {add("Reshape", {list(weights), list({sizes_[2], columns})})})});
        sizes_[2] = columns;
        isWide_ = false;
    }

    void topK() {
        const std::int64_t axis = below(3);
        const std::string k = add("Min", {list({3}), add("Unsqueeze", {sizeOf(axis), list({0})})});
        const std::string values = concat('v', count_++);
        nodes_ += concat(values, ", ", values, "_at = TopK<axis = ", axis, ", largest = ", below(2), ">(", value_, ", ",
                         k, ")\n");
        value_ = add("Add", {values, like(values + "_at")});
        sizes_.at(axis) = open;
    }

    std::mt19937 random_;
    std::string nodes_;
    int count_ = 0;
    std::string value_ = "x";
    std::array<std::int64_t, 3> sizes_ = {open, open, 6};
    /// Whether it holds float64, which has no Mod.
    bool isWide_ = false;
};

} // namespace

std::string randomSizedGraph(unsigned seed) {
    return SizedGraphWriter(seed).write();
}

Tensor wholeNumbers(const std::vector<std::int64_t>& shape, unsigned seed) {
    std::mt19937 random(seed);
    Tensor tensor{{ElementType::F32, shape}};
    while (tensor.size() < tensor.elements()) {
        tensor.appendReal(static_cast<double>(random() % 19) - 9);
    }
    return tensor;
}

} // namespace tw::test
