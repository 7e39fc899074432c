// export --format model and evaluate, through the real programs.
#include "engine/base/platform/host.h"
#include "engine/study/study_writer.h"
#include "engine/trial/npy.h"
#include "tests/compiler/program/compiled_model.h"
#include "tests/end_to_end/cli.h"

#include <QStandardPaths>
#include <QTest>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

const char* const smallNetwork = R"((float[1,3,12,12] image, float[1,5] offset, float[16,3,3,3] W1, float[16,16,3,3] W2,
        float[5,16] W3) => (float[] scores, float[] features) {
    a = Conv<pads = [1,1,1,1]>(image, W1)
    b = Softsign(a)
    c = Conv<pads = [1,1,1,1]>(b, W2)
    features = MaxPool<kernel_shape = [3,3], strides = [2,2], pads = [1,1,1,1]>(c)
    g = GlobalAveragePool(features)
    f = Flatten(g)
    scores = Gemm<transB = 1>(f, W3, offset) })";

Result runProgram(const QString& program, const QStringList& arguments) {
    QProcess process;
    process.start(program, arguments);
    return Cli::finish(process);
}

} // namespace

class TestWholeModel : public QObject {
    Q_OBJECT

    Cli cli_;
    TextModel model_{smallNetwork};

    void writeNpy(const char* name, const graph::Integers& shape, const Floats& values) const {
        writeFile(cli_.folder / name, npyBytes({ElementType::F32, shape}, std::as_bytes(std::span(values))));
    }

    /// The first element of each output, for the inputs that the examples make up.
    void verifyExampleOutput(const Result& example) {
        VERIFY_STATUS(example, 0);
        NamedTensors inputs = model_.tensors();
        for (auto& [name, tensor] : inputs) {
            tensor.bytes.clear();
            for (std::size_t index = 0; index < tensor.elements(); ++index) {
                tensor.appendReal(static_cast<double>(index % 7 + 1) / 8);
            }
        }
        const std::vector<Floats> expected = runCompiled({.model = model_.path()}, inputs);
        Floats printed;
        for (const QString& line : example.out.trimmed().split('\n')) {
            printed.push_back(line.trimmed().section(' ', -1).chopped(1).toFloat());
        }
        VERIFY_CLOSE({printed}, (std::vector<Floats>{{expected[0][0], expected[1][0]}}), 1e-4);
    }

    Result compileExample(const QString& compiler, const char* folder) const {
        const QString root = qtText(cli_.folder / folder);
        return runProgram(compiler, {"-std=c99", "-Wall", "-Wextra", "-Werror", "-pthread", "-I" + root + "/include",
                                     root + "/examples/net/main.c", root + "/lib/libnet.a", "-o", root + "/example"});
    }

private slots:
    void initTestCase() {
        fs::copy_file(model_.path(), cli_.folder / "net.onnx");
        VERIFY_STATUS(cli_("tune net.onnx --study net.tw --trials-per-task 4 --threads 2"), 0);
        VERIFY_STATUS(cli_("export --study net.tw --format model --name net --out out"), 0);
    }

    void theHeaderNamesTheTensorsAndTheWinners() {
        const QString header = QString::fromStdString(contentsOf(cli_.folder / "out/include/net.h"));
        for (const char* part :
             {"inputs[0]  image, 1x3x12x12", "inputs[1]  offset, 1x5", "outputs[1]  features, 1x16x6x6"}) {
            VERIFY_CONTAINS(header, part);
        }
        const QJsonArray bests = cli_("best --study net.tw --json").rows();
        QCOMPARE(bests.size(), 3);
        const std::string library =
            contentsOf(cli_.folder / "out" / (hostTarget().os == Os::Windows ? "lib/net_static.lib" : "lib/libnet.a"));
        for (const auto& best : bests) {
            VERIFY_CONTAINS(header, QString("trial %1:").arg(best.toObject()["id"].toInt()));
            // A kernel's symbol is a hash of all that shapes its code.
            const std::string module = contentsOf(pathFromText(best.toObject()["module"].toString().toStdString()));
            QVERIFY(library.find(module.substr(module.find("twk_"), 20)) != std::string::npos);
        }
    }

