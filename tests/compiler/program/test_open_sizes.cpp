// One library for a range of sizes, and what it does with sizes and indices that it cannot take.
#include "engine/compiler/program/call_sizes.h"
#include "tests/compiler/program/compiled_model.h"

#include <QTest>

using namespace tw;
using namespace tw::test;

namespace {

Tensor indicesOf(const graph::Integers& shape, const graph::Integers& values) {
    return tensorOf({ElementType::I64, shape}, values);
}

ModelChoice choiceOf(const TextModel& model, const std::vector<std::string>& dims) {
    return {.model = model.path(), .sizes = parseModelOptions(dims, {})};
}

} // namespace

class TestOpenSizes : public QObject {
    Q_OBJECT

private slots:
    void aDenseIsRightForAnyRowsAndAnyConfig() {
        const TextModel model(R"((float[rows,43] x, float[rows,29] skip, float[43,29] W, float[29] B) => (float[] y) {
            m = MatMul(x, W)  a = Add(m, B)  g = Gelu(a)  y = Add(g, skip) })",
                              20);
        ModelChoice choice = choiceOf(model, {"rows=0..1000"});
        const QString kernel = "dense:m=%1,n=29,k=43,open=1,bias=1,act=gelu,residual=after";
        QCOMPARE(tasksText(tasksOfModel(model.path(), choice.sizes)),
                 QStringList({kernel.arg(1), kernel.arg(8), kernel.arg(32), kernel.arg(256)}).join("; "));
        constexpr std::int64_t most = 300;
        const NamedTensors all = {{"x", noiseOf({most, 43})}, {"skip", noiseOf({most, 29})}};
        const Tensor expected =
            foldedOutputs(model.path(), all, parseModelOptions({concat("rows=", most)}, {})).front();
        for (unsigned seed = 0; seed < 6; ++seed) {
            choice.threads = 1 + seed % 3;
            CompiledModel compiled(withRandomConfigs(choice, seed));
            for (std::int64_t rows = 0; rows <= most; rows += rows < 45 ? 1 : 51) {
                const auto first = [&](const Tensor& tensor) {
                    return Tensor{TensorType{tensor.type, {rows, tensor.shape[1]}},
                                  tensor.bytes.substr(0, 4 * rows * tensor.shape[1])};
                };
                VERIFY_TENSORS(compiled.run({{"x", first(all.at("x"))}, {"skip", first(all.at("skip"))}}),
                               {first(expected)}, 1e-5);
            }
        }
    }

    void theWeightsAreStoredOnce() {
        const TextModel model("(float[rows,256] x, float[256,256] W) => (float[] y) { y = MatMul(x, W) }");
        QVERIFY(CompiledModel(choiceOf(model, {"rows=1..1000"})).built.weightBytes < 256 * 256 * 4 * 1.05);
    }

    void layersAgreeWithFolding_data() {
        QTest::addColumn<QString>("inputs");
        QTest::addColumn<QString>("nodes");
        QTest::addColumn<QString>("task");
        const auto row = [](const char* inputs, const char* nodes, const char* task) {
            QTest::newRow(nodes) << inputs << nodes << task;
        };
        row("float[n,4,5,6] x, float[8,4,3,3] W",
            "c = Conv<pads = [1,1,1,1]>(x, W) y = MaxPool<kernel_shape = [2,2]>(c)", "conv2d:h=5");
        row("float[2,4,n] x, float[5,4,3] W, float[5] B", "y = Conv<pads = [2,1], strides = [2]>(x, W, B)", "dense:");
        row("float[1,3,n,n] x, float[5,3,3,2] W", "y = Conv<pads = [2,1,2,0], dilations = [2,1]>(x, W)", "dense:");
        row("float[1,4,n] x, float[4,1,3] W", "y = Conv<group = 4, pads = [1,1]>(x, W)", "");
        row("float[n,4,3,4,5] x, float[6,2,2,3,2] W, float[6] B", "y = Conv<group = 2, pads = [1,0,1,0,1,0]>(x, W, B)",
            "conv2d:h=4");
        row("float[1,4,n] x, float[4,3,5] W", "y = ConvTranspose<strides = [3], pads = [1,2]>(x, W)", "dense:");
        row("float[n,3,4,4] x", "t = Transpose<perm = [0,1,3,2]>(x) y = MatMul(x, t)", "matmul:m=4,n=4,k=4,batch=3");
        row("float[n,3] x", "t = Transpose(x) y = MatMul(x, t)", "");
        row("float[n,2,3] x, float[2,20,3] W, float[2,20,5] R",
            "y = LSTM<direction = \"bidirectional\", hidden_size = 5>(x, W, R)", "dense:");
        row("float[3,n,3] x, float[1,15,3] W, float[1,15,5] R", "y = GRU<hidden_size = 5>(x, W, R)", "dense:");
        row("float[n,2,3,3] x",
            "s = Constant<value = float[4] {1.0,1.0,2.0,1.5}>() y = Resize<mode = \"linear\">(x, , s)", "");
        row("float[1,1,n] x, float[2,1,1025] W", "y = Conv<pads = [1024,0]>(x, W)", "");
        row("float[2,n] x, float[1] S", "y = LayerNormalization(x, S)", "");
    }

    void layersAgreeWithFolding() {
        QFETCH(QString, inputs);
        QFETCH(QString, nodes);
        QFETCH(QString, task);
        const TextModel model(QString("(%1) => (float[] y) { %2 }").arg(inputs, nodes).toStdString());
        const ModelChoice choice = choiceOf(model, {"n=1..40"});
        const QString tasks = tasksText(tasksOfModel(model.path(), choice.sizes));
        QVERIFY2(task.isEmpty() ? tasks.isEmpty() : tasks.contains(task), qPrintable(tasks));
        CompiledModel compiled(choice);
        for (const std::int64_t n : {1, 2, 11}) {
            const NamedTensors given = {{"x", noiseOf(typeAt(compiled.model.program.inputs.front(), {n}).shape)}};
            VERIFY_TENSORS(compiled.run(given),
                           foldedOutputs(model.path(), given, parseModelOptions({concat("n=", n)}, {})), 1e-5);
        }
    }

    void sizesThatTheModelCannotTakeAreAnError() {
        const TextModel model(R"((float[past] old, float[length] new, float[total] mask) => (float[] y) {
            both = Concat<axis = 0>(old, new)  y = Mul(both, mask) })");
        CompiledModel compiled(choiceOf(model, {"past=0..8", "length=1..4", "total=1..12"}));
        const auto statusAt = [&](std::int64_t past, std::int64_t length, std::int64_t total) {
            compiled.run({{"old", noiseOf({past})}, {"new", noiseOf({length})}, {"mask", noiseOf({total})}});
            return compiled.status;
        };
        QCOMPARE(statusAt(0, 1, 1), ModelRan);
        QCOMPARE(statusAt(8, 4, 12), ModelRan);
        QCOMPARE(statusAt(9, 1, 10), SizeOutOfRange);
        QCOMPARE(statusAt(3, 0, 3), SizeOutOfRange);
        QCOMPARE(statusAt(3, 2, 4), SizeOutOfRange);
        QCOMPARE(statusAt(3, 2, 6), SizeOutOfRange);
        const graph::Integers usual = completedSizes(compiled.model.program);
        QCOMPARE(usual[0] + usual[1], usual[2]);
    }

    void oneElementOfAnAxisThatMayBeEmptyIsBroadcast() {
        const TextModel model(R"((int64[n] x) => (int64[] y, int64[] z) <int64[1] zero = {0}, int64[1] one = {1}> {
            first = Slice(x, zero, one)  y = Sub(x, first)  z = Sub(first, x) })");
        CompiledModel compiled(choiceOf(model, {"n=0..9"}));
        VERIFY_TENSORS(compiled.run({{"x", indicesOf({3}, {5, 7, 4})}}),
                       (std::vector{indicesOf({3}, {0, 2, -1}), indicesOf({3}, {0, -2, 1})}), 0);
        compiled.run({{"x", indicesOf({0}, {})}});
        QCOMPARE(compiled.status, ModelRan);
    }

    void aMaskMayStretchOneQueryOfAnAxisThatMayBeEmpty() {
        const TextModel model(R"((float[n,4] x, float[5,4] v, float[4,5] k, float[n,5] mask) => (float[] y)
            <int64[1] zero = {0}, int64[1] one = {1}> {
            q = Slice(x, zero, one)  s = MatMul(q, k)  m = Add(s, mask)  p = Softmax(m)  y = MatMul(p, v) })");
        const NamedTensors given = {
            {"x", noiseOf({3, 4})}, {"v", noiseOf({5, 4}, 2)}, {"k", noiseOf({4, 5}, 3)}, {"mask", noiseOf({3, 5}, 4)}};
        VERIFY_TENSORS(CompiledModel(choiceOf(model, {"n=0..9"})).run(given),
                       foldedOutputs(model.path(), given, parseModelOptions({"n=3"}, {})), 1e-5);
    }

    void aSizeThatPassesThroughFloatsSaysWhatHelps() {
        const TextModel model(R"((float[n] x) => (float[] y) <int64[1] zero = {0}, float[1] two = {2}> {
            s = Shape(x)  f = Cast<to = 1>(s)  h = Div(f, two)  c = Ceil(h)  e = Cast<to = 7>(c)  y = Slice(x, zero, e) })");
        VERIFY_CONTAINS(refusalOf([&] { CompiledModel(choiceOf(model, {"n=1..8"})); }), "give that one value");
        QCOMPARE(tasksOfModel(model.path(), parseModelOptions({"n=5"}, {})).exportable, true);
    }

    void anIndexOutsideItsTableIsAnError_data() {
        QTest::addColumn<QString>("nodes");
        const auto row = [](const char* nodes) { QTest::newRow(nodes) << nodes; };
        row("y = Gather(x, i)");
        row("y = GatherElements(x, i)");
        row("y = GatherND(x, i)");
        row("u = Cast<to = 1>(i) y = ScatterElements(x, i, u)");
        row("u = Cast<to = 1>(i) y = ScatterND<reduction = \"add\">(x, i, u)");
    }

    void anIndexOutsideItsTableIsAnError() {
        QFETCH(QString, nodes);
        const TextModel model("(float[n,1] x, int64[3,1] i) => (float[] y) {" + nodes.toStdString() + '}');
        CompiledModel compiled(choiceOf(model, {"n=0..9"}));
        const auto statusWith = [&](std::int64_t rows, std::int64_t index) {
            compiled.run({{"x", noiseOf({rows, 1})}, {"i", indicesOf({3, 1}, {0, index, 0})}});
            return compiled.status;
        };
        for (const std::int64_t index : graph::Integers{5, -6, 1LL << 32, INT64_MAX, INT64_MIN}) {
            QCOMPARE(statusWith(5, index), IndexOutOfRange);
        }
        QCOMPARE(statusWith(5, 4), ModelRan);
        QCOMPARE(statusWith(5, -5), ModelRan);
        QCOMPARE(statusWith(0, 0), SizeOutOfRange);
    }

    void dividingAnIntegerByZeroIsAnError() {
        const TextModel model("(int64[2] a, int64[2] b) => (int64[] y) { y = Div(a, b) }");
        CompiledModel compiled({.model = model.path()});
        VERIFY_TENSORS(compiled.run({{"a", indicesOf({2}, {-7, INT64_MIN})}, {"b", indicesOf({2}, {2, -1})}}),
                       {indicesOf({2}, {-3, INT64_MIN})}, 0);
        QCOMPARE(compiled.status, ModelRan);
        compiled.run({{"a", indicesOf({2}, {1, 1})}, {"b", indicesOf({2}, {1, 0})}});
        QCOMPARE(compiled.status, IndexOutOfRange);
    }

    void whatNeedsOneSizeSaysSoAndThenWorks() {
        const TextModel model(
            "(float[1,2,height,4] x) => (float[] y) { p = MaxPool<kernel_shape = [2,2]>(x) y = Relu(p) }");
        const TaskList list = tasksOfModel(model.path(), parseModelOptions({"height=2..9"}, {}));
        QCOMPARE(join(list.blockers, "\n", &Blocker::reason),
                 "node 'p' (MaxPool) cannot leave 'height' open; give it one size");
        QCOMPARE(tasksOfModel(model.path(), parseModelOptions({"height=9"}, {})).exportable, true);
    }

    void aSizeThatTheModelHasBakedInIsRefused() {
        const TextModel model("(float[n,3] x, float[5,3] W) => (float[] y) { y = Add(x, W) }");
        VERIFY_CONTAINS(refusalOf([&] { CompiledModel(choiceOf(model, {"n=1..8"})); }),
                        "cannot combine n x 3 with 5x3");
    }
};

QTEST_GUILESS_MAIN(TestOpenSizes)
#include "test_open_sizes.moc"
