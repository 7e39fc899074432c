// Attention in each spelling is one kernel, which gives what folding the graph's own nodes gives.
#include "tests/compiler/program/compiled_model.h"

#include <QTest>

#include <cmath>

using namespace tw;
using namespace tw::test;

namespace {

/// `scores` is q times the transposed k. `add` and `keep` are masks, and the nodes end in `y`.
std::string graphWith(const QString& nodes) {
    return R"((float[b,2,n,12] q, float[b,2,m,12] k, float[b,2,m,20] v, float[b,1,n,m] add, bool[b,1,1,m] keep) => (float[] y)
        <float three = {3.0}, float zero = {0.0}, float low = {-10000.0}, int64[1] head = {-1}, int64[1] two = {2}, int64[1] four = {4}> {
        kt = Transpose<perm = [0,1,3,2]>(k)  scores = MatMul(q, kt)  infinite = Div(low, zero) )" +
           nodes.toStdString() + '}';
}

/// Some rows of `add` are wholly masked, and so is the second sample in `keep`, which also hides a NaN.
NamedTensors inputsOf(std::int64_t b, std::int64_t n, std::int64_t m, float masked) {
    NamedTensors inputs = {{"q", noiseOf({b, 2, n, 12}, 1)},
                           {"k", noiseOf({b, 2, m, 12}, 2)},
                           {"v", noiseOf({b, 2, m, 20}, 3)},
                           {"add", {{ElementType::F32, {b, 1, n, m}}}},
                           {"keep", {{ElementType::Bool, {b, 1, 1, m}}}}};
    for (std::int64_t index = 0; index < b * n * m; ++index) {
        const bool hidden = index / m % 5 == 3 || (index % m + 1 < m && index % m < index / m % n);
        inputs["add"].appendReal(hidden ? masked : static_cast<double>(index % 7));
    }
    for (std::int64_t index = 0; index < b * m; ++index) {
        inputs["keep"].appendBits(index / m != 1 && index % 3 != 1 ? 1 : 0);
    }
    return inputs;
}

ModelOptions sizesOf(const std::string& b, const std::string& n, const std::string& m) {
    return parseModelOptions({"b=" + b, "n=" + n, "m=" + m}, {});
}

} // namespace

