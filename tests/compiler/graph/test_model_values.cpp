// Tasks with their folded weights, run through the reference, beside ONNX's definitions written out plainly.
#include "engine/runner/reference.h"
#include "tests/compiler/graph/text_model.h"

#include <QTest>

#include <array>
#include <cmath>

using namespace tw;
using namespace tw::graph;
using namespace tw::test;

namespace {

using Floats = std::vector<float>;

/// Turns each of `count` matrices of `rows` rows over: NCHW to NHWC, or back.
Floats transposed(const Floats& values, std::size_t count, std::size_t rows) {
    const std::size_t columns = values.size() / count / rows;
    Floats result(values.size());
    for (std::size_t index = 0; index < values.size(); ++index) {
        const std::size_t within = index % (rows * columns);
        result[index - within + within % columns * rows + within / columns] = values[index];
    }
    return result;
}

/// Runs the layers in their order through the reference, and the nodes that no layer took by folding them.
/// It throws if anything reads a value that was fused away or is not computed yet.
Tensor run(const TextModel& file) {
    const Model model = loadModel(file.path());
    Graph state = model.graph;
    for (Value& value : state.values) {
        value.constant = true;
    }
    for (const Layer& layer : model.layers) {
        for (const NodeId id : layer.nodes) {
            state.values[state.nodes[id].outputs.front()].constant = false;
        }
    }
    const auto set = [&](ValueId id, const Floats& floats) {
        Value& value = state.values[id];
        value.store({TensorType{value.type, fixedSizes(*value.shape)}, value.name, tensorOf({}, floats).bytes});
    };
    for (const ValueId input : state.inputs) {
        set(input, file.tensors().at(state.values[input].name).floats());
    }
    Constants values(state, Constants::budgetForWeights);
    for (const Layer& layer : model.layers) {
        const auto* conv = std::get_if<Conv2d>(&layer.op.shape);
        Operands operands{{}, foldedConstants(model.graph, layer)};
        for (const ValueId input : layer.inputs) {
            const Tensor& tensor = values.get(input);
            operands.inputs.push_back(conv != nullptr ? transposed(tensor.floats(), conv->n, tensor.shape[1])
                                                      : tensor.floats());
        }
        const Floats output = referenceOutput(parseOperator(specOf(layer.op)), operands);
        set(layer.output, conv != nullptr ? transposed(output, conv->n, output.size() / conv->n / conv->co) : output);
    }
    return values.get(state.outputs.front());
}

bool agree(const Tensor& found, const Tensor& expected) {
    return found.shape == expected.shape &&
           checkOutput(expected.floats(), found.floats(), toleranceFor(expected.floats())).badCount == 0;
}

struct Window {
    std::array<std::int64_t, 2> strides = {1, 1}, dilations = {1, 1};
    /// Top, left, bottom, right.
    std::array<std::int64_t, 4> pads = {};
};

Tensor plainConv(const Tensor& x, const Tensor& w, const Window& window = {}) {
    const auto outputs = [&](std::size_t axis) {
        const std::int64_t padded = x.shape[axis + 2] + window.pads[axis] + window.pads[axis + 2];
        return (padded - window.dilations[axis] * (w.shape[axis + 2] - 1) - 1) / window.strides[axis] + 1;
    };
    Tensor y{{.shape = {x.shape[0], w.shape[0], outputs(0), outputs(1)}}};
    const std::int64_t filtersPerGroup = w.shape[0] / (x.shape[1] / w.shape[1]);
    const std::int64_t taps = w.shape[2] * w.shape[3];
    const std::int64_t pixels = outputs(0) * outputs(1);
    for (std::int64_t index = 0; index < elementsOf(y.shape); ++index) {
        const std::int64_t image = index / pixels / w.shape[0];
        const std::int64_t filter = index / pixels % w.shape[0];
        double sum = 0;
        for (std::int64_t term = 0; term < w.shape[1] * taps; ++term) {
            const std::int64_t channel = filter / filtersPerGroup * w.shape[1] + term / taps;
            const std::int64_t row = index % pixels / outputs(1) * window.strides[0] - window.pads[0] +
                                     term % taps / w.shape[3] * window.dilations[0];
            const std::int64_t column =
                index % outputs(1) * window.strides[1] - window.pads[1] + term % w.shape[3] * window.dilations[1];
            if (row >= 0 && row < x.shape[2] && column >= 0 && column < x.shape[3]) {
                sum += x.at(((image * x.shape[1] + channel) * x.shape[2] + row) * x.shape[3] + column) *
                       w.at(filter * w.shape[1] * taps + term);
            }
        }
        y.appendReal(sum);
    }
    return y;
}

/// Replaces each element by function(element, its channel, its index).
template <typename Function>
Tensor mapped(const Tensor& tensor, const Function& function) {
    Tensor result{TensorType(tensor)};
    const std::size_t pixels = elementsOf(std::span(tensor.shape).subspan(2));
    for (std::size_t index = 0; index < tensor.size(); ++index) {
        result.appendReal(function(tensor.at(index), index / pixels % tensor.shape[1], index));
    }
    return result;
}

std::size_t unfusedNodes(const TextModel& model) {
    const std::vector<std::string> reasons = loadModel(model.path()).reasons;
    return std::count(reasons.begin(), reasons.end(), "not a tunable operator");
}

} // namespace

