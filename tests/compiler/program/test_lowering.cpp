// What models are lowered to, and that the compiled steps compute what ONNX defines.
#include "engine/compiler/families/schedule_space.h"
#include "engine/compiler/onnx/onnx_reader.h"
#include "engine/compiler/program/memory_plan.h"
#include "engine/workloads/model/tuned_model.h"
#include "tests/compiler/program/compiled_model.h"
#include "tests/compiler/program/random_graph.h"

#include <QTest>

#include <cmath>
#include <limits>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

QString stepsOf(const TextModel& model) {
    std::vector<std::string> ops;
    for (const network::Step& step : network::lower(graph::loadModel(model.path())).steps) {
        ops.push_back(step.op);
    }
    return QString::fromStdString(join(ops, " "));
}

std::vector<Floats> runOn(const TextModel& model, const Floats& x) {
    return runCompiled({.model = model.path()}, {{"x", tensorOf({}, x)}});
}

fs::path sharedModel(const std::string& name) {
    return pathFromText(qEnvironmentVariable("TUNEWRIGHT_TEST_DATA").toStdString()) / "onnx" / name;
}

std::int64_t scratchBytesOf(const fs::path& file) {
    const TunedModel model = readTunedModel({.model = file});
    network::KernelPlans kernels;
    for (const TunedTask& task : model.tasks) {
        kernels.emplace(task.task.spec, planFor(parseOperator(task.task.spec), task.tuned.config, model.target, 1));
    }
    return 4 * network::planMemory(model.program, kernels).scratchFloats;
}

} // namespace

class TestLowering : public QObject {
    Q_OBJECT

private slots:
    void randomGraphsAgreeWithFolding() {
        const int cases = std::max(60, qEnvironmentVariableIntValue("TUNEWRIGHT_GRAPH_CASES"));
        const std::vector<Isa> isas = everyWidth();
        for (int seed = 0; seed < cases; ++seed) {
            const std::string text = randomGraph(seed);
            const TextModel model(text, 19);
            const ModelChoice choice{.model = model.path(), .threads = seed % 2 == 0 ? 1 : 3};
            const std::vector<Floats> found = runCompiled(choice, model.tensors(), isas[seed % isas.size()]);
            const QString difference = differenceBetween(found, runFolded(model), 1e-4);
            QVERIFY2(difference.isEmpty(), qPrintable(difference + QString::fromStdString(concat("\n", seed, text))));
        }
    }

    void randomGraphsOfAnyTypeAgreeAtEverySize() {
        const int cases = std::max(60, qEnvironmentVariableIntValue("TUNEWRIGHT_GRAPH_CASES"));
        const std::vector<Isa> isas = everyWidth();
        for (int seed = 0; seed < cases; ++seed) {
            const std::string text = randomSizedGraph(seed);
            const TextModel model(text, 19);
            const auto withSizes = [&](const std::string& m, const std::string& n) {
                return parseModelOptions({"m=" + m, "n=" + n}, {});
            };
            CompiledModel compiled(
                {.model = model.path(), .threads = seed % 2 == 0 ? 1 : 3, .sizes = withSizes("1..5", "1..300")},
                isas[seed % isas.size()]);
            for (const auto& [m, n] : {std::pair(1, 1), {5, 2}, {2, 3 + seed % 40}, {3, 65 + seed % 9}}) {
                const NamedTensors inputs = {{"x", wholeNumbers({m, n, 6}, seed)}};
                const QString difference = differenceBetweenTensors(
                    compiled.run(inputs), foldedOutputs(model.path(), inputs, withSizes(concat(m), concat(n))), 1e-6);
                QVERIFY2(difference.isEmpty() && compiled.status == ModelRan,
                         qPrintable(difference + QString::fromStdString(concat("\n", seed, " at ", m, ", ", n, text))));
            }
        }
    }

    void functionsHoldOverTheirWholeRange_data() {
        QTest::addColumn<QString>("op");
        for (const char* op : {"Exp",   "Log",   "Sigmoid", "Tanh",  "Erf",   "Sqrt",     "Floor", "Ceil", "Round",
                               "Relu",  "Sin",   "Cos",     "Tan",   "Asin",  "Acos",     "Atan",  "Sinh", "Cosh",
                               "Asinh", "Acosh", "Atanh",   "Expm1", "Log1p", "Softplus", "Sign"}) {
            QTest::newRow(op) << op;
        }
    }

