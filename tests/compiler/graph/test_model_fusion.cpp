// Which nodes become which tasks.
#include "tests/compiler/graph/text_model.h"

#include <QTest>

using namespace tw;
using namespace tw::test;

namespace {

// The image is as wide as it has channels, so that a vector fits either axis.
constexpr const char* convPreamble = R"((float[1,4,4,4] x, float[1,4,4,4] z, float[1,4,1,1] gate, float[4] row,
    float[4,4,1,1] W, float[4,4,1,1] w, float[4] V, float[4,1,1] C, float[2,4,1,1] Wide, bool flag) => (float[] y)
    <float zero = {0.0}, float six = {6.0}, float one = {1.0}, float half = {0.5}, float root = {1.4142135},
     int64[8] pads = {0,0,1,2,0,0,3,4}, int64[8] crop = {0,0,0,0,0,0,-1,0},
     int64[8] batchPad = {1,0,0,0,0,0,0,0}> )";

} // namespace

class ModelFusion : public QObject {
    Q_OBJECT

private slots:
    void epilogues_data() {
        QTest::addColumn<QString>("nodes");
        QTest::addColumn<QString>("epilogue");
        QTest::addColumn<int>("opset");
        const auto row = [](const char* nodes, const char* epilogue, int opset = 18) {
            QTest::newRow(nodes) << nodes << epilogue << opset;
        };
        row("n = BatchNormalization(c, V, V, V, V) y = Relu(n)", ",bias=1,act=relu");
        row("y = BatchNormalization<training_mode=1>(c, V, V, V, V)", "");
        row("y = BatchNormalization(c, V, V, row, V)", "");
        row("r = Relu(c) y = BatchNormalization(r, V, V, V, V)", ",act=relu");
        row("m = Mul(C, c) y = Relu(m)", ",act=relu");
        row("y = Add(c, C)", ",bias=1");
        row("y = Add(c, V)", "");
        row("y = Add(c, Wide)", "");
        row("d = Div(C, c) y = Relu(d)", "");
        row("y = Clip(c, zero, six)", ",act=clip,min=0,max=6");
        row("y = Clip<min=0.0, max=6.0>(c)", ",act=clip,min=0,max=6", 9);
        row("y = Clip(c, , six)", ",act=clip,max=6");
        row("y = Clip(c, zero)", ",act=relu");
        row("y = Clip(c, six, zero)", "");
        row("top = ReduceMax<keepdims=0>(z) y = Clip(c, zero, top)", "");
        row("y = PRelu(c, C)", ",act=prelu");
        row("y = PRelu(c, V)", "");
        row("y = PRelu(c, gate)", "");
        row("y = LeakyRelu<alpha=0.1>(c)", ",act=prelu");
        row("i = Identity(c) d = Dropout(i) y = Relu(d)", ",act=relu");
        row("r = Relu(c) y = Clip(r, zero, six)", ",act=relu");
        row("a = Add(z, c) y = Relu(a)", ",act=relu,residual=1");
        row("r = Relu(c) y = Sum(r, x)", ",act=relu,residual=after");
        row("a = Add(c, z) y = Add(a, x)", ",residual=1");
        row("a = Add(c, z) m = Mul(a, C) y = Relu(m)", ",residual=1");
        row("y = Sum(c, z, x)", "");
        row("y = Add(c, gate)", "");
        row("y = Add(c, c)", "");
        row("r = Relu(c) y = Add(r, c)", "");
        row("r = Relu(c) s = Shape(c) y = Reshape(r, s)", ",act=relu");
        row("y = Gelu(c)", ",act=gelu", 20);
        row("y = HardSwish(c)", ",act=hard_swish", 14);
        row("s = HardSigmoid<alpha=0.16666667>(c) y = Mul(c, s)", ",act=hard_swish");
        row("s = HardSigmoid(c) y = Mul(c, s)", "");
        row("three = Mul(six, half) a = Add(c, three) r = Clip(a, zero, six) m = Mul(c, r) y = Div(m, six)",
            ",act=hard_swish");
        row("a = Add(c, one) r = Clip(a, zero, six) m = Mul(c, r) y = Div(m, six)", "");
        row("three = Mul(six, half) a = Add(c, three) r = Clip(a, one, six) m = Mul(c, r) y = Div(m, six)", "");
        row("y = Gelu<approximate=\"tanh\">(c)", ",act=gelu_tanh", 20);
        row("y = Swish(c)", ",act=silu", 24);
        row("y = Swish<alpha=2.0>(c)", "", 24);
        row("s = Sigmoid(c) m = Mul(s, c) y = Add(m, z)", ",act=silu,residual=after");
        row("s = Sigmoid(c) m = Mul(s, c) y = Add(m, s)", "");
        row("s = Sigmoid(c) y = Mul(s, z)", "");
        row("d = Div(c, root) e = Erf(d) a = Add(e, one) m = Mul(c, a) y = Mul(m, half)", ",act=gelu");
        row("h = Mul(half, c) d = Div(c, root) e = Erf(d) m = Mul(e, h) y = Add(m, h)", ",act=gelu");
        row("d = Div(c, six) e = Erf(d) a = Add(e, one) m = Mul(c, a) y = Mul(m, half)", "");
        row("y = Relu(c) unused = Sigmoid(c)", ",act=relu");
        row("r = Relu(c) y = If<then_branch = a () => (float[] t) { t = Identity(c) }, "
            "else_branch = b () => (float[] e) { e = Identity(r) }>(flag)",
            "");
    }

