// Open dimensions, and shapes and constants on their way through a graph.
#include "tests/compiler/graph/text_model.h"

#include <QTest>

using namespace tw;
using namespace tw::test;

namespace {

constexpr const char* openImage = "(float[N,3,H,W] x, float[8,3,3,3] K) => (float[] y) { y = Conv(x, K) }";

// What the rows of the tables below can use.
constexpr const char* preamble = R"((float[2,4,6,9] x, float[5] row) => (float[] y)
    <int64[1] zero = {0}, int64[1] one = {1}, int64[1] two = {2}, int64[1] last = {-1}, int64 i0 = {0}, int64 i2 = {2},
     int64 i7 = {7}, int64[1] far = {-9223372036854775807}, int64[2] pair = {2,3}, float[4] scales = {1.0,1.0,2.0,1.5},
     int64[2,3] m = {1,2,3,4,5,6}, int64[8] pads = {0,0,1,2,0,0,3,-1}, int64[4] four = {1,2,3,4}> )";

graph::Model modelWith(const QString& nodes, int opset) {
    return graph::loadModel(TextModel(concat(preamble, "{", nodes.toStdString(), "}"), opset).path());
}

QString tasksWith(const TextModel& model, const std::vector<std::string>& dims,
                  const std::vector<std::string>& shapes = {}) {
    QString tasks;
    const QString refusal =
        refusalOf([&] { tasks = tasksText(tasksOfModel(model.path(), parseModelOptions(dims, shapes))); });
    return tasks + refusal;
}

} // namespace

class ModelShapes : public QObject {
    Q_OBJECT

private slots:
    void optionsAreParsedAndWrittenBack() {
        const ModelOptions options =
            parseModelOptions({"H=224", " a=b = 7"}, {"gpu_0/x:0=1x3x8x8", "ids=1,128", "mask=[1, 128]"});
        QCOMPARE(dimTextsOf(options), (std::vector<std::string>{"H=224", "a=b=7"}));
        QCOMPARE(shapeTextsOf(options), (std::vector<std::string>{"gpu_0/x:0=1x3x8x8", "ids=1x128", "mask=1x128"}));
        QCOMPARE(parseModelOptions(dimTextsOf(options), shapeTextsOf(options)), options);
    }

    void badOptionsAreRefused() {
        for (const char* text : {"H", "=3", "H=", "H=-1", "H=1.5", "H=2x2", "H=99999999999999999999"}) {
            VERIFY_CONTAINS(refusalOf([&] { parseModelOptions({text}, {}); }), "as in --dim height=224");
        }
        for (const char* text : {"1x3", "x=", "x=1x", "x=1x0", "x=Nx3"}) {
            VERIFY_CONTAINS(refusalOf([&] { parseModelOptions({}, {text}); }), "as in --shape input=1x3x224x224");
        }
        VERIFY_CONTAINS(refusalOf([] { parseModelOptions({"H=1", "H=2"}, {}); }), "gives 'H' two values");
    }

    void anOpenBatchIsOneWithANotice() {
        const TextModel model(openImage);
        const TaskList list = tasksOfModel(model.path(), parseModelOptions({"H=10", "W=12"}, {}));
        QCOMPARE(tasksText(list), "conv2d:h=10,w=12,ci=3,co=8,k=3");
        QCOMPARE(list.notices.size(), 1U);
        VERIFY_CONTAINS(QString::fromStdString(list.notices.front()), "taken to be 1; --dim N=");
        QVERIFY(tasksOfModel(model.path(), parseModelOptions({}, {"x=1x3x9x9"})).notices.empty());
        QCOMPARE(tasksWith(model, {"N=4", "H=10", "W=12"}), "conv2d:h=10,w=12,ci=3,co=8,k=3,n=4");
    }

    void otherOpenDimensionsAreAskedFor() {
        const TextModel model(openImage);
        const std::vector<ModelInput> inputs = inputsOfModel(model.path());
        QCOMPARE(inputs.size(), 1U);
        QCOMPARE(shapeTextOf(inputs.front()), "Nx3xHxW");
        QCOMPARE(missingDimensions(inputs), (std::vector<std::string>{"H", "W"}));
        QCOMPARE(missingDimensions(inputs, parseModelOptions({"H=5"}, {})), std::vector<std::string>{"W"});
        VERIFY_CONTAINS(tasksWith(model, {}), "missing_dimension");
        VERIFY_CONTAINS(tasksWith(model, {}), "add --dim H=SIZE --dim W=SIZE");
    }

