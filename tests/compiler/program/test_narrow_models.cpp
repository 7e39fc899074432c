// Quantised and float16 models become narrow kernels, which give what folding the graph's own nodes gives.
#include "tests/compiler/program/compiled_model.h"

#include <onnx/onnx_pb.h>

#include <QTest>

#include <bit>
#include <cmath>

using namespace tw;
using namespace tw::test;

namespace {

/// Scales are powers of two, so the kernels and the folded nodes round nothing, and must agree exactly.
std::string quantisedGraph(const QString& inputs, const QString& nodes) {
    return concat("(", inputs.toStdString(), R"() => (float[] y)
        <float s = {0.0078125}, float t = {0.03125}, uint8 u = {100}, int8 i = {-7}, int8 o = {0}, uint8 mid = {128},
         float[4] each = {0.0078125, 0.015625, 0.03125, 0.0078125}, int8[4] zeros = {0, 5, -128, 127},
         int32[4] steps = {900, -70, 0, 4000}, int64[8] pads = {0, 0, 1, 1, 0, 0, 1, 1}, float[4] shift = {0.5, -1.0, 0.0, 2.0}> {)",
                  nodes.toStdString(), "}");
}

NamedTensors inputsOf(const TextModel& model) {
    NamedTensors inputs = model.tensors();
    std::erase_if(inputs, [](const auto& entry) { return entry.first.front() <= 'Z'; });
    return inputs;
}

void changeModel(const TextModel& model, const std::function<void(onnx::GraphProto&)>& change) {
    onnx::ModelProto proto;
    QVERIFY(proto.ParseFromString(bytesOf(model.path())));
    change(*proto.mutable_graph());
    writeBytes(model.path(), proto.SerializeAsString());
}

/// Gives that float weight another type, and bytes that count up by 37.
void retype(onnx::GraphProto& graph, const std::string& name, int type, int bytes) {
    onnx::TensorProto& tensor = *std::ranges::find(*graph.mutable_initializer(), name, &onnx::TensorProto::name);
    tensor.set_data_type(type);
    tensor.clear_raw_data();
    for (int index = 0; index < bytes; ++index) {
        tensor.mutable_raw_data()->push_back(static_cast<char>(37 * index));
    }
}

int nibbleAt(int index) {
    return 37 * (index / 2) >> index % 2 * 4 & 15;
}

} // namespace