    void functionsHoldOverTheirWholeRange() {
        QFETCH(QString, op);
        using Limits = std::numeric_limits<float>;
        Floats x = {
            0, 0.5, 1.5, 2.5, -2.5, 88.5, -86.5, 8388609, Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()};
        for (int power = -300; power <= 300; ++power) {
            const auto size = static_cast<float>(std::pow(1.07, power));
            x.insert(x.end(), {size, -size, std::min(size * 1e29F, Limits::max()), size / (1 + size)});
        }
        const TextModel model(concat("(float[", x.size(), "] x) => (float[] y) { y = ", op.toStdString(), "(x) }"));
        const Floats expected = runFolded(model.path(), {{"x", tensorOf({.shape = {std::ssize(x)}}, x)}}).front();
        const Floats found = runOn(model, x).front();
        for (std::size_t index = 0; index < x.size(); ++index) {
            // Each by itself, so that the error is relative. Subnormal results are zero.
            const float wanted = std::abs(expected[index]) < Limits::min() ? 0 : expected[index];
            VERIFY_CLOSE({{found[index]}}, {{wanted}}, 2e-6);
        }
    }

    void imagesStayChannelsLastBetweenLayers() {
        const TextModel model(
            R"((float[1,3,16,16] x, float[8,3,3,3] W, float[8,16,1,1] W2, float[5,8] W3) => (float[] y)
            <float[4] scales = {1.0, 1.0, 2.0, 2.0}> {
            a = Conv<pads = [1,1,1,1]>(x, W)
            p = MaxPool<kernel_shape = [2,2], strides = [2,2]>(a)
            r = Resize(p, , scales)
            c = Concat<axis = 1>(a, r)
            d = Conv(c, W2)
            g = GlobalAveragePool(d)
            f = Flatten(g)
            y = Gemm<transB = 1>(f, W3) })");
        QCOMPARE(stepsOf(model), "Layout Conv MaxPool Resize Conv GlobalAveragePool GlobalAveragePool Gemm");
    }

