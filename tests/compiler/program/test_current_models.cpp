// Small seeded models as PyTorch's exporters write them, beside ONNX Runtime's outputs, which their files hold.
// tests/bench/current_models.py makes them.
#include "engine/compiler/llvm/model_build.h"
#include "engine/compiler/onnx/onnx_reader.h"
#include "tests/compiler/program/compiled_model.h"

#include <QTest>

#include <set>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

struct ModelCase {
    NamedTensors inputs;
    std::vector<Tensor> outputs;
    std::map<std::string, std::int64_t> sizes;
};

std::vector<ModelCase> casesIn(const fs::path& file) {
    const graph::Graph graph = graph::readOnnx(file);
    std::map<std::string, const graph::Value*> values;
    for (const graph::Value& value : graph.values) {
        values[value.name] = &value;
    }
    std::vector<ModelCase> cases;
    for (int index = 0; values.contains(concat(index, '/', graph.values[graph.outputs[0]].name)); ++index) {
        const auto stored = [&](const std::string& name) {
            return load(*values.at(concat(index, '/', name))->stored, file);
        };
        ModelCase& one = cases.emplace_back();
        one.outputs = transformed(graph.outputs, [&](graph::ValueId id) { return stored(graph.values[id].name); });
        for (const ModelInput& input : inputsOf(graph)) {
            const Tensor& tensor = one.inputs[input.name] = stored(input.name);
            for (std::size_t axis = 0; axis < tensor.shape.size(); ++axis) {
                one.sizes[input.dimensions[axis].name] = tensor.shape[axis];
            }
        }
        one.sizes.erase("");
    }
    return cases;
}

ModelOptions rangesAround(const std::vector<ModelCase>& cases) {
    ModelOptions options;
    for (const auto& [name, size] : cases.front().sizes) {
        const auto [low, high] = std::ranges::minmax(
            transformed(cases, [&, name = name](const ModelCase& one) { return one.sizes.at(name); }));
        options.dims[name] = {low, high};
    }
    return options;
}

} // namespace

class TestCurrentModels : public QObject {
    Q_OBJECT

    static fs::path current() { return pathFromText(MODELS) / QTest::currentDataTag(); }

    static void addEveryModel() {
        QTest::addColumn<bool>("attends");
        for (const fs::path& file : std::set<fs::path>(fs::directory_iterator(pathFromText(MODELS)), {})) {
            const QString name = QString::fromStdString(pathText(file.filename()));
            QTest::newRow(qPrintable(name))
                << !(name.startsWith("unet") || name.startsWith("lstm") || name.startsWith("gru"));
        }
    }

private slots:
    void oneLibraryAgreesAtEverySize_data() { addEveryModel(); }

    void oneLibraryAgreesAtEverySize() {
        const std::vector<ModelCase> cases = casesIn(current());
        QVERIFY(!cases.empty());
        CompiledModel compiled({.model = current(), .threads = 2, .sizes = rangesAround(cases)});
        for (const ModelCase& one : cases) {
            VERIFY_TENSORS(compiled.run(one.inputs), one.outputs, 1e-5);
            QCOMPARE(compiled.status, ModelRan);
        }
    }

    void fixedSizesAgree_data() { addEveryModel(); }

    void fixedSizesAgree() {
        const ModelCase last = casesIn(current()).back();
        const ModelOptions sizes{{last.sizes.begin(), last.sizes.end()}};
        VERIFY_TENSORS(CompiledModel({.model = current(), .sizes = sizes}).run(last.inputs), last.outputs, 1e-5);
        VERIFY_TENSORS(foldedOutputs(current(), last.inputs, sizes), last.outputs, 1e-5);
    }

    void theHeavyWorkIsInTasks_data() { addEveryModel(); }

    void theHeavyWorkIsInTasks() {
        QFETCH(bool, attends);
        const TunedModel model = readTunedModel({.model = current(), .sizes = rangesAround(casesIn(current()))});
        const auto hasTask = [&](const char* part) {
            return std::ranges::any_of(
                model.tasks, [&](const TunedTask& task) { return task.task.spec.find(part) != std::string::npos; });
        };
        QCOMPARE(hasTask("attention:"), attends);
        QCOMPARE(hasTask("act=gelu") || hasTask("act=silu"), attends);
        QVERIFY(!hasTask("matmul:"));
        for (const network::Step& step : model.program.steps) {
            const bool multiplies = std::ranges::any_of(split(step.op, '+'), [](const std::string& op) {
                return op == "Softmax" || op == "Gelu" || op == "Erf";
            });
            QVERIFY2(step.call() != nullptr || !multiplies, step.op.c_str());
        }
    }

    void theyLinkForOtherSystems_data() {
        QTest::addColumn<QString>("target");
        QTest::newRow("gpt2_cache_traced.onnx") << "avx512-windows";
        QTest::newRow("llama_dynamo.onnx") << "sse2-windows";
        QTest::newRow("whisper_decoder_dynamo.onnx") << "neon-windows";
        QTest::newRow("lstm_dynamo.onnx") << "neon-macos";
        QTest::newRow("unet_traced.onnx") << "avx2-macos";
    }

    void theyLinkForOtherSystems() {
        QFETCH(QString, target);
        const TunedModel model = readTunedModel({.model = current(),
                                                 .target = parseTarget(target.toStdString(), Os::Linux),
                                                 .sizes = rangesAround(casesIn(current()))});
        const WorkFolder folder;
        BuildModel request = model.buildWith(&TunedTask::tuned);
        request.name = "net";
        request.workFolder = folder.path();
        request.weights = folder.path() / "net.weights";
        request.sharedLibrary = folder.path() / concat("net", sharedLibrarySuffix(model.target.os));
        buildModel(request);
        QVERIFY(bytesOf(request.sharedLibrary).find("_run_sized") != std::string::npos);
    }
};

QTEST_GUILESS_MAIN(TestCurrentModels)
#include "test_current_models.moc"