    void theBatchIsFoundByItsName() {
        const TextModel model("(float[steps,batch,4] x, float[?,?] z) => (float[] y) { y = MatMul(x, z) }");
        QCOMPARE(missingDimensions(inputsOfModel(model.path())), (std::vector<std::string>{"steps", "z:1"}));
        QCOMPARE(tasksWith(model, {"steps=5", "z:0=4", "z:1=6"}), "matmul:m=5,n=6,k=4");
    }

    void oneShapeSetsTheDimensionsThatInputsShare() {
        const TextModel model("(float[m,k] a, float[k,7] b) => (float[] y) { y = MatMul(a, b) }");
        QCOMPARE(tasksWith(model, {}, {"a=2x5"}), "matmul:m=2,n=7,k=5");
        VERIFY_CONTAINS(tasksWith(model, {"k=6"}, {"a=2x5"}), "'k' is given as both 6 and 5");
    }

    void inputsWithoutAUsableShapeNeedOne() {
        const TextModel rankless("(float[] x, float[3,4] W) => (float[] y) { y = MatMul(x, W) }");
        VERIFY_CONTAINS(tasksWith(rankless, {}), "--shape x=");
        QCOMPARE(tasksWith(rankless, {}, {"x=2x3"}), "dense:m=2,n=4,k=3");
        const TextModel empty("(float[0,3] x, float[3,4] W) => (float[] y) { y = MatMul(x, W) }");
        VERIFY_CONTAINS(tasksWith(empty, {}), "--dim x:0=");
    }

    void optionsThatDoNotFitAreRefused() {
        const TextModel model(openImage);
        VERIFY_CONTAINS(tasksWith(model, {"height=5"}), "no open dimension 'height'; --dim can set N, H, W");
        VERIFY_CONTAINS(tasksWith(model, {}, {"image=1x3x8x8"}), "no input 'image'; --shape can set x");
        VERIFY_CONTAINS(tasksWith(model, {}, {"x=3x8x8"}), "give 4 sizes");
        VERIFY_CONTAINS(tasksWith(model, {"H=1000000", "W=1000000"}), "would be 1x3x1000000x1000000");
        VERIFY_CONTAINS(tasksWith(model, {}, {"x=1x5x8x8"}), "node 'y' (Conv) cannot apply weights of 8x3x3x3");
        VERIFY_CONTAINS(tasksWith(model, {"H=2", "W=2"}), "node 'y' (Conv) has a window of 3 pixels");
    }

    void aConflictingReshapeIsReportedByNode() {
        const TextModel model("(float[N,3,H,W] x) => (float[] flat) <int64[2] s = {1,48}> { flat = Reshape(x, s) }");
        QCOMPARE(tasksWith(model, {"H=4", "W=4"}), "");
        VERIFY_CONTAINS(tasksWith(model, {"N=2", "H=4", "W=4"}),
                        "node 'flat' (Reshape) cannot reshape 2x3x4x4 to 1x48");
    }