    void epilogues() {
        QFETCH(QString, nodes);
        QFETCH(QString, epilogue);
        QFETCH(int, opset);
        const TextModel model(concat(convPreamble, "{ c = Conv(x, W) ", nodes.toStdString(), "}"), opset);
        QCOMPARE(tasksText(tasksOfModel(model.path())), "conv2d:h=4,w=4,ci=4,co=4,k=1" + epilogue);
    }

    void padding_data() {
        QTest::addColumn<QString>("pad");
        QTest::addColumn<QString>("sizes");
        const auto row = [](const char* pad, const char* sizes) { QTest::newRow(pad) << pad << sizes; };
        row("p = Pad(x, pads, zero)", "h=4,w=4,ci=4,co=4,k=1,pad_top=1,pad_left=2,pad_bottom=3,pad_right=4");
        row("p = Pad(x, pads, six)", "h=8,w=10,ci=4,co=4,k=1");
        row("p = Pad<mode=\"edge\">(x, pads)", "h=8,w=10,ci=4,co=4,k=1");
        row("p = Pad(x, crop)", "h=3,w=4,ci=4,co=4,k=1");
        row("p = Pad(x, batchPad)", "h=4,w=4,ci=4,co=4,k=1,n=2");
    }

    void padding() {
        QFETCH(QString, pad);
        QFETCH(QString, sizes);
        const TextModel model(concat(convPreamble, "{", pad.toStdString(), " y = Conv(p, W) }"));
        QCOMPARE(tasksText(tasksOfModel(model.path())), "conv2d:" + sizes);
    }

    void products_data() {
        QTest::addColumn<QString>("inputs");
        QTest::addColumn<QString>("right");
        QTest::addColumn<QString>("task");
        const auto row = [](const char* inputs, const char* task) {
            QTest::newRow(inputs) << inputs << QString(inputs).back() + QString() << task;
        };
        row("float[2,5,3] a, float[3,4] B", "dense:m=10,n=4,k=3");
        row("float[3] a, float[1,3,4] B", "dense:m=1,n=4,k=3");
        row("float[5,3] a, float[3] B", "dense:m=5,n=1,k=3");
        row("float[2,5,3] a, float[2,3,4] B", "matmul:m=5,n=4,k=3,batch=2");
        row("float[2,5,3] a, float[3,4] b", "matmul:m=10,n=4,k=3");
        row("float[2,1,5,3] a, float[6,3,4] b", "matmul:m=5,n=4,k=3,batch=12");
        row("float[3] a, float[6,3,4] b", "matmul:m=1,n=4,k=3,batch=6");
        row("float[3] a, float[3] b", "matmul:m=1,n=1,k=3");
    }