class TestNarrowModels : public QObject {
    Q_OBJECT

private slots:
    void quantisedLayers_data() {
        QTest::addColumn<QString>("inputs");
        QTest::addColumn<QString>("nodes");
        QTest::addColumn<QString>("tasks");
        const auto row = [](const char* name, const QString& inputs, const QString& nodes, const QString& tasks) {
            QTest::newRow(name) << inputs << nodes << tasks;
        };
        const QString image = "float[2,3,7,6] x, float[4,3,3,3] W";
        const QString conv = "conv2d:h=7,w=6,ci=3,co=4,k=3,n=2,pad=1";
        const QString in = "q = QuantizeLinear(x, s, u) d = DequantizeLinear(q, s, u) ";
        const QString perTensor = "w8 = QuantizeLinear(W, s, o) w = DequantizeLinear(w8, s, o) ";
        const QString out = " r = QuantizeLinear(c, t, i) y = DequantizeLinear(r, t, i)";
        const QString padded = "Conv<pads = [1,1,1,1]>";
        row("Q/DQ", image, in + perTensor + "c = " + padded + "(d, w)" + out, conv + ",type=i8,y=i8");
        row("for each channel, with zeros, a bias and a ReLU", image,
            in + "w8 = QuantizeLinear<axis = 0>(W, each, zeros) w = DequantizeLinear<axis = 0>(w8, each, zeros) a = " +
                padded + "(d, w, shift) c = Relu(a)" + out,
            conv + ",bias=1,act=relu,type=i8,y=i8,zeros=1");
        row("unsigned weights about the middle", image,
            in + "w8 = QuantizeLinear(W, s, mid) w = DequantizeLinear(w8, s, mid) y = " + padded + "(d, w)",
            conv + ",type=i8");
        row("bytes padded with 0, which is not their zero", image,
            "q = QuantizeLinear(x, s, u) p = Pad(q, pads) d = DequantizeLinear(p, s, u) " + perTensor +
                "y = Conv(d, w)",
            "conv2d:h=9,w=8,ci=3,co=4,k=3,n=2,type=i8");
        row("QLinearConv", image,
            "q = QuantizeLinear(x, s, i) w = QuantizeLinear<axis = 0>(W, each, zeros) "
            "r = QLinearConv<pads = [1,1,1,1]>(q, s, i, w, each, zeros, t, u, steps) y = DequantizeLinear(r, t, u)",
            conv + ",bias=1,type=i8,x=i8,y=u8,zeros=1");
        row("depthwise", "float[1,4,7,6] x, float[4,1,3,3] W",
            in + perTensor + "c = Conv<group = 4, pads = [1,1,1,1]>(d, w)" + out,
            "conv2d:h=7,w=6,ci=4,co=4,k=3,pad=1,groups=4,type=i8,y=i8");
        row("scales along the depth stay float32", "float[1,4,5,5] x, float[4,4,1,1] W",
            in + "w8 = QuantizeLinear<axis = 1>(W, each, zeros) w = DequantizeLinear<axis = 1>(w8, each, zeros) y = "
                 "Conv(d, w)",
            "conv2d:h=5,w=5,ci=4,co=4,k=1");

        const QString rows = "float[5,37] x, float[37,4] W";
        const QString columns = "w8 = QuantizeLinear<axis = 1>(W, each, zeros) ";
        row("MatMulInteger", rows,
            "q = QuantizeLinear(x, s, u) " + columns +
                "m = MatMulInteger(q, w8, u, zeros) n = Neg(m) y = Cast<to = 1>(n)",
            "dense:m=5,n=4,k=37,type=i8,y=i32,zeros=1");
        row("dynamic", rows,
            "q, qs, qz = DynamicQuantizeLinear(x) " + columns +
                "m = MatMulInteger(q, w8, qz, zeros) f = Cast<to = 1>(m) both = Mul(qs, each) c = Mul(f, both) y = "
                "Add(shift, c)",
            "dense:m=5,n=4,k=37,bias=1,type=i8,zeros=1");
        row("QLinearMatMul", rows,
            "q = QuantizeLinear(x, s, u) " + columns +
                "r = QLinearMatMul(q, s, u, w8, each, zeros, t, i) y = DequantizeLinear(r, t, i)",
            "dense:m=5,n=4,k=37,type=i8,y=i8,zeros=1");
        row("a transposed Gemm", "float[5,37] x, float[4,37] W",
            in + "w8 = QuantizeLinear<axis = 0>(W, each, zeros) w = DequantizeLinear<axis = 0>(w8, each, zeros) "
                 "y = Gemm<transB = 1, alpha = 0.5>(d, w, shift)",
            "dense:m=5,n=4,k=37,bias=1,type=i8,zeros=1");
        row("weights alone", rows, columns + "w = DequantizeLinear<axis = 1>(w8, each, zeros) y = MatMul(x, w)",
            "dense:m=5,n=4,k=37,type=w8,zeros=1");
        row("float16", rows,
            "a = Cast<to = 10>(x) w = Cast<to = 10>(W) m = MatMul(a, w) r = Relu(m) y = Cast<to = 1>(r)",
            "dense:m=5,n=4,k=37,act=relu,type=f16");
        row("bfloat16", image, "a = Cast<to = 16>(x) w = Cast<to = 16>(W) c = " + padded + "(a, w) y = Cast<to = 1>(c)",
            conv + ",type=bf16");
        row("float16 weights that are scaled", rows,
            "a = Cast<to = 10>(x) w = Cast<to = 10>(W) e = Cast<to = 10>(each) m = MatMul(a, w) r = Div(m, e) y = "
            "Cast<to = 1>(r)",
            "dense:m=5,n=4,k=37");
    }

    void quantisedLayers() {
        QFETCH(QString, inputs);
        QFETCH(QString, nodes);
        QFETCH(QString, tasks);
        const TextModel model(quantisedGraph(inputs, nodes));
        QCOMPARE(tasksText(tasksOfModel(model.path())), tasks);
        const bool isExact = nodes.contains("QuantizeLinear(x, s");
        for (const unsigned seed : {1, 2}) {
            VERIFY_TENSORS(CompiledModel(withRandomConfigs({.model = model.path()}, seed)).run(inputsOf(model)),
                           foldedOutputs(model.path(), inputsOf(model)), isExact ? 0 : 2e-6);
        }
    }

