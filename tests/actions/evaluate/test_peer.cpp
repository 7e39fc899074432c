// The comparison with ONNX Runtime, and the study's evaluations, through the real programs.
#include "engine/base/platform/host.h"
#include "engine/study/evaluations.h"
#include "engine/workers/devices/reply_checks.h"
#include "tests/actions/evaluate/real_peer.h"
#include "tests/compiler/graph/text_model.h"
#include "tests/end_to_end/cli.h"

#include <QRegularExpression>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

/// Both sides are right, but the sine enlarges the last bit of the tangent.
constexpr const char* illConditioned = "(float[4,64] x, float[64,8] W) => (float[] y) <float big = {1e6}> {"
                                       "n = Neg(x) t = Tanh(n) m = Mul(t, big) s = Sin(m) y = MatMul(s, W) }";

struct PeerCli : Cli {
    explicit PeerCli(const TextModel& model, const QString& peer = realPeer()) {
        // MinGW's fs::copy takes any two folders of a drive for the same one.
        for (const fs::path& file : fs::directory_iterator(model.path().parent_path())) {
            fs::copy_file(file, folder.path() / (file == model.path() ? "m.onnx" : file.filename()));
        }
        environment.insert("TUNEWRIGHT_SETTINGS", qtText(folder / "settings.toml"));
        environment.insert("TUNEWRIGHT_ONNXRUNTIME", peer);
    }

    Result evaluate(const QString& options = "--model m.onnx") const {
        return (*this)("evaluate --time 10ms --json " + options);
    }
    Result tune() const { return (*this)("tune m.onnx --study s.tw --trials-per-task 2 --build-timeout 2m"); }
};

QString noticesOf(const Result& result) {
    return result.json()["notices"].toVariant().toStringList().join('\n');
}

} // namespace

class PeerTest : public QObject {
    Q_OBJECT

private slots:
    void itIsTimedAndIsTheReference_data() {
        QTest::addColumn<QString>("graph");
        QTest::addColumn<QString>("options");
        QTest::newRow("one thread") << smallNetwork << "";
        QTest::newRow("two threads") << smallNetwork << "--threads 2";
        QTest::newRow("an open size, and other types")
            << "(int64[1,L] ids, bool[1] flag, float[50,8] E, float[8,8] W) => (float[] y, int64[] top, bool[] no) {"
               "x = Gather(E, ids) y = MatMul(x, W) top = ArgMax<axis=2>(y) no = Not(flag) }"
            << "--dim L=1..8";
    }
    void itIsTimedAndIsTheReference() {
        NEEDS_ONNX_RUNTIME();
        QFETCH(const QString, graph);
        QFETCH(const QString, options);
        const Result result = PeerCli(TextModel(graph.toStdString())).evaluate("--model m.onnx " + options);
        VERIFY_STATUS(result, 0);
        const QJsonValue peer = result.json()["peers"][0];
        QVERIFY2(peer["name"] == "onnxruntime", qPrintable(result.err));
        QVERIFY(peer["version"].toString().startsWith("1."));
        QCOMPARE(peer["speedup"].toDouble(), peer["seconds"].toDouble() / result.json()["tuned_seconds"].toDouble());
        QVERIFY(peer["error"].isDouble() && peer["error"].toDouble() < 1e-5);
        for (const QJsonValue output : result.json()["outputs"].toArray()) {
            QCOMPARE(output["reference"], "onnxruntime");
            QCOMPARE(output["agrees"], true);
        }
        QVERIFY(result.json()["first_difference"].isNull());
    }

    void aDisagreementNamesTheFirstLayer() {
        NEEDS_ONNX_RUNTIME();
        TextModel model(illConditioned);
        model.storeWeightsIn("weights.bin");
        const PeerCli cli(model);
        const Result result = cli.evaluate();
        VERIFY_STATUS(result, 0);
        QCOMPARE(result.json()["outputs"][0]["agrees"], false);
        QCOMPARE(result.json()["first_difference"]["op"], "Sin");
        VERIFY_CONTAINS(noticesOf(result), "The first layer that differs is 's' (Sin)");
        QCOMPARE(cli.evaluate("--model m.onnx --tolerance 1e-12").json()["first_difference"]["op"], "Tanh");
    }