    void products() {
        QFETCH(QString, inputs);
        QFETCH(QString, right);
        const TextModel model(QString("(%1) => (float[] y) { y = MatMul(a, %2) }").arg(inputs, right).toStdString());
        QTEST(tasksText(tasksOfModel(model.path())), "task");
    }

    void aGemmWithABatchTransposesItsLastTwoAxes() {
        const TextModel model("(float[2,3,5] x, float[3,4] W) => (float[] y) { y = Gemm<transA = 1>(x, W) }", 29);
        QCOMPARE(tasksText(tasksOfModel(model.path())), "dense:m=10,n=4,k=3");
    }

    void aGraphOutputEndsALayer() {
        const TextModel model(
            "(float[1,3] x, float[3,4] W) => (float[] a, float[] y) { a = MatMul(x, W) y = Relu(a) }");
        QCOMPARE(tasksText(tasksOfModel(model.path())), "dense:m=1,n=4,k=3");
    }

    void batchNormalizationOfAnotherAxisIsNotFolded() {
        const TextModel model(R"((float[1,4,4] x, float[4,4] W, float[4] V) => (float[] y) {
            a = MatMul(x, W)  y = BatchNormalization(a, V, V, V, V) })");
        QCOMPARE(tasksText(tasksOfModel(model.path())), "dense:m=4,n=4,k=4");
    }

    void weightsThatAreInputsStillGiveATask() {
        const TextModel model(concat(convPreamble, "{ c = Conv(x, w, row)  m = Mul(c, C)  y = Relu(m) }"));
        QCOMPARE(tasksText(tasksOfModel(model.path())), "conv2d:h=4,w=4,ci=4,co=4,k=1,bias=1");
        const graph::Model loaded = graph::loadModel(model.path());
        VERIFY_CONTAINS(refusalOf([&] { foldedConstants(loaded.graph, loaded.layers.front()); }),
                        "Tensor 'w' is known only when the model runs");
    }

    void theDeeperBranchTakesTheResidualAndRunsLast() {
        const TextModel model(concat(convPreamble, R"({
            a = Conv(x, W)  b = Conv(a, W)  shortcut = Conv(x, W)  sum = Add(shortcut, b)  y = Relu(sum) })"));
        const TaskList list = tasksOfModel(model.path());
        QCOMPARE(tasksText(list), "2 x conv2d:h=4,w=4,ci=4,co=4,k=1; conv2d:h=4,w=4,ci=4,co=4,k=1,act=relu,residual=1");
        QCOMPARE(reasonOf(list, "sum"), "fused into node 'b' (Conv)");
    }

    void everyOtherNodeHasItsReason() {
        const TextModel model(R"((float[1,1,2,2,2] x, float[1,1,1,1,1] K, float[4,8] W, float[4] B) => (float[] y) {
            volume = Conv(x, K)  flat = Flatten(volume)  w = Neg(W)  layer = Gemm<transB = 1>(flat, w, B)
            y = Relu(layer)  dead = Gemm<transB = 1>(flat, W) })");
        const TaskList list = tasksOfModel(model.path());
        QCOMPARE(tasksText(list), "conv2d:h=2,w=2,ci=1,co=1,k=1,n=2; dense:m=1,n=4,k=8,bias=1,act=relu");
        const std::vector<SkippedNode> expected = {{"flat", "Flatten", "not a tunable operator"},
                                                   {"w", "Neg", "folded as a constant"},
                                                   {"y", "Relu", "fused into node 'layer' (Gemm)"},
                                                   {"dead", "Gemm", "its result is never used"}};
        QCOMPARE(list.skipped, expected);
    }

    void aLayerBeyondTheLimitsIsListed() {
        const TextModel model("(float[100000,1] a, float[1,100000] b) => (float[] y) { y = MatMul(a, b) }");
        VERIFY_CONTAINS(reasonOf(tasksOfModel(model.path()), "y"), "larger than 4 GiB");
    }
};

QTEST_GUILESS_MAIN(ModelFusion)
#include "test_model_fusion.moc"