    void quantisingRoundsToEvenAndSaturates() {
        const TextModel model("(float[9] x) => (uint8[9] y, int8[9] z) <float s = {2.0}, uint8 u = {3}, int8 i = {-1}>"
                              "{ y = QuantizeLinear(x, s, u) z = QuantizeLinear(x, s, i) }");
        const NamedTensors inputs = {
            {"x", tensorOf({ElementType::F32, {9}}, Floats{1, 3, 5, -1, -3, 1e30F, -HUGE_VALF, 300, -300})}};
        const std::vector<Floats> expected = {{3, 5, 5, 3, 1, 255, 0, 153, 0},
                                              {-1, 1, 1, -1, -3, 127, -128, 127, -128}};
        QCOMPARE(runFolded(model.path(), inputs), expected);
        for (const Isa& isa : everyWidth()) {
            QCOMPARE(runCompiled({.model = model.path()}, inputs, isa), expected);
        }
    }

    void maximaAreTakenOfBytesOnlyWhereTheOrderHolds() {
        for (const int scale : {2, -2}) {
            const TextModel model(
                concat("(int8[1,1,1,3] x) => (float[] y) <float s = {", scale,
                       ".0}, int8 z = {1}> "
                       "{ d = DequantizeLinear(x, s, z) y = MaxPool<kernel_shape = [1,2], pads = [0,1,0,0]>(d) }"));
            const Tensor x = tensorOfFloats({ElementType::I8, {1, 1, 1, 3}}, Floats{-128, 4, -2});
            QCOMPARE(runCompiled({.model = model.path()}, {{"x", x}}).front(),
                     (scale > 0 ? Floats{-258, 6, 6} : Floats{258, 258, 6}));
        }
    }

    void zerosAreQuantisedDynamicallyToZeros() {
        const TextModel model(
            "(float[3] x) => (float[3] y) { q, s, z = DynamicQuantizeLinear(x) y = DequantizeLinear(q, s, z) }");
        QCOMPARE(runCompiled({.model = model.path()}, {{"x", tensorOf({ElementType::F32, {3}}, Floats(3))}}).front(),
                 Floats(3));
    }

    /// Every narrow float, the ties between neighbours, and what lies just beside those.
    void everyNarrowFloatConverts() {
        for (const auto& [type, number, name] :
             {std::tuple(ElementType::F16, 10, "float16"), {ElementType::BF16, 16, "bfloat16"}}) {
            const TextModel model(concat("(", name, "[65536] a, float[196608] b) => (float[] wide, ", name,
                                         "[] narrow) { wide = Cast<to = 1>(a) narrow = Cast<to = ", number, ">(b) }"));
            Tensor all{{type, {65536}}};
            for (unsigned bits = 0; bits < 65536; ++bits) {
                all.appendBits(bits);
            }
            Floats between;
            for (std::size_t index = 0; index < all.size(); ++index) {
                const auto tie = static_cast<float>((all.at(index) + all.at(index | 1)) / 2);
                between.insert(between.end(), {tie, std::nextafter(tie, 0.0F), std::nextafter(tie, HUGE_VALF)});
            }
            between.back() = 65520;
            const NamedTensors inputs = {{"a", all}, {"b", tensorOf({ElementType::F32, {196608}}, between)}};
            const auto bitsOf = [](const Floats& values) {
                return transformed(
                    values, [](float value) { return std::isnan(value) ? 1 : std::bit_cast<std::uint32_t>(value); });
            };
            for (const Target& target : {hostTarget(), hostTarget().withoutFeatures()}) {
                const std::vector<Floats> found = runCompiled({.model = model.path(), .target = target}, inputs);
                QVERIFY(bitsOf(found[0]) == bitsOf(all.floats()));
                QVERIFY(bitsOf(found[1]) == bitsOf(tensorOfFloats({type}, between).floats()));
            }
        }
    }

    void aFloat16ModelSumsInFloat32AndKeepsItsTableNarrow() {
        const TextModel model(
            "(int64[2] at, float[1000,64] T) => (float16[2] y) <int64[1] last = {1}, float big = {60000.0}> {"
            "table = Cast<to = 10>(T) rows = Gather(table, at) b = Cast<to = 10>(big) over = Mul(rows, b) "
            "twice = Add(over, over) back = Div(twice, b) y = ReduceMax<keepdims = 0>(back, last) }");
        CompiledModel compiled({.model = model.path()});
        const Tensor y = compiled.run({{"at", tensorOf({ElementType::I64, {2}}, graph::Integers{7, 999})}}).front();
        QCOMPARE(y.type, ElementType::F16);
        const Floats table = tensorOfFloats({ElementType::F16}, model.tensors().at("T").floats()).floats();
        QCOMPARE(y.at(1), 2 * std::ranges::max(std::span(table).last(64)));
        QVERIFY(compiled.built.weightBytes < 1000 * 64 * 2 + 1000);
    }

