// Ties, constant rows, NaNs and long axes: compiled and folded results against values worked out here.
#include "engine/compiler/program/program.h"
#include "tests/compiler/program/compiled_model.h"

#include <QTest>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <random>

using namespace tw;
using namespace tw::test;

namespace {

constexpr float notANumber = std::numeric_limits<float>::quiet_NaN();
constexpr float infinity = std::numeric_limits<float>::infinity();

std::vector<Floats> runOn(const TextModel& model, const Floats& x, std::optional<Isa> isa = {}) {
    return runCompiled({.model = model.path()}, {{"x", tensorOf({}, x)}}, isa);
}

Floats ramp(std::int64_t size) {
    Floats values(size);
    std::iota(values.begin(), values.end(), 0.0F);
    return values;
}

Floats noise(std::int64_t size, float centre, float spread) {
    std::mt19937 random(1);
    Floats values(size);
    std::ranges::generate(values, [&] { return centre + spread * (static_cast<float>(random() % 2001) / 1000 - 1); });
    return values;
}

/// A model whose outputs are y0, y1 and so on.
std::string modelOf(const std::string& inputs, const std::string& constants, const std::vector<std::string>& nodes) {
    std::vector<std::string> outputs;
    std::string body;
    for (const std::string& node : nodes) {
        body += concat('y', outputs.size(), " = ", node, '\n');
        outputs.push_back(concat("float[] y", outputs.size()));
    }
    return concat('(', inputs, ") => (", join(outputs, ", "), ") ", constants.empty() ? "" : '<' + constants + '>',
                  " {", body, '}');
}

/// The entries of all tables that a library or its weights would hold.
std::size_t tableEntriesOf(const TextModel& model) {
    const network::Program program = network::lower(graph::loadModel(model.path()));
    std::size_t entries = 0;
    for (const network::Buffer& buffer : program.buffers) {
        entries += buffer.place == network::Buffer::Place::Weights ? buffer.elements.fixed() : 0;
    }
    return entries;
}

struct Fraction {
    std::int64_t over = 0, under = 1;

    std::int64_t floor() const { return over / under - (over % under < 0 ? 1 : 0); }
    std::int64_t ceil() const { return -Fraction{-over, under}.floor(); }
};

/// ONNX's formulas, for an axis that is resized from `from` to `to` pixels.
Fraction sourceOf(std::string_view transform, std::int64_t x, std::int64_t from, std::int64_t to) {
    if (transform == "asymmetric") {
        return {x * from, to};
    }
    if (transform == "align_corners") {
        return {x * (from - 1), to - 1};
    }
    return {(2 * x + 1) * from - (transform == "tf_half_pixel_for_nn" ? 0 : to), 2 * to};
}

std::int64_t nearestTo(std::string_view rule, Fraction x) {
    if (rule == "round_prefer_floor") {
        return Fraction{2 * x.over - x.under, 2 * x.under}.ceil();
    }
    return rule == "floor"  ? x.floor()
           : rule == "ceil" ? x.ceil()
                            : Fraction{2 * x.over + x.under, 2 * x.under}.floor();
}

Floats standardised(const Floats& row, double epsilon) {
    const auto count = static_cast<double>(row.size());
    const double mean = std::accumulate(row.begin(), row.end(), 0.0) / count;
    double squares = 0;
    for (const float value : row) {
        squares += (value - mean) * (value - mean);
    }
    Floats result;
    for (const float value : row) {
        result.push_back(static_cast<float>((value - mean) / std::sqrt(squares / count + epsilon)));
    }
    return result;
}

} // namespace

class TestAwkwardValues : public QObject {
    Q_OBJECT

private slots:
    void nearestResizeDecidesTiesExactly_data() {
        QTest::addColumn<int>("from");
        QTest::addColumn<int>("to");
        QTest::addColumn<bool>("byScale");
        for (const auto& [from, to] : {std::pair(28, 38), {14, 46}, {26, 22}, {82, 14}, {6000, 14000}}) {
            QTest::addRow("%d to %d", from, to) << from << to << false;
        }
        QTest::newRow("by 1.75") << 28 << 49 << true;
        QTest::newRow("by a third") << 30 << 10 << true;
    }