    void anUnknownOperatorIsNamedByTheLayersThatItHides() {
        const TextModel model(R"((float[2,3] x, float[3,3] W) => (float[] y) {
            a = MatMul(x, W)  odd = my.Relu(a)  r = Relu(odd)  y = MatMul(r, W) })");
        const TaskList list = tasksOfModel(model.path());
        QCOMPARE(tasksText(list), "dense:m=2,n=3,k=3");
        QCOMPARE(reasonOf(list, "odd"), "unknown operator my.Relu");
        QCOMPARE(reasonOf(list, "y"), "shape unknown: node 'odd' (Relu) is not a known operator");
        VERIFY_CONTAINS(QString::fromStdString(join(list.notices, " ")), "1 layer is not tuned");
    }

    void declaredShapesBridgeAnUnknownOperator() {
        const TextModel open(R"((float[N,3] x, float[5,4] W) => (float[] y) <float[N,5] odd> {
            odd = Mystery(x)  y = MatMul(odd, W) })");
        QCOMPARE(tasksWith(open, {"N=6"}), "dense:m=6,n=4,k=5");

        const TextModel fixed(R"((float[1,3] x, float[5,4] W) => (float[] y) <float[1,5] odd> {
            odd = Mystery(x)  y = MatMul(odd, W) })");
        QCOMPARE(tasksWith(fixed, {}), "dense:m=1,n=4,k=5");
        // The declaration was made for another input.
        QCOMPARE(tasksWith(fixed, {}, {"x=6x3"}), "");
    }

    void conditionsOnShapesAreDecided() {
        // PyTorch writes squeeze(dim) like this when it does not know the dimension's size.
        const auto squeeze = [](const std::string& from, const std::string& to) {
            return concat(
                from, "_shape = Shape(", from, ") ", from, "_size = Gather(", from, "_shape, last) ", from,
                "_one = Equal(", from, "_size, one) ", to, " = If<then_branch = a () => (float[] t) { t = ", "Squeeze(",
                from, ", last) }, else_branch = b () => (float[] t) { t = Identity(", from, ") }>(", from, "_one) ");
        };
        const TextModel model(concat("(float[2,3,H,W] x, float[3,4] K) => (float[] y) ",
                                     "<int64[1] one = {1}, int64[1] last = {-1}> {", squeeze("x", "p"),
                                     squeeze("p", "q"), "y = MatMul(q, K) }"));
        QCOMPARE(tasksWith(model, {"H=1", "W=1"}), "dense:m=2,n=4,k=3");
        QCOMPARE(tasksWith(model, {"H=5", "W=3"}), "dense:m=30,n=4,k=3");
        QCOMPARE(reasonOf(tasksOfModel(model.path(), parseModelOptions({"H=3", "W=1"}, {})), "q"),
                 "replaced by the branch that it always takes");
    }

    void shapes_data() {
        QTest::addColumn<QString>("nodes");
        QTest::addColumn<QString>("shape");
        QTest::addColumn<int>("opset");
        const auto row = [](const char* nodes, const char* shape, int opset = 18) {
            QTest::newRow(nodes) << nodes << shape << opset;
        };
        row("s = Shape(x) n = Gather(s, i0) u = Unsqueeze(n, zero) t = Concat<axis=0>(u, last) y = Reshape(x, t)",
            "2x216");
        row("t = Concat<axis=0>(zero, last, two) y = Reshape(x, t)", "2x108x2");
        row("y = Flatten<axis=-1>(x)", "48x9");
        row("y = Transpose<perm=[0,2,3,1]>(x)", "2x6x9x4");
        row("u = Unsqueeze<axes=[0,2]>(row) y = Squeeze<axes=[0]>(u)", "5x1", 11);
        row("y = Slice<starts=[1], ends=[-1], axes=[3]>(x)", "2x4x6x7", 9);
        row("step = Neg(two) y = Slice(x, last, far, last, step)", "2x4x6x5");
        row("a, y = Split<axis=3, num_outputs=2>(x)", "2x4x6x4");
        row("a, y = Split(row, pair)", "3");
        row("y = Pad(x, pads)", "2x4x10x10");
        row("y = Pad<pads=[1,2]>(row)", "8", 9);
        row("y = Pad(x, pair, , last)", "2x4x6x14");
        row("y = MaxPool<kernel_shape=[3,2], strides=[2,2]>(x)", "2x4x2x4");
        row("y = MaxPool<kernel_shape=[3,2], strides=[2,2], ceil_mode=1>(x)", "2x4x3x5");
        row("y = AveragePool<kernel_shape=[2,2], strides=[2,2], pads=[1,1,1,1], ceil_mode=1>(x)", "2x4x4x5");
        row("y = MaxPool<kernel_shape=[3,3], strides=[2,2], auto_pad=\"SAME_LOWER\">(x)", "2x4x3x5");
        row("y = GlobalAveragePool(x)", "2x4x1x1");
        row("y = Resize(x, , scales)", "2x4x12x13");
        row("y = Resize(x, scales)", "2x4x12x13", 10);
        row("y = Upsample<scales=[1.0,1.0,2.0,2.0]>(x)", "2x4x12x18", 7);
        row("y = Resize(x, , , four)", "1x2x3x4");
        row("y = Resize<axes=[2,3]>(x, , , pair)", "2x4x2x3");
        row("y = ReduceMean<axes=[2,3], keepdims=0>(x)", "2x4", 13);
        row("y = ReduceMean(x, pair)", "2x4x1x1");
        row("y = ReduceSum<noop_with_empty_axes=1>(x)", "2x4x6x9");
        row("y = ArgMax<axis=1, keepdims=0>(x)", "2x6x9");
        row("t = Concat<axis=0>(pair, one) y = Expand(row, t)", "2x3x5");
        row("u = Unsqueeze(row, one) c = Less(u, row) y = Where(c, u, row)", "5x5");
        row("n, y = LayerNormalization<axis=2>(x, row)", "2x4x1x1");
        row("g = Gelu(x) y = Softmax(g)", "2x4x6x9", 20);
        row("y = Gather<axis=1>(x, m)", "2x2x3x6x9");
        row("y = Tile(x, four)", "2x8x18x36");
        row("y = DepthToSpace<blocksize=2>(x)", "2x1x12x18");
        row("w = Transpose<perm=[1,0,2,3]>(x) y = ConvTranspose<strides=[2,2], pads=[1,1,1,1]>(x, w)", "2x2x14x23");
        row("y = Einsum<equation=\"...ik, ...jk -> ...ij\">(x, x)", "2x4x6x6");
        row("y = Attention(x, x, x)", "2x4x6x9", 23);
        row("v, y = TopK(x, two)", "2x4x6x2");
        row("y = NonZero(x)", "node 'y' (NonZero) gives a shape that depends on the data");
        row("t = Cast<to=7>(row) y = Reshape(x, t)",
            "node 'y' (Reshape) depends on 't', which is known only when the model runs");
    }

    void shapes() {
        QFETCH(QString, nodes);
        QFETCH(int, opset);
        const graph::Model model = modelWith(nodes, opset);
        const graph::Value& output = model.graph.values[model.graph.outputs.front()];
        QTEST(QString::fromStdString(output.shape ? graph::textOf(*output.shape) : output.whyUnknown), "shape");
    }

    void constants_data() {
        QTest::addColumn<QString>("nodes");
        QTest::addColumn<QString>("values");
        const auto row = [](const char* nodes, const char* values) { QTest::newRow(nodes) << nodes << values; };
        row("y = Shape<start=1, end=-1>(x)", "4 6");
        row("y = Size(x)", "432");
        row("y = Constant<value_floats=[0.5,2.0]>()", "0.5 2");
        row("y = ConstantOfShape<value = int64[1] {7}>(two)", "7 7");
        row("y = Range(i0, i7, i2)", "0 2 4 6");
        row("y = Transpose(m)", "1 4 2 5 3 6");
        row("y = Slice(m, last, far, one, last)", "3 2 1 6 5 4");
        row("y = Gather<axis=1>(m, last)", "3 6");
        row("y = Concat<axis=1>(m, m)", "1 2 3 1 2 3 4 5 6 4 5 6");
        row("a, y = Split<axis=1, num_outputs=2>(m)", "3 6");
        row("y = Tile(pair, two)", "2 3 2 3");
        row("u = Unsqueeze(pair, one) y = Expand(u, pair)", "2 2 2 3 3 3");
        row("n = Neg(i7) y = Div(n, i2)", "-3");
        row("n = Neg(i7) y = Mod(n, pair)", "1 2");
        row("e = Equal(pair, two) y = Where(e, last, pair)", "-1 3");
        row("y = Cast<to=7>(scales)", "1 1 2 1");
        row("f = CastLike(pair, x) y = Reciprocal(f)", "0.5 0.333333");
        row("y = Clip(four, i2)", "2 2 3 4");
        row("y = ReduceProd(m, zero)", "4 10 18");
        row("y = DequantizeLinear<axis=0>(four, scales, one)", "0 1 4 4.5");
        // Types 10 and 16 are float16 and bfloat16.
        row("a = Cast<to=10>(i0) b = Cast<to=10>(i7) c = Cast<to=10>(i2) y = Range(a, b, c)", "0 2 4 6");
        row("h = Cast<to=10>(pair) p = Pad<pads=[1,0], value=-0.1>(h) y = CastLike(p, h)", "-0.0999756 2 3");
        row("c = Constant<value_floats=[2049.0,2051.0,65519.0,65520.0,0.0000001]>() y = Cast<to=10>(c)",
            "2048 2052 65504 inf 1.19209e-07");
        row("c = Constant<value_floats=[257.0,-259.0]>() y = Cast<to=16>(c)", "256 -260");
        row("least = Add(far, last) q = Div(least, last) y = Sub(q, least)", "0");
        row("least = Add(far, last) y = Mod(least, last)", "0");
        row("y = Pow(last, four)", "-1 1 -1 1");
        row("n = Neg(four) y = Pow(last, n)", "-1 1 -1 1");
        row("u = Cast<to=13>(last) v = Cast<to=13>(two) y = Greater(u, v)", "1");
    }

    void constants() {
        QFETCH(QString, nodes);
        const graph::Model model = modelWith(nodes, 18);
        graph::Constants constants(model.graph, graph::Constants::budgetForShapes);
        const Tensor& tensor = constants.get(model.graph.outputs.front());
        QStringList values;
        for (std::size_t index = 0; index < tensor.size(); ++index) {
            values << QString::number(tensor.at(index));
        }
        QTEST(values.join(' '), "values");
    }

    void randomValuesAreNoConstants() {
        const graph::Model model = modelWith("y = RandomNormalLike(scales)", 18);
        QVERIFY(!model.graph.values[model.graph.outputs.front()].constant);
    }
};

QTEST_GUILESS_MAIN(ModelShapes)
#include "test_model_shapes.moc"