    void matMulNBitsUnpacksItsWeights_data() {
        QTest::addColumn<int>("bits");
        QTest::addColumn<int>("depth");
        QTest::addColumn<bool>("hasZeros");
        QTest::addColumn<QString>("format");
        QTest::newRow("4") << 4 << 48 << false << "w4,block=16";
        QTest::newRow("4 with an odd number of zeros") << 4 << 48 << true << "w4,block=16,zeros=1";
        QTest::newRow("4 with a part of a block") << 4 << 41 << false << "w4,block=16";
        QTest::newRow("8") << 8 << 48 << false << "w8,block=16";
        QTest::newRow("8 with zeros") << 8 << 41 << true << "w8,block=16,zeros=1";
    }

    void matMulNBitsUnpacksItsWeights() {
        QFETCH(int, bits);
        QFETCH(int, depth);
        QFETCH(bool, hasZeros);
        QFETCH(QString, format);
        const int zeroBytes = bits == 4 ? 2 : 3;
        const TextModel model(concat("(float[2,", depth, "] x, float[9,3,", 2 * bits, "] B, float[27] S, float[",
                                     9 * zeroBytes, "] Z) => (float[] y) { y = com.microsoft.MatMulNBits<K = ", depth,
                                     ", N = 9, bits = ", bits, ", block_size = 16>(x, B, S", hasZeros ? ", Z" : "",
                                     ") }"));
        changeModel(model, [&](onnx::GraphProto& graph) {
            retype(graph, "B", onnx::TensorProto::UINT8, 9 * 3 * 2 * bits);
            retype(graph, "Z", onnx::TensorProto::UINT8, 9 * zeroBytes);
        });
        QCOMPARE(tasksText(tasksOfModel(model.path())), QString("dense:m=2,n=9,k=%1,type=%2").arg(depth).arg(format));
        const auto valueAt = [&](int index) { return bits == 4 ? nibbleAt(index) : 37 * index & 255; };
        Floats expected(18);
        for (int index = 0; index < 18; ++index) {
            const int n = index % 9;
            for (int k = 0; k < depth; ++k) {
                const int zero = hasZeros ? valueAt(n * (bits == 4 ? 4 : 3) + k / 16) : 1 << (bits - 1);
                expected[index] +=
                    static_cast<float>(model.tensors().at("x").at(index / 9 * depth + k) *
                                       (valueAt(n * 48 + k) - zero) * model.tensors().at("S").at(n * 3 + k / 16));
            }
        }
        VERIFY_CLOSE(runCompiled(model), {expected}, 2e-6);
    }

    void signedNibblesInBlocksAreWeights() {
        const TextModel model("(float[1,5] x, float[5,3] B, float[3,3] S) => (float[] y, float[] w) "
                              "{ w = DequantizeLinear<axis = 0, block_size = 2>(B, S) y = MatMul(x, w) }",
                              21);
        constexpr int int4Type = 22;
        changeModel(model, [&](onnx::GraphProto& graph) { retype(graph, "B", int4Type, 8); });
        QCOMPARE(tasksText(tasksOfModel(model.path())), "dense:m=1,n=3,k=5,type=w4,block=2");
        std::vector<Floats> expected = {Floats(3), Floats(15)};
        for (int index = 0; index < 15; ++index) {
            expected[1][index] =
                static_cast<float>(((nibbleAt(index) ^ 8) - 8) * model.tensors().at("S").at(index / 6 * 3 + index % 3));
            expected[0][index % 3] += static_cast<float>(model.tensors().at("x").at(index / 3)) * expected[1][index];
        }
        VERIFY_CLOSE(runCompiled(model), expected, 2e-6);
    }

    void aQuantisedTableIsGatheredFirst() {
        const TextModel model("(int64[2] at, float[3,16] B, float[3,2] S) => (float[] y) "
                              "{ y = com.microsoft.GatherBlockQuantized<block_size = 16>(B, at, S) }");
        changeModel(model, [&](onnx::GraphProto& graph) { retype(graph, "B", onnx::TensorProto::UINT8, 48); });
        Floats expected;
        for (int index = 0; index < 64; ++index) {
            const int at = index < 32 ? 64 + index : index - 32;
            expected.push_back(static_cast<float>((nibbleAt(at) - 8) * model.tensors().at("S").at(at / 16)));
        }
        QCOMPARE(
            runCompiled({.model = model.path()}, {{"at", tensorOf({ElementType::I64, {2}}, graph::Integers{2, 0})}})
                .front(),
            expected);
    }