Q_DECLARE_METATYPE(Window)

class ModelValues : public QObject {
    Q_OBJECT

private slots:
    void conv_data() {
        QTest::addColumn<QString>("weights");
        QTest::addColumn<QString>("attributes");
        QTest::addColumn<Window>("window");
        const auto row = [](const char* weights, const char* attributes, const Window& window) {
            QTest::addRow("%s %s", weights, attributes) << weights << attributes << window;
        };
        // The input is 2x4x7x8. The pads that auto_pad stands for are worked out from ONNX's formula.
        row("6,4,3,3", "group=1", {});
        row("6,4,3,2", "auto_pad=\"NOTSET\", pads=[0,1,2,3]", {.pads = {0, 1, 2, 3}});
        row("6,4,3,3", "auto_pad=\"VALID\", strides=[2,3]", {.strides = {2, 3}});
        row("6,4,3,3", "auto_pad=\"SAME_UPPER\"", {.pads = {1, 1, 1, 1}});
        row("6,4,2,4", "auto_pad=\"SAME_UPPER\"", {.pads = {0, 1, 1, 2}});
        row("6,4,2,4", "auto_pad=\"SAME_LOWER\"", {.pads = {1, 2, 0, 1}});
        row("6,4,3,3", "auto_pad=\"SAME_UPPER\", strides=[2,2]", {.strides = {2, 2}, .pads = {1, 0, 1, 1}});
        row("6,4,3,3", "auto_pad=\"SAME_LOWER\", strides=[2,2]", {.strides = {2, 2}, .pads = {1, 1, 1, 0}});
        row("6,4,1,1", "auto_pad=\"SAME_UPPER\", strides=[4,4]", {.strides = {4, 4}});
        row("6,4,2,3", "auto_pad=\"SAME_LOWER\", dilations=[3,2]", {.dilations = {3, 2}, .pads = {2, 2, 1, 2}});
        row("6,2,3,3", "group=2, dilations=[2,1], strides=[1,2]", {.strides = {1, 2}, .dilations = {2, 1}});
        row("8,1,3,3", "group=4, pads=[1,1,1,1]", {.pads = {1, 1, 1, 1}});
    }

    void conv() {
        QFETCH(QString, weights);
        QFETCH(QString, attributes);
        QFETCH(Window, window);
        const QString text = "(float[2,4,7,8] x, float[%1] W) => (float[] y) { y = Conv<%2>(x, W) }";
        const TextModel model(text.arg(weights, attributes).toStdString());
        QVERIFY(agree(run(model), plainConv(model.tensors().at("x"), model.tensors().at("W"), window)));
    }

