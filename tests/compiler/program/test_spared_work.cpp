// Copies and rows that a model is spared. Each graph must still give what folding its own nodes gives.
#include "tests/compiler/program/compiled_model.h"

#include <QTest>

using namespace tw;
using namespace tw::test;

namespace {

/// The operators of the steps that call no kernel.
QString plainStepsOf(const TunedModel& model) {
    std::vector<std::string> ops;
    for (const network::Step& step : model.program.steps) {
        if (step.call() == nullptr) {
            ops.push_back(step.op);
        }
    }
    return QString::fromStdString(join(ops, " "));
}

} // namespace

class TestSparedWork : public QObject {
    Q_OBJECT

private slots:
    void concatenations_data() {
        QTest::addColumn<QString>("nodes");
        QTest::addColumn<QString>("steps");
        const auto row = [](const char* name, const char* nodes, const char* steps) {
            QTest::newRow(name) << nodes << steps;
        };
        row("two branches", "b = Conv<pads=[1,1,1,1]>(a, K) c = Concat<axis=1>(a, b) y = Conv(c, Two)", "");
        row("cross stage",
            "t = Conv(x, Twice) p, q = Split<axis=1, num_outputs=2>(t) r = Conv<pads=[1,1,1,1]>(q, K) s = Add(r, q) "
            "u = Conv<pads=[2,2,2,2], dilations=[2,2]>(s, K) c = Concat<axis=1>(p, q, s, u) y = Conv(c, Four)",
            "");
        row("halves swapped",
            "t = Conv(x, Twice) p, q = Split<axis=1, num_outputs=2>(t) c = Concat<axis=1>(q, p, a, a) y = Conv(c, "
            "Four)",
            "Split+Concat Split+Concat Split+Concat");
        row("dense block",
            "b = Conv(a, W) c = Concat<axis=1>(a, b) d = Conv(c, Two) e = Conv(d, W) f = Concat<axis=-3>(d, c, e) y = "
            "Conv(f, Four)",
            "");
        row("pyramid of pools",
            "b = MaxPool<kernel_shape=[3,3], pads=[1,1,1,1]>(a) c = Concat<axis=1>(a, b) y = Conv(c, Two)", "MaxPool");
        row("skip connection",
            "s = Conv<strides=[2,2], pads=[1,1,1,1]>(a, K) b = Resize<mode=\"linear\">(s, , twice) c = "
            "Concat<axis=1>(b, a) y = Conv(c, Two)",
            "Resize Resize");
        row("a part of two",
            "b = Conv(a, W) c = Concat<axis=1>(a, b) d = Concat<axis=1>(b, a) e = Conv(c, Two) f = Conv(d, Two) y = "
            "Mul(e, f)",
            "Concat Concat");
        row("a reader that takes no slices", "b = Conv<group=10>(a, D) c = Concat<axis=1>(a, b) y = Conv(c, Two)",
            "Layout Concat");
        row("a broadcast image",
            "g = GlobalMaxPool(a) s = Shape(a) e = Expand(g, s) b = Conv(e, W) c = Concat<axis=1>(a, b) y = Conv(c, "
            "Two)",
            "GlobalMaxPool Expand");
        row("along the lines", "b = Conv(a, W) c = Concat<axis=2>(a, b) y = Conv(c, W)", "Concat Concat");
        row("as the output", "b = Conv(a, W) y = Concat<axis=1>(a, b)", "");
    }