    void onnxRuntimesOwnOperators_data() {
        QTest::addColumn<QString>("node");
        QTest::addColumn<QString>("meaning");
        const auto row = [](const char* node, const char* meaning) { QTest::newRow(node) << node << meaning; };
        row("QLinearSoftmax<opset = 13, axis = 1>(q, s, u, t, u)", "f = Softmax<axis = 1>(d)");
        row("QLinearSoftmax<opset = 11>(q, s, u, t, u)", "f = Softmax<axis = 2>(d)");
        row("QLinearSoftmax<opset = 11, axis = 1>(q, s, u, t, u)",
            "a = Flatten(d) b = Softmax(a) n = Shape(d) f = Reshape(b, n)");
        row("QLinearAdd(q, s, u, q, s, u, t, u)", "f = Add(d, d)");
        row("QLinearLeakyRelu<alpha = 0.5>(q, s, u, t, u)", "f = LeakyRelu<alpha = 0.5>(d)");
        row("QLinearConcat<axis = -1>(t, u, q, s, u, q, s, u)", "f = Concat<axis = 2>(d, d)");
        row("QuantizeLinear(d, t, u)", "f = Identity(d)");
        row("QGemm(rows, s, u, w, each, zeros, one, t, u)",
            "a = Flatten(d) b = DequantizeLinear(w, each, zeros) m = MatMul(a, b) k = Cast<to = 1>(one) c = Mul(k, s) "
            "e = Mul(c, each) f = Add(m, e)");
    }

    void onnxRuntimesOwnOperators() {
        QFETCH(QString, node);
        QFETCH(QString, meaning);
        const auto outputsOf = [](const QString& nodes) {
            const TextModel model(quantisedGraph("float[2,3,4] x, float[12,4] W",
                                                 "q = QuantizeLinear(x, s, u) d = DequantizeLinear(q, s, u) rows = "
                                                 "Flatten(q) w = QuantizeLinear(W, each, zeros) "
                                                 "one = Constant<value = int32[1] {9000}>() " +
                                                     nodes + " y = Cast<to = 1>(r)"));
            return runCompiled(model);
        };
        QCOMPARE(outputsOf("r = com.microsoft." + node), outputsOf(meaning + " r = QuantizeLinear(f, t, u)"));
    }

    void castLikeRoundsToAComputedFloat16() {
        const TextModel model(
            "(float[3] x) => (float[3] y) { h = Cast<to = 10>(x) r = Relu(h) n = CastLike(x, r) y = Cast<to = 1>(n) }");
        QCOMPARE(
            runCompiled({.model = model.path()}, {{"x", tensorOf({ElementType::F32, {3}}, Floats{1e6F, 2049, 1e-9F})}})
                .front(),
            (Floats{HUGE_VALF, 2048, 0}));
    }

    void whatMatMulNBitsCannotTakeIsNamed() {
        const auto refusalWith = [](const std::string& attributes) {
            const TextModel model("(float[2,16] x, float[4,1,8] B, float[4] S) => (float[2,4] y) { y = "
                                  "com.microsoft.MatMulNBits<K = 16, " +
                                  attributes + ", block_size = 16>(x, B, S) }");
            changeModel(model, [&](onnx::GraphProto& graph) { retype(graph, "B", onnx::TensorProto::UINT8, 32); });
            return refusalOf([&] { runCompiled(model); });
        };
        VERIFY_CONTAINS(refusalWith("N = 4, bits = 2"), "has weights of 2 bits, and not of 4 or 8");
        VERIFY_CONTAINS(refusalWith("N = 5, bits = 4"), "needs 5x16 weights, which 'B' does not hold");
    }

    void openRowsShareNarrowWeights() {
        const TextModel model(
            quantisedGraph("float[n,37] x, float[37,4] W",
                           "q = QuantizeLinear(x, s, u) w8 = QuantizeLinear<axis = 1>(W, each, zeros) "
                           "r = QLinearMatMul(q, s, u, w8, each, zeros, t, i) y = DequantizeLinear(r, t, i)"));
        CompiledModel compiled(
            withRandomConfigs({.model = model.path(), .sizes = parseModelOptions({"n=1..300"}, {})}, 1));
        for (const int rows : {1, 2, 7, 9, 33, 300}) {
            const NamedTensors inputs = {{"x", noiseOf({rows, 37})}};
            VERIFY_TENSORS(compiled.run(inputs),
                           foldedOutputs(model.path(), inputs, parseModelOptions({concat("n=", rows)}, {})), 0);
        }
    }
};

QTEST_GUILESS_MAIN(TestNarrowModels)
#include "test_narrow_models.moc"