    void oneDimensionalConvAfterAPad() {
        const TextModel model(R"((float[2,3,9] x, float[4,3,4] W) => (float[] y) <int64[6] pads = {0,0,2,0,0,0}> {
            p = Pad(x, pads)  y = Conv<strides = [2], auto_pad = "SAME_UPPER">(p, W) })");
        QCOMPARE(tasksText(tasksOfModel(model.path())),
                 "conv2d:h=1,w=9,ci=3,co=4,kh=1,kw=4,n=2,stride_h=1,stride_w=2,pad_left=3,pad_right=2");
        Tensor x = model.tensors().at("x");
        Tensor w = model.tensors().at("W");
        x.shape = {2, 3, 1, 9};
        w.shape = {4, 3, 1, 4};
        Tensor expected = plainConv(x, w, {.strides = {1, 2}, .pads = {0, 3, 0, 2}});
        expected.shape = {2, 4, 6};
        QVERIFY(agree(run(model), expected));
    }

    void channelStepsAreFoldedIntoWeightsAndBias() {
        const TextModel model(R"((float[2,3,5,4] x, float[2,6,5,4] skip, float[6,3,1,1] W, float[6] B, float[6] Scale,
            float[6] Shift, float[6] Mean, float[6] Var, float[6,1,1] C, float[1,6,1,1] Vd, float[6,1,1] Slope)
            => (float[] y) <float half = {0.5}> {
            c = Conv(x, W, B)  n = BatchNormalization<epsilon = 0.1>(c, Scale, Shift, Mean, Var)  m = Mul(half, n)
            s = Sub(C, m)  d = Div(s, Vd)  a = Add(skip, d)  t = Sub(a, C)  y = PRelu(t, Slope) })");
        QCOMPARE(unfusedNodes(model), 0U);
        const auto& tensors = model.tensors();
        const auto expected = [&](double sum, std::size_t channel, std::size_t index) {
            const auto of = [&](const char* name) { return tensors.at(name).at(channel); };
            const double normal = (sum + of("B") - of("Mean")) / std::sqrt(of("Var") + 0.1) * of("Scale") + of("Shift");
            const double value = (of("C") - 0.5 * normal) / of("Vd") + tensors.at("skip").at(index) - of("C");
            return value < 0 ? value * of("Slope") : value;
        };
        QVERIFY(agree(run(model), mapped(plainConv(tensors.at("x"), tensors.at("W")), expected)));
    }

    void aBlockWhoseShortcutComesLater() {
        const TextModel model(R"((float[1,3,4,5] x, float[3,3,1,1] A, float[3,3,1,1] B, float[3,3,1,1] S)
            => (float[] y) <float low = {-0.25}, float high = {0.5}> {
            a = Conv(x, A)  leaky = LeakyRelu<alpha = 0.2>(a)  b = Conv(leaky, B)  clipped = Clip(b, low, high)
            shortcut = Conv(x, S)  y = Add(clipped, shortcut) })");
        QCOMPARE(unfusedNodes(model), 0U);
        const auto& tensors = model.tensors();
        const Tensor leaky = mapped(plainConv(tensors.at("x"), tensors.at("A")),
                                    [](double value, auto, auto) { return value < 0 ? 0.2 * value : value; });
        const Tensor shortcut = plainConv(tensors.at("x"), tensors.at("S"));
        const auto expected = [&](double value, auto, std::size_t index) {
            return std::clamp(value, -0.25, 0.5) + shortcut.at(index);
        };
        QVERIFY(agree(run(model), mapped(plainConv(leaky, tensors.at("B")), expected)));
    }

    void gemm_data() {
        QTest::addColumn<bool>("transA");
        QTest::addColumn<bool>("transB");
        QTest::addColumn<QString>("right");
        QTest::addColumn<QString>("addend");
        for (const bool transA : {false, true}) {
            for (const bool transB : {false, true}) {
                for (const char* right : {"B", "b"}) {
                    for (const char* addend :
                         {"float C", "float[4] C", "float[3,1] C", "float[3,4] C", "float[3,4] c", "float[1,4] c"}) {
                        QTest::addRow("%d %d %s %s", transA, transB, right, addend)
                            << transA << transB << right << addend;
                    }
                }
            }
        }
    }

    void gemm() {
        QFETCH(bool, transA);
        QFETCH(bool, transB);
        QFETCH(QString, right);
        QFETCH(QString, addend);
        const std::string bName = right.toStdString();
        const std::string cName = addend.right(1).toStdString();
        const TextModel model(concat("(float[", transA ? "5,3" : "3,5", "] a, float[", transB ? "4,5" : "5,4", "] ",
                                     bName, ", ", addend.toStdString(),
                                     ") => (float[] y) { g = Gemm<alpha = 0.5, beta = -2.0, ", "transA = ", int{transA},
                                     ", transB = ", int{transB}, ">(a, ", bName, ", ", cName, ")  y = Relu(g) }"));
        QVERIFY(tasksText(tasksOfModel(model.path()))
                    .startsWith(right == "B" ? "dense:m=3,n=4,k=5" : "matmul:m=3,n=4,k=5"));
        const Tensor& a = model.tensors().at("a");
        const Tensor& b = model.tensors().at(bName);
        const Tensor& c = model.tensors().at(cName);
        const auto expected = [&](double, std::size_t column, std::size_t index) {
            const std::size_t row = index / 4;
            double sum = 0;
            for (std::size_t k = 0; k < 5; ++k) {
                sum += a.at(transA ? k * 3 + row : row * 5 + k) * b.at(transB ? column * 5 + k : k * 4 + column);
            }
            return std::max(0.0, 0.5 * sum - 2 * c.at(c.size() == 3 ? row : index % c.size()));
        };
        QVERIFY(agree(run(model), mapped(tensorOf({.shape = {3, 4}}, Floats(12)), expected)));
    }
};

QTEST_GUILESS_MAIN(ModelValues)
#include "test_model_values.moc"