    void concatenations() {
        QFETCH(QString, nodes);
        QFETCH(QString, steps);
        const TextModel model(R"((float[2,10,6,14] x, float[10,10,1,1] W, float[10,10,3,3] K, float[10,1,1,1] D,
            float[20,10,1,1] Twice, float[10,20,1,1] Two, float[10,40,1,1] Four) => (float[] y)
            <float[4] twice = {1.0, 1.0, 2.0, 2.0}> { w = Conv(x, W) a = Relu(w) )" +
                              nodes.toStdString() + '}');
        const std::vector<Tensor> expected = foldedOutputs(model.path(), model.tensors());
        for (unsigned seed = 0; seed < 3; ++seed) {
            CompiledModel compiled(withRandomConfigs({.model = model.path(), .threads = 1 + seed},
                                                     seed + static_cast<unsigned>(nodes.size())));
            VERIFY_TENSORS(compiled.run(model.tensors()), expected, 2e-5);
            // The first and the last step turn the model's input and its output.
            QCOMPARE(plainStepsOf(compiled.model).section(' ', 1, -2), steps);
        }
    }

    void rows_data() {
        QTest::addColumn<QString>("nodes");
        QTest::addColumn<QString>("tasks");
        const auto row = [](const char* name, const char* nodes, const char* tasks) {
            QTest::newRow(name) << nodes << tasks;
        };
        const char* const pruned = "dense:m=2,n=12,k=8";
        const char* const whole = "dense:m=16,n=12,k=8";
        row("the first token", "m = MatMul(x, W) y = Gather<axis=1>(m, first)", pruned);
        row("the last token", "m = MatMul(x, W) t = Tanh(m) y = Gather<axis=-2>(t, last)", pruned);
        row("a sample", "m = MatMul(x, W) y = Gather(m, last)", "dense:m=8,n=12,k=8");
        row("normalised, with a skip",
            "n = LayerNormalization(x, V) m = MatMul(n, W) a = Mul(m, z) b = Sub(a, P) c = Mul(b, z) y = "
            "Gather<axis=1>(c, last)",
            pruned);
        row("normalised by parts",
            "m = MatMul(x, W) r = ReduceMean(m, last) d = Sub(m, r) y = Gather<axis=1>(d, first)", pruned);
        row("its sizes are read",
            "m = MatMul(x, W) g = Gather<axis=1>(m, first) s = Shape(m) n = Gather(s, rows) f = Cast<to=1>(n) "
            "z1 = Size(m) h = Cast<to=1>(z1) d = Div(g, f) y = Mul(d, h)",
            pruned);
        row("a mean of the rows", "m = MatMul(x, W) r = ReduceMean(m, rows) d = Sub(m, r) y = Gather<axis=1>(d, first)",
            whole);
        row("normalised over the rows",
            "m = MatMul(x, W) n = LayerNormalization<axis=1>(m, P) y = Gather<axis=1>(n, first)", whole);
        row("a column", "m = MatMul(x, W) y = Gather<axis=2>(m, first)", whole);
        row("two readers", "m = MatMul(x, W) a = Gather<axis=1>(m, last) y = Mul(a, m)", whole);
        row("two rows", "m = MatMul(x, W) y = Gather<axis=1>(m, both)", whole);
    }

    void rows() {
        QFETCH(QString, nodes);
        QFETCH(QString, tasks);
        const auto modelWith = [&](const char* outputs) {
            return TextModel(
                concat("(float[2,8,8] x, float[2,8,12] z, float[8,12] W, float[8] V, float[8,12] P) => (", outputs,
                       ") <int64 first = {0}, int64[1] last = {-1}, int64[1] rows = {1}, int64[2] both = {0, 3}> {",
                       nodes.toStdString(), "}"));
        };
        const TextModel model = modelWith("float[] y");
        QCOMPARE(tasksText(tasksOfModel(model.path())), tasks);
        // Folding would follow the pruned graph too, so the reference has to give all of `m`.
        VERIFY_CLOSE(runCompiled(model), {runFolded(modelWith("float[] y, float[] m")).front()}, 1e-5);
    }

    void anOpenLengthIsPrunedToItsLastRow() {
        const auto modelWith = [](const char* outputs) {
            return TextModel(
                concat("(float[b,n,8] x, float[8,12] W) => (", outputs,
                       ") <int64 last = {-1}> { m = MatMul(x, W) t = Tanh(m) y = Gather<axis=1>(t, last) }"));
        };
        const TextModel model = modelWith("float[] y");
        const TextModel whole = modelWith("float[] y, float[] m");
        const ModelOptions sizes = parseModelOptions({"b=2", "n=1..9"}, {});
        QCOMPARE(tasksText(tasksOfModel(model.path(), sizes)), "dense:m=2,n=12,k=8");
        CompiledModel compiled({.model = model.path(), .sizes = sizes});
        for (const std::int64_t n : {1, 4, 9}) {
            const NamedTensors inputs = {{"x", noiseOf({2, n, 8})}};
            const ModelOptions fixed = parseModelOptions({"b=2", concat("n=", n)}, {});
            VERIFY_TENSORS(compiled.run(inputs), {foldedOutputs(whole.path(), inputs, fixed).front()}, 1e-5);
        }
    }

    void resultsOverwriteOnlyWhatIsDead_data() {
        QTest::addColumn<QString>("nodes");
        QTest::addColumn<int>("tensors");
        const auto row = [](const char* name, const char* nodes, int tensors) {
            QTest::newRow(name) << nodes << tensors;
        };
        row("a residual", "b = MatMul(x, W) c = Add(b, a)", 1);
        row("a residual that is the input too", "b = MatMul(a, W) c = Add(b, a)", 2);
        row("a residual that is needed later", "b = MatMul(x, W) d = Add(b, a) c = Mul(d, a)", 2);
        row("a gate", "c = Mul(a, g)", 1);
        row("a transposed operand", "t = Transpose(a) c = Mul(t, g)", 2);
        row("an operand beside its transpose", "t = Transpose(a) c = Mul(t, a)", 2);
    }

    void resultsOverwriteOnlyWhatIsDead() {
        QFETCH(QString, nodes);
        QFETCH(int, tensors);
        const TextModel model(
            "(float[32,32] x, float[32] g, float[32,32] W) => (float[] y) { m = MatMul(x, W) a = Relu(m) " +
            nodes.toStdString() + " y = MatMul(c, W) }");
        CompiledModel compiled({.model = model.path()});
        VERIFY_CLOSE(floatsOf(compiled.run(model.tensors())), runFolded(model), 1e-5);
        QCOMPARE(compiled.built.scratchBytes, tensors * 32 * 32 * 4);
    }

    void aMeanOfLinesIsThatOfTheImage() {
        const TextModel model(
            "(float[2,3,5,17] x, float[11,3,1,1] W) => (float[] y) { c = Conv(x, W) y = GlobalAveragePool(c) }");
        VERIFY_CLOSE(runCompiled(model), runFolded(model), 1e-5);
    }
};

QTEST_GUILESS_MAIN(TestSparedWork)
#include "test_spared_work.moc"