    void anExportIsComparedAndNeverBlocked() {
        NEEDS_ONNX_RUNTIME();
        const QString exportIt = "export --study s.tw --format model --name net --json --out ";
        const PeerCli sound{TextModel(smallNetwork)};
        VERIFY_STATUS(sound.tune(), 0);
        VERIFY_CONTAINS(noticesOf(sound(exportIt + "a")), "outputs agree with those of ONNX Runtime");
        const bool isX86 = hostArchitecture == Architecture::X86;
        VERIFY_CONTAINS(noticesOf(sound(exportIt + "b --target " + (isX86 ? "sse2+avx2+avx512" : "neon+dotprod"))),
                        "outputs agree");
        QVERIFY(!noticesOf(sound(exportIt + "c --target " + (isX86 ? "neon" : "sse2"))).contains("ONNX Runtime"));

        const PeerCli doubtful{TextModel(illConditioned)};
        VERIFY_STATUS(doubtful.tune(), 0);
        const Result result = doubtful(exportIt + "a");
        VERIFY_STATUS(result, 0);
        VERIFY_CONTAINS(noticesOf(result), "The first layer that differs is 's' (Sin)");
        QVERIFY(fs::exists(doubtful.folder / "a/net.weights"));
    }

    void aRefusalCostsOnlyTheComparison() {
        NEEDS_ONNX_RUNTIME();
        const TextModel model("(bfloat16[2,8] x) => (bfloat16[] y) { y = Softsign(x) }", 22);
        const Result result = PeerCli(model).evaluate();
        VERIFY_STATUS(result, 0);
        QVERIFY(result.json()["peers"].toArray().isEmpty() && result.json()["tuned_seconds"].toDouble() > 0);
        VERIFY_CONTAINS(noticesOf(result), "ONNX Runtime cannot run the model: ");
    }

    void aCrashCostsOnlyTheComparison() {
        const PeerCli cli(TextModel(smallNetwork), CRASHING_PEER);
        const Result tuning = cli.tune();
        VERIFY_STATUS(tuning, 0);
        VERIFY_CONTAINS(tuning.err, "ONNX Runtime crashed");
        VERIFY_CONTAINS(tuning.out, "Measured whole: ");
        const Result result = cli.evaluate("--study s.tw");
        VERIFY_STATUS(result, 0);
        QVERIFY(result.json()["peers"].toArray().isEmpty() && result.json()["outputs"][0]["agrees"].isNull());
        VERIFY_CONTAINS(noticesOf(result), "ONNX Runtime crashed");
        VERIFY_CONTAINS(noticesOf(cli("export --study s.tw --format model --out o --json")),
                        "The outputs were not compared. ONNX Runtime crashed");
    }

    void itIsFoundInTheVariableTheSettingsOrPython() {
        PeerCli cli(TextModel(smallNetwork), "");
        const auto install = [&](const std::string& name) {
            const fs::path file =
                cli.folder / name /
                (hostOs() == Os::Windows ? "Lib/site-packages/onnxruntime/capi/onnxruntime.dll"
                 : hostOs() == Os::MacOs ? "lib/python3.12/site-packages/onnxruntime/capi/libonnxruntime.9.dylib"
                                         : "lib/python3.12/site-packages/onnxruntime/capi/libonnxruntime.so.9");
            fs::create_directories(file.parent_path());
            fs::copy_file(pathFromText(CRASHING_PEER), file);
            return qtText(cli.folder / name);
        };
        const auto found = [&] { return cli("doctor --json").json()["onnxruntime"]["message"].toString(); };
        cli.environment.insert("VIRTUAL_ENV", install("active"));
        VERIFY_CONTAINS(found(), QRegularExpression("^ONNX Runtime 9.9.9, at .*active"));
        install("named é");
        writeFile(cli.folder / "settings.toml", "onnxruntime = 'named é'\n");
        VERIFY_CONTAINS(found(), QRegularExpression("^ONNX Runtime 9.9.9, at .*named é"));
        cli.environment.insert("TUNEWRIGHT_ONNXRUNTIME", "m.onnx");
        VERIFY_CONTAINS(found(), "m.onnx' cannot be loaded as ONNX Runtime");
        cli.environment.insert("TUNEWRIGHT_ONNXRUNTIME", "absent");
        VERIFY_CONTAINS(noticesOf(cli.evaluate()), "which TUNEWRIGHT_ONNXRUNTIME names");
        cli.environment.insert("TUNEWRIGHT_ONNXRUNTIME", "off");
        QVERIFY(!noticesOf(cli.evaluate()).contains("ONNX Runtime"));
    }