    void theCExampleRunsWithItsOwnWeightsAlone() {
        if (hostTarget().os == Os::Windows) {
            QSKIP("The compiler's options are for POSIX.");
        }
        VERIFY_STATUS(compileExample(C_COMPILER, "out"), 0);
        const auto runWith = [&](const std::string& weights) {
            writeFile(cli_.folder / "given.weights", weights);
            return runProgram(qtText(cli_.folder / "out/example"), {qtText(cli_.folder / "given.weights")});
        };
        std::string weights = contentsOf(cli_.folder / "out/net.weights");
        verifyExampleOutput(runWith(weights));
        VERIFY_CONTAINS(runWith(weights.substr(0, weights.size() - 64)).err, "damaged");
        VERIFY_CONTAINS(runWith(weights + '\0').err, "damaged");
        weights[weights.size() / 2] ^= 1;
        VERIFY_CONTAINS(runWith(weights).err, "damaged");
    }

    void thePythonExampleRuns() {
        const QString python = QStandardPaths::findExecutable("python3");
        if (python.isEmpty()) {
            QSKIP("There is no python3.");
        }
        verifyExampleOutput(runProgram(python, {qtText(cli_.folder / "out/examples/net/main.py")}));
    }

    void itLinksForEverySystem() {
        const std::map<QString, std::string> libraries = {{"sse2-windows", "net.dll"},
                                                          {"avx512-windows", "net.lib"},
                                                          {"neon-windows", "net.dll"},
                                                          {"avx2-macos", "libnet.dylib"},
                                                          {"neon-macos", "libnet.dylib"}};
        for (const auto& [target, library] : libraries) {
            VERIFY_STATUS(
                cli_(QString("export --study net.tw --format model --name net --out %1 --target %1").arg(target)), 0);
            QVERIFY(fs::exists(cli_.folder / target.toStdString() / "lib" / library));
        }
    }

    void weightsPackedHereRunOnArm() {
        const QString compiler = QStandardPaths::findExecutable("aarch64-linux-gnu-gcc");
        const QString emulator = QStandardPaths::findExecutable("qemu-aarch64");
        if (compiler.isEmpty() || emulator.isEmpty()) {
            QSKIP("It needs aarch64-linux-gnu-gcc and qemu-aarch64.");
        }
        VERIFY_STATUS(cli_("export --study net.tw --format model --name net --out arm --target neon-linux"), 0);
        VERIFY_STATUS(compileExample(compiler, "arm"), 0);
        verifyExampleOutput(runProgram(emulator, {"-L", "/usr/aarch64-linux-gnu", qtText(cli_.folder / "arm/example"),
                                                  qtText(cli_.folder / "arm/net.weights")}));
    }

    void evaluateMeasuresEveryLayerAndChecksTheOutputs() {
        std::vector<Floats> outputs = runCompiled(model_);
        writeNpy("image.npy", {3, 12, 12}, model_.tensors().at("image").floats());
        writeNpy("offset.npy", {1, 5}, model_.tensors().at("offset").floats());
        writeNpy("scores.npy", {1, 5}, outputs[0]);
        const QString command =
            "evaluate --study net.tw --time 0.1s --json --input offset=offset.npy --input image.npy "
            "--expected scores.npy";
        const Result result = cli_(command);
        VERIFY_STATUS(result, 0);
        const QJsonDocument json = result.json();
        for (const char* key : {"baseline_seconds", "tuned_seconds", "estimated_seconds", "weight_bytes"}) {
            QVERIFY2(json[key].toDouble() > 0, key);
        }
        QStringList layers;
        for (const auto& layer : json["layers"].toArray()) {
            layers << layer.toObject()["op"].toString() + (layer.toObject()["trial"].isNull() ? "" : "*");
            QVERIFY(layer.toObject()["tuned_seconds"].toDouble() > 0);
        }
        QCOMPARE(layers.join(' '), "Layout Conv* Softsign Conv* MaxPool Layout GlobalAveragePool Gemm*");
        QVERIFY(json["outputs"][0]["error"].toDouble(1) < 1e-5);
        QCOMPARE(json["outputs"][0]["agrees"], true);
        QVERIFY(json["outputs"][1]["error"].isNull() && json["outputs"][1]["agrees"].isNull());
        VERIFY_CONTAINS(result.err, "No expected values were given for 'features'");

        outputs[0][2] += 100;
        writeNpy("scores.npy", {1, 5}, outputs[0]);
        const Result wrong = cli_(command);
        VERIFY_STATUS(wrong, 1);
        QCOMPARE(wrong.json()["outputs"][0]["agrees"], false);
        VERIFY_CONTAINS(wrong.err, "'scores' differs from the expected");
    }