    void nearestResizeDecidesTiesExactly() {
        QFETCH(int, from);
        QFETCH(int, to);
        QFETCH(bool, byScale);
        std::vector<std::string> nodes;
        std::vector<Floats> expected;
        for (const char* transform : {"half_pixel", "pytorch_half_pixel", "half_pixel_symmetric", "asymmetric",
                                      "align_corners", "tf_half_pixel_for_nn"}) {
            for (const char* rule : {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}) {
                nodes.push_back(concat("Resize<coordinate_transformation_mode = \"", transform, "\", nearest_mode = \"",
                                       rule, byScale ? "\">(x, , scale)" : "\">(x, , , size)"));
                Floats& pixels = expected.emplace_back();
                for (int x = 0; x < to; ++x) {
                    const std::int64_t pixel = nearestTo(rule, sourceOf(transform, x, from, to));
                    pixels.push_back(static_cast<float>(std::clamp<std::int64_t>(pixel, 0, from - 1)));
                }
            }
        }
        const std::string constants = concat("int64[1] size = {", to, "}, float[1] scale = {",
                                             QString::number(1.0 * to / from, 'f', 12).toStdString(), "}");
        const TextModel model(modelOf(concat("float[", from, "] x"), constants, nodes), 19);
        VERIFY_CLOSE(runOn(model, ramp(from)), expected, 0);
    }

    void aCropKeepsItsLastPixelAndFillsWhatIsOutside() {
        const std::string crop = R"(Resize<mode = "linear", coordinate_transformation_mode = "tf_crop_and_resize",
                                           extrapolation_value = 99.0>(x, )";
        const TextModel model(
            modelOf("float[11] x",
                    "int64[1] size = {4}, float[2] a = {0.1, 1.0}, float[2] b = {1.5, -1.5}, double[2] c = {2, 3}",
                    {crop + "a, , size)", crop + "b, , size)", crop + "c, , size)"}));
        VERIFY_CLOSE(runOn(model, ramp(11)), (std::vector<Floats>{{1, 4, 7, 10}, {99, 5, 99, 99}, {99, 99, 99, 99}}),
                     1e-7);
    }

    void aLargeMeanCostsNormalisationNoDigits_data() {
        QTest::addColumn<int>("size");
        QTest::addColumn<float>("centre");
        QTest::addColumn<float>("spread");
        QTest::newRow("0.7") << 768 << 0.7F << 0.0F;
        QTest::newRow("1234.567") << 771 << 1234.567F << 0.0F;
        QTest::newRow("huge") << 100 << -3e38F << 0.0F;
        QTest::newRow("long") << 300'001 << 20.7F << 0.0F;
        QTest::newRow("nearly constant") << 771 << 10'000.0F << 0.01F;
        QTest::newRow("long and nearly constant") << 300'001 << 1e6F << 1.0F;
    }

    void aLargeMeanCostsNormalisationNoDigits() {
        QFETCH(int, size);
        QFETCH(float, centre);
        QFETCH(float, spread);
        const TextModel model(modelOf(concat("float[1,1,", size, "] x"), "float[1] one = {1.0}, float[1] zero = {0.0}",
                                      {"LayerNormalization<epsilon = 0.000000000001>(x, one)",
                                       "InstanceNormalization<epsilon = 0.000000000001>(x, one, zero)"}));
        const Floats x = noise(size, centre, spread);
        for (const Isa isa : everyWidth()) {
            VERIFY_CLOSE(runOn(model, x, isa), std::vector(2, standardised(x, 1e-12)), 1e-5);
        }
    }

    void theMeanOfEqualValuesIsThatValue() {
        const TextModel model(
            modelOf("float[1,3,771] x", "int64[1] last = {-1}, int64[1] middle = {1}",
                    {"ReduceMean(x, last)", "GlobalAveragePool(x)", "ReduceMean(x, middle)", "Sub(x, y0)"}));
        for (const float value : {0.7F, 1234.567F, 3e38F}) {
            const std::vector<Floats> expected = {Floats(3, value), Floats(3, value), Floats(771, value), Floats(2313)};
            VERIFY_CLOSE(runOn(model, Floats(2313, value)), expected, 0);
        }
    }