    void aChainOfElementwiseOperatorsIsOneStep() {
        const TextModel model(R"((float[2,5,7] x, float[7] W) => (float[] y) {
            a = Add(x, W)
            s = Sigmoid(a)
            t = Tanh(s)
            m = Mul(a, t)
            y = Transpose(m) })");
        QCOMPARE(stepsOf(model), "Add+Sigmoid+Tanh+Mul+Transpose");
        VERIFY_CLOSE(runCompiled(model), runFolded(model), 1e-6);
    }

    void aChannelShuffleIsOneCopy() {
        const TextModel model(R"((float[1,12,4,4] x, float[12,12,1,1] W) => (float[] y)
            <int64[5] split = {1,3,4,4,4}, int64[4] joined = {1,12,4,4}> {
            a = Conv(x, W)
            b = Reshape(a, split)
            c = Transpose<perm = [0,2,1,3,4]>(b)
            d = Reshape(c, joined)
            y = Conv(d, W) })");
        QCOMPARE(stepsOf(model), "Layout Conv Reshape+Transpose Conv Layout");
    }

    void aLongChainIsCutIntoSteps() {
        std::string nodes;
        for (int link = 0; link < 600; ++link) {
            nodes += concat('v', link + 1, link % 2 == 0 ? " = Add(x, v" : " = Tanh(v", link, ")\n");
        }
        const TextModel model(concat("(float[5] x, float[5] v0) => (float[] v600) {", nodes, '}'));
        VERIFY_CLOSE(runCompiled(model), runFolded(model), 1e-5);
    }

    void outputsCanBeAnything() {
        const TextModel model(R"((float[3,4] x, float[2] unused, float[4,4] W)
            => (float[] x, float[] a, float[] a, float[] flat, float[] W, float[] y) {
            a = MatMul(x, W)
            flat = Flatten<axis = 0>(a)
            y = MatMul(a, W) })");
        VERIFY_CLOSE(runCompiled(model), runFolded(model), 1e-6);
    }

    void weightsThatAreInputsGiveWhatConstantsGive() {
        const auto modelWith = [](const std::string& w, const std::string& b) {
            return concat("(float[2,4,9] x, float[6,2,3] ", w, ", float[6] ", b, ", float[6,1] S) => (float[] y) {",
                          "c = Conv<group = 2, pads = [1,0], strides = [2]>(x, ", w, ", ", b, ") y = PRelu(c, S) }");
        };
        VERIFY_CLOSE(runCompiled(TextModel(modelWith("w", "b"))), runCompiled(TextModel(modelWith("W", "B"))), 1e-6);
    }

    void weightsAreFoldedThroughMatMulPadAndScatter() {
        const TextModel model(R"((float[1,3] x) => (float[] y)
            <float[2,1] a = {1.0, 2.0}, float[1,2] b = {3.0, 4.0}, int64[4] pads = {1,0,0,0}, int64[1,2] at = {0,1},
             float[1] update = {100.0}> {
            product = MatMul(a, b)
            padded = Pad(product, pads)
            w = ScatterND(padded, at, update)
            y = MatMul(x, w) })");
        QCOMPARE(stepsOf(model), "MatMul");
        VERIFY_CLOSE(runOn(model, {1, 10, 1000}), (std::vector<Floats>{{6030, 8140}}), 0);
    }

    void operatorsMeanWhatTheirOpsetSays_data() {
        QTest::addColumn<int>("opset");
        QTest::addColumn<QString>("body");
        QTest::addColumn<Floats>("expected");
        // x is [[[1, 2], [3, 4]]].
        const Floats overAll = {0.0320586F, 0.0871443F, 0.2368828F, 0.6439143F};
        const float low = 0.1192029F;
        QTest::newRow("Softmax 7") << 7 << "{ y = Softmax(x) }" << overAll;
        QTest::newRow("Softmax 12") << 12 << "{ y = Softmax<axis = 1>(x) }" << overAll;
        QTest::newRow("Softmax 13") << 13 << "{ y = Softmax<axis = 1>(x) }" << Floats{low, low, 1 - low, 1 - low};
        QTest::newRow("Softmax 13, default")
            << 13 << "{ y = Softmax(x) }" << Floats{0.2689414F, 0.7310586F, 0.2689414F, 0.7310586F};
        QTest::newRow("Clip 10") << 10 << "{ y = Clip<min = 1.5, max = 3.5>(x) }" << Floats{1.5, 2, 3, 3.5};
        QTest::newRow("Clip 11") << 11 << "<float most = {2.5}> { y = Clip(x, , most) }" << Floats{1, 2, 2.5, 2.5};
        QTest::newRow("Pad 10") << 10 << "{ y = Pad<pads = [0,0,1,0,0,0], value = 9.0>(x) }"
                                << Floats{9, 1, 2, 9, 3, 4};
        QTest::newRow("Pad 11") << 11 << "<int64[6] p = {0,0,-1,0,0,1}, float v = {9.0}> { y = Pad(x, p, v) }"
                                << Floats{2, 9, 4, 9};
        QTest::newRow("Pad 18") << 18 << "<int64[2] p = {1,0}, int64[1] axes = {-2}> { y = Pad(x, p, , axes) }"
                                << Floats{0, 0, 1, 2, 3, 4};
        const QString norm = "<float[2] s = {2.0, 3.0}, float[2] m = {1.0, 1.0}> { y = BatchNormalization";
        QTest::newRow("BatchNormalization 7, as MXNet writes it")
            << 7 << norm + "<epsilon = 0.0, spatial = 0>(x, s, m, m, m) }" << Floats{1, 3, 7, 10};
        QTest::newRow("ReduceMean 17") << 17 << "{ y = ReduceMean<axes = [1]>(x) }" << Floats{2, 3};
        QTest::newRow("ReduceMean 18") << 18 << "<int64[1] a = {-1}> { y = ReduceMean(x, a) }" << Floats{1.5, 3.5};
        QTest::newRow("ReduceMean 18, all") << 18 << "{ y = ReduceMean(x) }" << Floats{2.5};
        QTest::newRow("ReduceMean 18, none")
            << 18 << "{ y = ReduceMean<noop_with_empty_axes = 1>(x) }" << Floats{1, 2, 3, 4};
        const Floats asymmetric = {1, 1.5, 2, 2, 3, 3.5, 4, 4};
        const QString scales = "<float[3] s = {1.0, 1.0, 2.0}> { y = ";
        QTest::newRow("Upsample 7") << 7 << R"({ y = Upsample<mode = "linear", scales = [1.0,1.0,2.0]>(x) })"
                                    << asymmetric;
        QTest::newRow("Upsample 9") << 9 << scales + "Upsample(x, s) }" << Floats{1, 1, 2, 2, 3, 3, 4, 4};
        QTest::newRow("Resize 10") << 10 << scales + R"(Resize<mode = "linear">(x, s) })" << asymmetric;
        QTest::newRow("Resize 13") << 13 << scales + R"(Resize<mode = "linear">(x, , s) })"
                                   << Floats{1, 1.25, 1.75, 2, 3, 3.25, 3.75, 4};
        QTest::newRow("Resize 13, to a fractional size") << 13 << R"(<float[3] s = {1.0, 1.0, 1.7}> {
                y = Resize<mode = "linear", coordinate_transformation_mode = "align_corners">(x, , s) })"
                                                         << Floats{1, 1.5, 2, 3, 3.5, 4};
        QTest::newRow("Resize 18") << 18 << "<int64[1] n = {4}> { y = Resize<axes = [1]>(x, , , n) }"
                                   << Floats{1, 2, 1, 2, 3, 4, 3, 4};
    }

    void operatorsMeanWhatTheirOpsetSays() {
        QFETCH(int, opset);
        QFETCH(QString, body);
        QFETCH(Floats, expected);
        const TextModel model("(float[1,2,2] x) => (float[] y) " + body.toStdString(), opset);
        VERIFY_CLOSE(runOn(model, {1, 2, 3, 4}), {expected}, 1e-6);
    }

    void blockersAreRootCausesByOperator() {
        const TextModel model(
            R"((float[1,2,4,4] x, float[2,2,2,2] W, double[3] wide) => (float[] y, float[] z, float[] h)
            <float[4] s = {1.0, 1.0, 2.0, 2.0}> {
            up = ConvTranspose(x, W)
            odd = Resize<mode = "lanczos">(up, , s)
            found = NonZero(odd)
            again = NonZero(x)
            picked = Gather(odd, found)
            y = Gather(picked, again)
            custom = com.example.Magic(x)
            z = Conv(custom, W)
            h1 = Exp(wide)  h2 = Neg(h1)  h = Cast<to = 1>(h2)
            unused = Det(x) })");
        const TaskList list = tasksOfModel(model.path());
        QCOMPARE(list.exportable, false);
        const auto line = [](const Blocker& blocker) {
            return concat(blocker.count, ' ', blocker.op, ": ", blocker.reason);
        };
        QCOMPARE(QString::fromStdString(join(list.blockers, "\n", line)),
                 "1 Resize: node 'odd' (Resize) has the unknown mode 'lanczos'\n"
                 "2 NonZero: node 'found' (NonZero) gives a shape that depends on the data\n"
                 "1 com.example.Magic: node 'custom' (Magic) is not a standard operator\n"
                 "1 Exp: node 'h1' (Exp) needs a function in float64, which only constants have");
        const QString refusal = refusalOf([&] { runCompiled(model); });
        QCOMPARE(refusal, "unsupported_model: " + QString::fromStdString(list.notices.back()));
        VERIFY_CONTAINS(refusal, "NonZero, 2 nodes: ");
    }

    void whatCannotBeFoldedIsNotCalledFolded() {
        const TextModel model(R"((float[2] x, float[2,2] W) => (float[] y) <float[2] s = {1.0, 2.0}> {
            soft = Softmax(W)  det = Det(soft)  odd = Resize<mode = "lanczos">(W, , s)  r = ReduceSum(odd)
            y = Sum(x, det, r) })");
        const TaskList list = tasksOfModel(model.path());
        QCOMPARE(reasonOf(list, "soft"), "folded as a constant");
        QCOMPARE(reasonOf(list, "odd"), "not a tunable operator");
        QCOMPARE(join(list.blockers, " ", &Blocker::op), "Det Resize");
    }

    void aShapeThatConflictsInLoweringLeavesItsRemedyToTheView() {
        const TextModel model("(float[2] x, float[3] Slope) => (float[] y) { y = PRelu(x, Slope) }");
        std::string text;
        try {
            stepsOf(model);
        } catch (const InputError& error) {
            text = error.message().text([](const Remedy& remedy) { return remedy.subjects.front(); });
        }
        VERIFY_CONTAINS(QString::fromStdString(text), "suit the model (dim, shape)");
    }

    void theScratchIsReused() {
        std::string nodes;
        for (int link = 0; link < 20; ++link) {
            nodes += concat('v', link + 1, " = MaxPool<kernel_shape = [3], pads = [1,1]>(v", link, ")\n");
        }
        const TextModel model(concat("(float[1,16,100] v0) => (float[] v20) {", nodes, '}'));
        QCOMPARE(scratchBytesOf(model.path()), 2 * 4 * 1600);
    }

    void resNet50NeedsLittleScratch() {
        if (!fs::exists(sharedModel("light_resnet50.onnx"))) {
            QSKIP("TUNEWRIGHT_TEST_DATA has no ResNet-50.");
        }
        QVERIFY(scratchBytesOf(sharedModel("light_resnet50.onnx")) < 16'000'000);
    }

    void trainedModelsGiveTheirPublishedOutputs() {
        for (const char* name : {"mnist_8", "super_resolution_10"}) {
            const fs::path folder = sharedModel(name);
            if (!fs::exists(folder)) {
                QSKIP("TUNEWRIGHT_TEST_DATA has no trained models.");
            }
            const NamedTensors inputs = {{inputsOfModel(folder / "model.onnx").front().name,
                                          graph::readTensorFile(folder / "test_data_set_0" / "input_0.pb")}};
            VERIFY_CLOSE(runCompiled({.model = folder / "model.onnx", .threads = 2}, inputs),
                         {graph::readTensorFile(folder / "test_data_set_0" / "output_0.pb").floats()}, 1e-4);
        }
    }
};

QTEST_GUILESS_MAIN(TestLowering)
#include "test_lowering.moc"