    void untunedTasksHaveTheirBaselines() {
        const Result result = cli_("evaluate --study net.tw --time 0.1s --threads 1");
        VERIFY_STATUS(result, 0);
        VERIFY_CONTAINS(result.err, "has its baseline. This concerns every task");
        VERIFY_CONTAINS(result.out, "GlobalAveragePool");
        QCOMPARE(result.out.count("not checked"), 2);
    }

    void badRequestsAreRefused() {
        writeNpy("nhwc.npy", {1, 12, 12, 3}, Floats(432));
        writeFile(cli_.folder / "text.pb", "not a tensor");
        VERIFY_STATUS(cli_("tune dense:m=2,n=8,k=8 --study operator.tw --trials 1"), 0);
        const std::map<QString, QString> refusals = {
            {"--study net.tw --input nhwc.npy", "holds 1x12x12x3, but the input 'image' is 1x3x12x12"},
            {"--study net.tw --input text.pb", "neither a .npy file nor"},
            {"--study net.tw --input picture=nhwc.npy", "'image', 'offset'"},
            {"--study net.tw --input image=a --input image=b", "given twice"},
            {"--study net.tw --expected a --expected b --expected c", "No output is left for 'c'"},
            {"--study net.tw --tolerance much", "--tolerance"},
            {"--study operator.tw", "was not tuned for a model"},
            {"", "--study"}};
        for (const auto& [options, words] : refusals) {
            const Result result = cli_("evaluate " + options);
            VERIFY_STATUS(result, 2);
            VERIFY_CONTAINS(result.err, words);
        }
    }

    void aModelThatMovedOrChangedMustBeNamed() {
        fs::copy_file(model_.path(), cli_.folder / "first.onnx");
        VERIFY_STATUS(cli_("tune first.onnx --study moved.tw --trials 1"), 0);
        const QString command = "export --study moved.tw --format model --out moved --json";
        fs::rename(cli_.folder / "first.onnx", cli_.folder / "second.onnx");
        QCOMPARE(cli_(command).errorCode(), "model_moved");
        fs::copy_file(TextModel("(float[2] x) => (float[] y) { y = Relu(x) }").path(), cli_.folder / "first.onnx");
        QCOMPARE(cli_(command).errorCode(), "model_changed");
        VERIFY_STATUS(cli_(command + " --model second.onnx"), 0);
    }

    void externalWeightsAreNeededOnlyToCompile() {
        TextModel external(smallNetwork);
        external.storeWeightsIn("net.data");
        const fs::path data = external.path().parent_path() / "net.data";
        const std::string weights = contentsOf(data);
        fs::remove(data);
        VERIFY_STATUS(cli_(QString(R"(tune "%1" --study external.tw --trials 1)").arg(qtText(external.path()))), 0);
        const auto verifyRefused = [&](const char* tensor) {
            const auto before = cli_.folder.snapshot();
            for (const char* command : {"export --format model --out external", "evaluate"}) {
                const Result result = cli_(QString(command) + " --study external.tw");
                VERIFY_STATUS(result, 2);
                VERIFY_CONTAINS(result.err, tensor);
                VERIFY_CONTAINS(result.err, "net.data");
            }
            QVERIFY(cli_.folder.snapshot() == before);
        };
        verifyRefused("'W1'");
        writeFile(data, weights.substr(0, weights.size() - 1));
        verifyRefused("'W3'");
        writeFile(data, weights);
        VERIFY_CLOSE(runCompiled(external), runCompiled(model_), 0);

        TextModel outside(smallNetwork);
        outside.storeWeightsIn("../net.data", false);
        const Result refused =
            cli_(QString(R"(evaluate --study external.tw --model "%1")").arg(qtText(outside.path())));
        VERIFY_STATUS(refused, 2);
        VERIFY_CONTAINS(refused.err, "outside the model's folder");
    }