    void aLongSumDoesNotDrift() {
        const TextModel model(modelOf("float[1000000] x", "", {"ReduceSum(x)"}));
        VERIFY_CLOSE(runOn(model, Floats(1'000'000, 0.1F)), {{100'000}}, 1e-7);
    }

    void maximaAndMinimaPassANanOn() {
        const std::string constants =
            "float[1] c = {0.5}, float low = {0.0}, int64[1] last = {2}, int64[1] middle = {1}";
        const std::vector<std::string> foldable = {"Max(x, c)",
                                                   "Max(c, x)",
                                                   "Min(x, c)",
                                                   "Min(c, c, x)",
                                                   "Relu(x)",
                                                   "Clip(x, low, c)",
                                                   "ReduceMax(x, last)",
                                                   "ReduceMin(x, last)",
                                                   "ReduceMax(x, middle)",
                                                   "ReduceMin(x, middle)",
                                                   "ReduceMax<keepdims = 0>(x)",
                                                   "Clip(c, y10)",
                                                   "Clip(c, , y10)"};
        std::vector<std::string> nodes = foldable;
        nodes.insert(nodes.end(), {"HardSigmoid(x)", "HardSwish(x)", "Softplus(x)", "GlobalMaxPool(x)", "Softmax(x)",
                                   "MaxPool<kernel_shape = [3], pads = [1,1]>(x)"});
        // Row i has its NaN in column i, and the last row and column have none.
        constexpr std::size_t size = 70;
        Floats x = noise(size * size, 0, 1);
        for (std::size_t row = 0; row + 1 < size; ++row) {
            x[row * size + row] = notANumber;
        }
        const auto nansIn = [](const std::vector<Floats>& outputs) {
            std::vector<std::size_t> counts(outputs.size());
            std::ranges::transform(outputs, counts.begin(), [](const Floats& values) {
                return std::ranges::count_if(values, [](float value) { return std::isnan(value); });
            });
            return counts;
        };
        std::vector<std::size_t> expected(nodes.size(), size - 1);
        expected[10] = expected[11] = expected[12] = 1;
        expected[17] = (size - 1) * size;
        expected[18] = 3 * (size - 1) - 1;
        const std::string input = concat("float[1,", size, ',', size, "] x");
        for (const Isa isa : everyWidth()) {
            QCOMPARE(nansIn(runOn(TextModel(modelOf(input, constants, nodes)), x, isa)), expected);
        }
        expected.resize(foldable.size());
        const TextModel folded(modelOf(input, constants, foldable));
        QCOMPARE(nansIn(runFolded(folded.path(), {{"x", tensorOf({.shape = {1, size, size}}, x)}})), expected);
    }

    void powersOfSpecialValuesAreThoseOfC() {
        const Floats values = {0, 1, -1, 0.5, -2, 3, 1.5, -0.75, infinity, -infinity, notANumber};
        const TextModel model(modelOf("float[11] x", "int64[1] last = {1}, float half = {0.5}",
                                      {"Unsqueeze(x, last)", "Pow(y0, x)", "Pow(x, half)"}));
        const std::vector<Floats> found = runOn(model, values);
        for (std::size_t base = 0; base < values.size(); ++base) {
            VERIFY_CLOSE({{found[2][base]}}, {{std::pow(values[base], 0.5F)}}, 1e-6);
            for (std::size_t power = 0; power < values.size(); ++power) {
                VERIFY_CLOSE({{found[1][base * values.size() + power]}}, {{std::pow(values[base], values[power])}},
                             1e-6);
            }
        }
    }

    void anInfinityAtThePaddingStaysOne() {
        const TextModel model(modelOf("float[1,1,4] x", "", {"AveragePool<kernel_shape = [3], pads = [1,1]>(x)"}));
        VERIFY_CLOSE(runOn(model, {infinity, 1, 2, 3}), (std::vector<Floats>{{infinity, infinity, 2, 2.5}}), 1e-6);
    }

    void aWindowWiderThanItsInputCountsOnlyPixelsAndPadding() {
        const std::string wide = "kernel_shape = [4], strides = [2]";
        const std::string counting = "AveragePool<count_include_pad = 1, ";
        const std::string graph =
            modelOf("float[1,1,3] x", "",
                    {concat("MaxPool<", wide, ">(x)"), concat("AveragePool<", wide, ">(x)"),
                     concat(counting, wide, ">(x)"), concat(counting, wide, ", ceil_mode = 1>(x)"),
                     counting + "kernel_shape = [6], strides = [3], pads = [1,1]>(x)"});
        for (const int opset : {12, 19}) {
            VERIFY_CLOSE(runOn(TextModel(graph, opset), {1, 2, 6}), (std::vector<Floats>{{6}, {3}, {3}, {3}, {1.8F}}),
                         1e-6);
        }
    }

    void poolingALongAxisTakesNoLargeTable() {
        constexpr std::int64_t size = 50'000;
        const std::string window = "kernel_shape = [101], strides = [2], pads = [50,40]>(x)";
        const TextModel model(
            modelOf(concat("float[1,1,", size, "] x"), "",
                    {"AveragePool<" + window, "AveragePool<count_include_pad = 1, " + window, "MaxPool<" + window}));
        QVERIFY(tableEntriesOf(model) < 100);
        const Floats x = noise(size, -2, 1);
        std::vector<Floats> expected(3);
        for (std::int64_t start = -50; start + 101 <= size + 40; start += 2) {
            const std::span inside(x.begin() + std::max<std::int64_t>(start, 0),
                                   x.begin() + std::min(start + 101, size));
            const double sum = std::accumulate(inside.begin(), inside.end(), 0.0);
            expected[0].push_back(static_cast<float>(sum / static_cast<double>(inside.size())));
            expected[1].push_back(static_cast<float>(sum / 101));
            expected[2].push_back(std::ranges::max(inside));
        }
        VERIFY_CLOSE(runOn(model, x), expected, 1e-5);
    }

    void paddingALongAxisTakesNoLargeTable() {
        const TextModel model(modelOf("float[2,50000] x", "int64[4] pads = {1,200,0,100}",
                                      {R"(Pad<mode = "reflect">(x, pads))", R"(Pad<mode = "edge">(x, pads))",
                                       R"(Pad<mode = "wrap">(x, pads))"}),
                              19);
        QVERIFY(tableEntriesOf(model) < 100);
        VERIFY_CLOSE(runCompiled(model), runFolded(model), 0);
    }

    void resizingALongAxisTakesNoLargeTable() {
        constexpr std::int64_t from = 48'000;
        constexpr std::int64_t to = 112'000;
        const TextModel model(modelOf(concat("float[", from, "] x"), concat("int64[1] size = {", to, '}'),
                                      {R"(Resize<mode = "linear">(x, , , size))"}));
        QVERIFY(tableEntriesOf(model) < 100);
        const Floats x = noise(from, 0, 1);
        Floats expected;
        for (std::int64_t output = 0; output < to; ++output) {
            const Fraction at = sourceOf("half_pixel", output, from, to);
            const auto share = static_cast<float>(at.over - at.floor() * at.under) / static_cast<float>(at.under);
            expected.push_back(
                std::lerp(x[std::max<std::int64_t>(at.floor(), 0)], x[std::min(at.floor() + 1, from - 1)], share));
        }
        VERIFY_CLOSE(runOn(model, x), {expected}, 1e-6);
    }

    void constantsAreFoldedInTheirOwnType_data() {
        QTest::addColumn<QString>("nodes");
        QTest::addColumn<float>("expected");
        const auto row = [](const char* nodes, float expected) { QTest::newRow(nodes) << nodes << expected; };
        // `large` is 2^40 + 1, which no float32 holds, and `odd` is 2^62 + 1, which no float64 holds.
        row("c = Sub(large, base)", 1);
        row("a = Mul(large, large) b = Mul(large, base) d = Sub(a, b) c = Div(d, base)", 1);
        row("a = Concat<axis = 0>(large, base) b = Transpose(a) d = Gather(b, zero) c = Sub(d, base)", 1);
        row("a = Pad(large, pads) b = ReduceSum(a) c = Sub(b, base)", 1);
        row("a = Cast<to = 1>(large) b = Cast<to = 11>(a) c = Sub(b, base)", 0);
        row("a = Cast<to = 7>(large) c = Mod(a, two)", 1);
        row("c = Sub(odd, even)", 1);
        row("a = Neg(odd) b = Abs(a) d = Max(even, b) c = Mod(d, two)", 1);
        row("a = Neg(odd) c = Mod<fmod = 1>(a, two)", -1);
        row("a = Equal(odd, even) b = Where(a, even, odd) d = Clip(b, two) c = Sub(d, even)", 1);
        row("a = Concat<axis = 0>(even, odd) b = ReduceMax(a) c = Sub(b, even)", 1);
        row("a = Div(odd, one) b = MatMul(a, one) c = Sub(b, even)", 1);
        row("a = Pow(odd, two) c = Mod(a, ten)", 3);
        row("a = Range(even, odd, one) c = Size(a)", 1);
        row("a = Neg(one) b = Cast<to = 13>(a) d = Cast<to = 13>(odd) c = Div(b, d)", 3);
    }

    void constantsAreFoldedInTheirOwnType() {
        QFETCH(QString, nodes);
        QFETCH(float, expected);
        const TextModel model(R"((float[1] x) => (float[] y)
            <double[1] large = {1099511627777}, double[1] base = {1099511627776}, int64[1] odd = {4611686018427387905},
             int64[1] even = {4611686018427387904}, int64[1] zero = {0}, int64[1] one = {1}, int64[1] two = {2},
             int64[1] ten = {10}, int64[2] pads = {1,1}> {)" +
                              nodes.toStdString() + " f = Cast<to = 1>(c) y = Add(x, f) }");
        VERIFY_CLOSE(runOn(model, {0}), {{expected}}, 0);
    }

    void halvingAnImageOfBytesDoesNotOverflow() {
        const TextModel model(R"((uint8[1,1,2,2] x) => (uint8[] y) <float[4] scales = {1, 1, 0.5, 0.5}> {
            y = Resize<mode = "linear">(x, , scales) })");
        const NamedTensors inputs{{"x", tensorOf<std::uint8_t>({ElementType::U8, {1, 1, 2, 2}}, {200, 220, 240, 140})}};
        const std::vector expected{tensorOf<std::uint8_t>({ElementType::U8, {1, 1, 1, 1}}, {200})};
        VERIFY_TENSORS(CompiledModel({.model = model.path()}).run(inputs), expected, 0);
        VERIFY_TENSORS(foldedOutputs(model.path(), inputs), expected, 0);
    }

    void aKernelReadsNothingButFloats_data() {
        QTest::addColumn<QString>("inputs");
        QTest::addColumn<QString>("nodes");
        const auto row = [](const char* inputs, const char* nodes) { QTest::newRow(nodes) << inputs << nodes; };
        row("int8[4] b", "y = Conv(x, W, b)");
        row("float[4] a", "b = Unheard(a) y = Conv(x, W, b)");
    }

    void aKernelReadsNothingButFloats() {
        QFETCH(QString, inputs);
        QFETCH(QString, nodes);
        const TextModel model(
            QString("(float[1,3,2,2] x, float[4,3,1,1] W, %1) => (float[] y) { %2 }").arg(inputs, nodes).toStdString());
        QCOMPARE(tasksOfModel(model.path(), {}).blockers.size(), 1);
    }

    void aRecurrentLayerNeedsItsWeights() {
        const TextModel model("(float[2,1,3] x, float[1,5,5] R) => (float[] y) { y = RNN<hidden_size = 5>(x, , R) }");
        VERIFY_CONTAINS(refusalOf([&] { CompiledModel({.model = model.path()}); }), "node 'y' (RNN)");
    }

    void aHugeProductOfConstantsIsAKernel() {
        const TextModel model(R"((float[1] x, float[256,256,3,3] W) => (float[] y) <int64[4] shape = {1,256,96,96}> {
            image = ConstantOfShape(shape)  c = Conv(image, W)  y = Add(c, x) })");
        const TaskList list = tasksOfModel(model.path(), {});
        VERIFY_CONTAINS(tasksText(list), "conv2d:h=96");
        QCOMPARE(list.exportable, true);
    }

    void theModelsOwnFunctionsAreInlined() {
        const TextModel model(
            R"((float[2] x) => (float[] y) { a = own.Twice<slope = 0.5>(x)  y = own.Leak<slope = 3.0>(a) }
            <domain: "own", opset_import: ["" : 18, "own" : 1]>
            Twice<slope>(x) => (y) { a = own.Leak<slope: float = @slope>(x)  y = own.Leak<slope: float = @slope>(a) }
            <domain: "own", opset_import: ["" : 18]>
            Leak<slope>(x) => (y) { y = LeakyRelu<alpha: float = @slope>(x) })");
        VERIFY_CLOSE(runOn(model, {-8, 5}), (std::vector<Floats>{{-6, 5}}), 0);
    }
};

QTEST_GUILESS_MAIN(TestAwkwardValues)
#include "test_awkward_values.moc"