    void aRunsMeasurementIsKeptMergedAndReported() {
        NEEDS_ONNX_RUNTIME();
        const PeerCli cli{TextModel(smallNetwork)};
        VERIFY_CONTAINS(cli.tune().out, QRegularExpression("Measured whole: .* ONNX Runtime 1.* The weights take"));
        const QJsonDocument made = cli.evaluate("--study s.tw").json();
        QCOMPARE(made["run"], 1);
        const QJsonArray kept = cli("evaluate --study s.tw --list --json").rows();
        QVERIFY(kept.size() >= 2);
        QCOMPARE(kept.last(), made.object());
        QVERIFY(cli.evaluate("--study s.tw --threads 2").json()["run"].isNull());

        VERIFY_STATUS(cli("tune dense:m=4,n=8,k=8 --study all.tw --trials 3"), 0);
        for (int time = 0; time < 2; ++time) {
            VERIFY_STATUS(cli("import s.tw --study all.tw"), 0);
        }
        const Study all(cli.folder / "all.tw");
        const std::vector<Evaluation> merged = evaluationsOf(all);
        QCOMPARE(std::ssize(merged), kept.size() + 1);
        const Evaluation& same = merged.at(merged.size() - 2);
        QCOMPARE(same.run, 2);
        const LayerTiming& layer = same.layers.back();
        QCOMPARE(all.trial(layer.trial.value()).value().task, layer.task);

        VERIFY_STATUS(cli("export --study s.tw --format html --out r.html"), 0);
        VERIFY_CONTAINS(QString::fromStdString(contentsOf(cli.folder / "r.html")),
                        QString::fromStdString("ONNX Runtime</dt><dd>" + durationText(same.peer->latency.seconds)));
    }

    void aDevicesReplyMustFitItsRequest() {
        const TimeModels request{
            .passes = {ModelPass{.steps = {0}}}, .outputBytes = {4}, .leastRounds = 2, .peer = PeerModel{"m.onnx"}};
        const ModelTimes own{{"abcd"}, {1, 1}, {{1, 1}}}, ofPeer{{}, {2, 2}, {{2, 2}}};
        const TimedModels sound{.passes = {own}, .peer = PeerTimes{"library", "1.2\n3", "", ofPeer}};
        const auto checked = [&](const TimedModels& reply) {
            return std::get<TimedModels>(checkedReply(request, encode(RunReply(reply))));
        };
        QCOMPARE(checked(sound).peer.version, "1.2 3");
        std::vector<TimedModels> flawed(5, sound);
        flawed[0].passes.clear();
        flawed[1].passes[0].outputs[0] = "abc";
        flawed[2].passes[0].stepSeconds.clear();
        flawed[3].passes[0].seconds[1] = 0;
        flawed[4].peer.times.seconds.pop_back();
        for (const TimedModels& reply : flawed) {
            QVERIFY_THROWS_EXCEPTION(WorkError, checked(reply));
        }
    }

    void aDeviceIsSentTheModelWithItsWeights() {
        TextModel model(smallNetwork);
        model.storeWeightsIn("weights.bin");
        PeerCli cli(model, realPeer().isEmpty() ? "off" : realPeer());
        const QString runner = qtText(programFolder() / concat("tunewright-runner", executableSuffix()));
        VERIFY_STATUS(cli(QString(R"(devices add board --no-test -- "%1")").arg(runner)), 0);
        VERIFY_STATUS(cli("tune m.onnx --study s.tw --trials-per-task 1 --device board"), 0);
        const Result result = cli.evaluate("--study s.tw --device board");
        VERIFY_STATUS(result, 0);
        QCOMPARE(result.json()["device"], "board");
        QCOMPARE(result.json()["run"], 1);
        QCOMPARE(cli.evaluate("--study s.tw --device absent").status, 2);
        cli.environment.insert("TUNEWRIGHT_ONNXRUNTIME", "absent");
        VERIFY_CONTAINS(noticesOf(cli.evaluate("--study s.tw --device board")), "Device 'board' has no ONNX Runtime");
        NEEDS_ONNX_RUNTIME();
        QVERIFY2(result.json()["outputs"][0]["agrees"] == true, qPrintable(result.err));
        QVERIFY(result.json()["peers"][0]["seconds"].toDouble() > 0);
    }
};

QTEST_GUILESS_MAIN(PeerTest)
#include "test_peer.moc"