class TestAttention : public QObject {
    Q_OBJECT

private slots:
    void spellings_data() {
        QTest::addColumn<QString>("nodes");
        QTest::addColumn<QString>("options");
        const auto row = [](const char* name, const QString& nodes, const char* options) {
            QTest::newRow(name) << nodes << options;
        };
        const QString end = " p = Softmax(s) y = MatMul(p, v)";
        row("plain", "s = Identity(scores)" + end, ",scale=1");
        row("BERT", "d = Div(scores, three) s = Add(d, add)" + end, ",scale=0.33333334,mask=add");
        row("DistilBERT", "drop = Not(keep) s = Where(drop, low, scores)" + end, ",scale=1,mask=select");
        row("GPT-2", "w = Where(keep, scores, infinite) s = Add(add, w)" + end, ",scale=1,mask=select");
        row("scaled last", "a = Add(scores, add) w = Where(keep, a, low) s = Mul(three, w)" + end,
            ",scale=3,mask=select");
        row("scaled_dot_product_attention",
            "q3 = Mul(q, three) k3 = Mul(kt, three) qk = MatMul(q3, k3) s = Add(qk, add) p = Softmax(s) bad = IsNaN(p) "
            "safe = Where(bad, zero, p) y = MatMul(safe, v)",
            ",scale=9,mask=add,nan=zero");
        row("heads in the batch",
            "a = Add(scores, add) all = Shape(a) last = Slice(all, two, four) flat = Concat<axis = 0>(head, last) s = "
            "Reshape(a, flat) "
            "p = Softmax(s) back = Reshape(p, all) y = MatMul(back, v)",
            ",scale=1,mask=add");
        row("Einsum", R"(e = Einsum<equation = "bhid,bhjd->bhij">(q, k) s = Add(e, add) p = Softmax(s)
                         y = Einsum<equation = "bhij,bhjd->bhid">(p, v))",
            ",scale=1,mask=add");
        row("Attention", "y = Attention<is_causal = 1>(q, k, v, keep)", ",mask=add");
    }

    void spellings() {
        QFETCH(QString, nodes);
        QFETCH(QString, options);
        const TextModel model(graphWith(nodes), 23);
        QCOMPARE(tasksText(tasksOfModel(model.path(), sizesOf("1", "5", "7"))),
                 "attention:queries=5,keys=7,depth=12,heads=2,value_depth=20" + options);
        const auto seed = static_cast<unsigned>(nodes.size());
        CompiledModel open(withRandomConfigs(
            {.model = model.path(), .threads = 1 + seed % 3, .sizes = sizesOf("1..2", "1..70", "0..140")}, seed));
        for (const auto& [b, n, m] :
             {std::tuple(1, 1, 1), {2, 1, 33}, {2, 5, 7}, {1, 16, 0}, {2, 19, 131}, {1, 67, 5}}) {
            if (m == 0 && nodes.contains("Reshape")) {
                continue; // To a Reshape, 0 means another thing.
            }
            const float masked = n % 2 == 0 || m == 7 ? std::numeric_limits<float>::lowest() : -HUGE_VALF;
            const NamedTensors inputs = inputsOf(b, n, m, masked);
            const std::vector<Tensor> expected =
                foldedOutputs(model.path(), inputs, sizesOf(concat(b), concat(n), concat(m, "..", m)));
            VERIFY_TENSORS(open.run(inputs), expected, 2e-5);
        }
    }

    void aFullyMaskedRowGivesWhatTheGraphSays() {
        const auto rowWith = [](const char* nodes, float masked) {
            const TextModel model(graphWith(nodes));
            NamedTensors inputs = inputsOf(1, 4, 2, masked);
            std::vector<float> values(80, 1);
            std::fill_n(values.begin(), 20, 3);
            inputs["v"] = tensorOf({.shape = {1, 2, 2, 20}}, values);
            return CompiledModel({.model = model.path(), .sizes = sizesOf("1", "4", "2")})
                .run(inputs)
                .front()
                .at(3 * 20);
        };
        const char* const plain = "s = Add(scores, add) p = Softmax(s) y = MatMul(p, v)";
        QCOMPARE(rowWith(plain, std::numeric_limits<float>::lowest()), 2);
        QVERIFY(std::isnan(rowWith(plain, -HUGE_VALF)));
        QCOMPARE(
            rowWith("s = Add(scores, add) p = Softmax(s) bad = IsNaN(p) safe = Where(bad, zero, p) y = MatMul(safe, v)",
                    -HUGE_VALF),
            0);
    }

    void aKeyThatIsNotKeptMayHoldAnything() {
        const TextModel model(graphWith("s = Where(keep, scores, low) p = Softmax(s) y = MatMul(p, v)"));
        CompiledModel compiled({.model = model.path(), .sizes = sizesOf("1", "9", "3")});
        NamedTensors inputs = inputsOf(1, 9, 3, 0);
        const std::vector<Tensor> clean = compiled.run(inputs);
        inputs["k"].bytes.replace(12 * sizeof(float), sizeof(float), tensorOf({}, std::vector{NAN}).bytes);
        VERIFY_TENSORS(compiled.run(inputs), clean, 0);
    }

    void whatIsNotAttentionStaysApart_data() {
        QTest::addColumn<QString>("nodes");
        const auto row = [](const char* nodes) { QTest::newRow(nodes) << nodes; };
        row("p = Softmax<axis = 2>(scores) y = MatMul(p, v)");
        row("s = Mul(scores, add) p = Softmax(s) y = MatMul(p, v)");
        row("s = Div(three, scores) p = Softmax(s) y = MatMul(p, v)");
        row("s = Add(scores, scores) p = Softmax(s) y = MatMul(p, v)");
        row("p = Softmax(scores) o = MatMul(p, v) y = Concat<axis = 3>(o, p)");
        row("p = Softmax(scores) bad = IsNaN(p) safe = Where(bad, three, p) y = MatMul(safe, v)");
    }

    void whatIsNotAttentionStaysApart() {
        QFETCH(QString, nodes);
        const TextModel model(graphWith(nodes));
        const ModelOptions sizes = sizesOf("2", "5", "7");
        QVERIFY(!tasksText(tasksOfModel(model.path(), sizes)).contains("attention"));
        const NamedTensors inputs = inputsOf(2, 5, 7, -3);
        VERIFY_TENSORS(CompiledModel({.model = model.path(), .sizes = sizes}).run(inputs),
                       foldedOutputs(model.path(), inputs, sizes), 1e-3);
    }

    void theScratchGrowsNoFasterThanTheLength() {
        for (const char* name :
             {"gpt2_dynamo.onnx", "gpt2_traced.onnx", "gpt2_opset23_dynamo.onnx", "minilm_traced.onnx"}) {
            const auto scratchAt = [&](const char* length) {
                return CompiledModel({.model = pathFromText(MODELS) / name,
                                      .sizes = parseModelOptions({"batch=1..2", length}, {})})
                    .built.scratchBytes;
            };
            QVERIFY2(scratchAt("length=1..8192") <= 8 * scratchAt("length=1..1024"), name);
        }
    }
};

QTEST_GUILESS_MAIN(TestAttention)
#include "test_attention.moc"