    void aModelInADownloadCacheIsTunedAndShipped() {
        TextModel external(smallNetwork);
        external.storeWeightsIn("net.data");
        const fs::path snapshot = cli_.folder / "cache/snapshots/main";
        fs::create_directories(snapshot);
        fs::create_directories(cli_.folder / "cache/blobs");
        fs::copy_file(external.path(), cli_.folder / "cache/blobs/1f");
        fs::copy_file(external.path().parent_path() / "net.data", cli_.folder / "cache/blobs/2e");
        std::error_code error;
        fs::create_symlink("../../blobs/1f", snapshot / "model.onnx", error);
        if (error) {
            QSKIP("Links cannot be made here.");
        }
        fs::create_symlink("../../blobs/2e", snapshot / "net.data");
        fs::create_symlink(snapshot / "model.onnx", cli_.folder / "latest.onnx");
        for (const char* command :
             {"tune cache/snapshots/main/model.onnx --trials 1", "export --format model --out cached",
              "resume --model cache/snapshots/main/model.onnx --trials 1", "evaluate --time 10ms",
              "tune latest.onnx --trials 1", "export --format model --out cached"}) {
            const Result result = cli_(QString(command) + " --study cached.tw");
            VERIFY_STATUS(result, 0);
            QVERIFY2(!result.err.contains("net.data"), qPrintable(result.err));
        }
        VERIFY_CLOSE(runCompiled({.model = cli_.folder / "latest.onnx"}, model_.tensors()), runCompiled(model_), 0);

        fs::remove(snapshot / "net.data");
        fs::create_symlink(external.path().parent_path() / "net.data", snapshot / "net.data");
        VERIFY_CONTAINS(cli_("evaluate --study cached.tw").err, "links outside the model's folder");
    }

    void aLargeModelIsTimedFromMemoryUnlessItsStudyBeganOtherwise() {
        const TextModel large(R"((float[1,1500] x) => (float[] y) <int64[2] size = {1500, 1500}> {
            w = ConstantOfShape(size)
            y = MatMul(x, w) })");
        fs::copy_file(large.path(), cli_.folder / "large.onnx");
        const fs::path study = cli_.folder / "large.tw";
        VERIFY_STATUS(cli_("tune large.onnx --study large.tw --trials 1 --threads 2"), 0);
        Run run = Study(study).runs().back();
        QCOMPARE(run.conditions.timing, "model-memory");

        run.conditions.timing = "model";
        StudyWriter(study).addRun(run);
        VERIFY_STATUS(cli_("tune large.onnx --study large.tw --trials 1"), 0);
        QCOMPARE(Study(study).runs().back().conditions.timing, "model");
    }

    void aRefusedModelKeepsItsTasks() {
        const TextModel odd(
            "(float[2,8] x, float[8,8] W) => (float[] z) { m = MatMul(x, W) y = Det(m) z = my.Cos(y) }");
        fs::copy_file(odd.path(), cli_.folder / "odd.onnx");
        const QJsonDocument listed = cli_("tasks odd.onnx --json").json();
        QCOMPARE(listed["exportable"], false);
        QCOMPARE(listed["blockers"][1]["op"], "my.Cos");
        QCOMPARE(cli_("tasks net.onnx --json").json()["exportable"], true);
        VERIFY_CONTAINS(cli_("tasks net.onnx").out,
                        "which leaves out 4 other nodes.\nThe whole model can be exported.");
        const Result tuned = cli_("tune odd.onnx --study odd.tw --trials 1");
        VERIFY_STATUS(tuned, 0);
        VERIFY_CONTAINS(tuned.err, "cannot be exported whole");
        const Result result = cli_("export --study odd.tw --format model --out odd");
        VERIFY_STATUS(result, 2);
        VERIFY_CONTAINS(result.err, "'y' (Det)");
        VERIFY_CONTAINS(result.err, "'z' (Cos)");
        QVERIFY(!fs::exists(cli_.folder / "odd"));
        VERIFY_STATUS(cli_("export --study odd.tw --format library --out odd"), 0);
    }
};

QTEST_GUILESS_MAIN(TestWholeModel)
#include "test_whole_model.moc"
