// Precision as a knob, from the samples to the export. Where a choice matters, the study is given made-up times.
#include "engine/study/precision_tables.h"
#include "engine/workloads/model/mix_probe.h"
#include "tests/compiler/program/compiled_model.h"
#include "tests/study/raw_database.h"
#include "tests/tuning/precision/sampled_model.h"

#include <QTest>

#include <cmath>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

class ErrorBudgetTest : public QObject {
    Q_OBJECT

    SampledModel cli_;
    /// The mixes of one precision come first, in the order of searchedPrecisions.
    static constexpr int allI8 = 5;

    Result tune(const QString& study, const QString& options, const QString& model = "m.onnx") const {
        return cli_("tune " + model + " --trials-per-task 1 --build-timeout 120s --study " + study + ' ' + options);
    }

    MixResults resultsOf(const std::string& study) const { return latestMixResults(Study(cli_.folder / study)); }

    /// A copy of the first run's study, in which int8 is by far the fastest.
    void copyWithFastIntegers(const std::string& study) const {
        fs::copy_file(cli_.folder / "first.tw", cli_.folder / study);
        RawDatabase(cli_.folder / study).run(concat("UPDATE mixes SET seconds = 1e-12 WHERE id = ", allI8));
    }

    static double largestError(const ModelChoice& choice, const Tensor& samples) {
        ModelChoice plainChoice = choice;
        plainChoice.mix = 1;
        CompiledModel mixed(choice), plain(plainChoice);
        const std::size_t bytes = samples.bytes.size() / 8;
        double largest = 0;
        for (std::size_t sample = 1; sample < 8; sample += 2) {
            const NamedTensors inputs{{"x", Tensor{{ElementType::F32, {samples.shape.begin() + 1, samples.shape.end()}},
                                                   samples.bytes.substr(sample * bytes, bytes)}}};
            largest = std::max(largest, relativeError(mixed.run(inputs).at(0), plain.run(inputs).at(0)));
        }
        return largest;
    }

private slots:
    void initTestCase() {
        qputenv("TUNEWRIGHT_MACHINE_LOCK", cli_.environment.value("TUNEWRIGHT_MACHINE_LOCK").toLocal8Bit());
        const Result tuned = tune("first.tw", "--max-error 5% --samples s.npz");
        VERIFY_STATUS(tuned, 0);
        VERIFY_CONTAINS(tuned.err, "[Precisions]");
    }

    void theErrorIsEuclidean() {
        const auto of = [](const Floats& values) { return tensorOf({ElementType::F32, {2}}, values); };
        QCOMPARE(relativeError(of({3, 5}), of({3, 4})), 0.2);
        QCOMPARE(relativeError(of({0, 0}), of({0, 0})), 0.0);
        QVERIFY(std::isinf(relativeError(of({0, 1}), of({0, 0}))) &&
                std::isinf(relativeError(of({NAN, 1}), of({1, 1}))));
    }

    void theMixesAndTheirLayersAreListed() {
        const QJsonDocument listed = cli_("mixes --study first.tw --json").json();
        QCOMPARE(listed["max_error"], 0.05);
        QCOMPARE(listed["measuring_samples"], 4);
        QCOMPARE(listed["mixes"][0]["error"], 0);
        const QJsonValue chosen = listed["mixes"][listed["chosen"].toInt() - 1];
        QCOMPARE(chosen["verdict"], "chosen");
        QVERIFY(chosen["error"].toDouble() <= chosen["reach"].toDouble() && chosen["reach"].toDouble(1) <= 0.05);
        const auto of = [&](int mix, const char* field) { return listed["mixes"][mix - 1][field].toDouble(); };
        QVERIFY(0 < of(2, "error") && of(2, "error") < of(3, "error") && of(3, "error") < of(4, "error"));
        QVERIFY(of(1, "weight_bytes") > of(2, "weight_bytes") && of(2, "weight_bytes") > of(4, "weight_bytes"));
        VERIFY_CONTAINS(cli_("mixes --study first.tw").out, "3 w8");

        const QJsonArray layers = cli_("mixes --study first.tw --mix 3 --json").json()["layers"].toArray();
        QCOMPARE(layers.size(), 3);
        QCOMPARE(layers[0]["precision"], "w8");
        QVERIFY(layers[0]["seconds"].toDouble() > 0);
        QCOMPARE(cli_("mixes --study first.tw --mix 99 --json").errorCode(), "unknown_mix");
        QCOMPARE(cli_("runs --study first.tw --json").rows().size(), 1);
    }

    void aCompiledMixHasTheErrorAndTheSizeThatTheStudyStates() {
        const std::vector<Mix> mixes = resultsOf("first.tw").search.mixes;
        for (const std::int64_t number : std::vector<std::int64_t>{2, 4, allI8, std::ssize(mixes)}) {
            const ModelChoice choice{.study = cli_.folder / "first.tw", .mix = number};
            const double error = largestError(choice, cli_.samples), stated = mixes.at(number - 1).error;
            QVERIFY2(std::abs(error - stated) <= 0.02 * stated, concat(number, ": ", error, ", not ", stated).c_str());
            QCOMPARE(CompiledModel(choice).built.weightBytes, mixes.at(number - 1).weightBytes);
        }
    }

    void theChosenMixIsTunedEvaluatedAndExported() {
        copyWithFastIntegers("fast.tw");
        const MixResults before = resultsOf("fast.tw");
        const Result tuned = tune("fast.tw", "--max-error 0.5 --samples s.npz");
        VERIFY_STATUS(tuned, 0);
        VERIFY_CONTAINS(tuned.err, "Mix 5 (3 i8) has an error of");
        VERIFY_CONTAINS(tuned.err, "budget of 50%");
        const MixResults after = resultsOf("fast.tw");
        QVERIFY(after.search.layers == before.search.layers);
        QVERIFY(std::equal(before.search.mixes.begin(), before.search.mixes.end(), after.search.mixes.begin()));
        const QJsonArray tasks = cli_("tasks --study fast.tw --json").json()["tasks"].toArray();
        QCOMPARE(tasks.size(), 3);
        for (const auto& task : tasks) {
            VERIFY_CONTAINS(task[u"spec"].toString(), "type=i8");
        }

        const QJsonDocument evaluated = cli_("evaluate --study fast.tw --time 10ms --json").json();
        QCOMPARE(evaluated["mix"], allI8);
        QVERIFY(evaluated["estimated_seconds"].toDouble() > 0);
        QCOMPARE(cli_("evaluate --study fast.tw --mix 2 --time 10ms --json").json()["mix"], 2);

        const auto headerOf = [&](const QString& options) {
            const Result exported = cli_("export --study fast.tw --format model --name net --out out " + options);
            return exported.status != 0 ? exported.err
                                        : QString::fromStdString(contentsOf(cli_.folder / "out/include/net.h"));
        };
        VERIFY_CONTAINS(headerOf(""),
                        QString::fromStdString(
                            concat("error of ", errorPercentText(after.search.mixes[4].error), " on 4 samples")));
        VERIFY_CONTAINS(headerOf("--mix 4"), "Mix 4 (3 w4)");
        QVERIFY(!headerOf("--mix 1").contains("type="));

        // Other weights have other ranges and another error.
        writeFile(cli_.folder / "other.onnx", contentsOf(cli_.folder / "m.onnx") + "\x32\x01!");
        VERIFY_CONTAINS(headerOf("--model other.onnx"), "measured on other weights");
        VERIFY_CONTAINS(headerOf("--model other.onnx --mix 1"), "Generated by Tunewright");

        // Tuning needs no samples, and a run without the option lowers nothing.
        fs::rename(cli_.folder / "s.npz", cli_.folder / "away.npz");
        const Result resumed = cli_("resume --study fast.tw --trials 1");
        fs::rename(cli_.folder / "away.npz", cli_.folder / "s.npz");
        VERIFY_STATUS(resumed, 0);
        VERIFY_CONTAINS(headerOf(""), "type=i8");
        VERIFY_STATUS(tune("fast.tw", "--dim rows=16"), 0);
        QVERIFY(!headerOf("").contains("type=") && !cli_("tasks --study fast.tw").out.contains("type="));
    }

    void aBudgetThatOnlyFloat32MeetsIsSaidAndTunedSo() {
        copyWithFastIntegers("strict.tw");
        const Result resumed = cli_("resume --study strict.tw --max-error 1e-9 --trials-per-task 1");
        VERIFY_STATUS(resumed, 0);
        VERIFY_CONTAINS(resumed.err, "Nothing but float32 meets the budget");
        QCOMPARE(resultsOf("strict.tw").chosen, 0U);
        QVERIFY(!cli_("tasks --study strict.tw").out.contains("type="));
    }

    void aStoppedSearchResumesWithWhatItHas() {
        QCOMPARE(cli_.tuneUntil(2, "stopped.tw").state, RunState::Stopped);
        const MixResults before = resultsOf("stopped.tw");
        QVERIFY(!before.chosen && before.search.mixes.size() >= 2);
        VERIFY_CONTAINS(cli_("export --study stopped.tw --format model --out early").err, "nothing is lowered");
        // As a kill leaves it.
        RawDatabase(cli_.folder / "stopped.tw").run("UPDATE runs SET state = 'running'");

        const Result resumed = cli_("resume --study stopped.tw --json");
        VERIFY_STATUS(resumed, 0);
        QCOMPARE(resumed.rows().size(), 3);
        const MixResults after = resultsOf("stopped.tw");
        QVERIFY(after.chosen && after.search.mixes.size() >= allI8);
        QVERIFY(std::equal(before.search.mixes.begin(), before.search.mixes.end(), after.search.mixes.begin()));
        QCOMPARE(after.search.layers[0].variants[0], before.search.layers[0].variants[0]);
    }

    void changedSamplesAreMeasuredAnewAndRangesTakeTheirSizes() {
        writeNpz(cli_.folder / "changing.npz", {{"x", cli_.samples}});
        VERIFY_STATUS(tune("changed.tw", "--max-error 1e-9 --samples changing.npz --dim rows=9..20"), 0);
        const MixResults before = resultsOf("changed.tw");
        const Tensor others = seededSamples({8, 1, 11, 64}, 2);
        writeNpz(cli_.folder / "changing.npz", {{"x", seededSamples(others.shape, 2, ElementType::F64)}});
        VERIFY_STATUS(cli_("resume --study changed.tw"), 0);
        const MixResults after = resultsOf("changed.tw");
        QVERIFY(after.search.key != before.search.key);
        const double stated = after.search.mixes.at(allI8 - 1).error;
        QVERIFY(std::abs(largestError({.study = cli_.folder / "changed.tw", .mix = allI8}, others) - stated) <=
                0.02 * stated);
    }

    void aMergeKeepsTheMixes() {
        for (int time = 0; time < 2; ++time) {
            VERIFY_STATUS(cli_("import first.tw --study all.tw"), 0);
            QVERIFY(resultsOf("all.tw") == resultsOf("first.tw"));
        }
        const std::string key = resultsOf("all.tw").search.key;
        QVERIFY(calibrationOf(Study(cli_.folder / "all.tw"), key) ==
                calibrationOf(Study(cli_.folder / "first.tw"), key));
        VERIFY_STATUS(cli_("export --study all.tw --format model --mix 5 --out merged"), 0);
    }

    void aMistakeGetsAPlainMessageAndNoStudy() {
        const auto with = [](double value) {
            Tensor samples = seededSamples({8, 1, 16, 64}, 1, ElementType::F64);
            samples.bytes.replace(std::size_t{3} * 16 * 64 * 8, 8, reinterpret_cast<const char*>(&value), 8);
            return NamedTensors{{"x", samples}};
        };
        const auto refuses = [&](const QString& options, const char* words, const QString& model = "m.onnx") {
            const Result result = tune("bad.tw", options, model);
            VERIFY_STATUS(result, 2);
            VERIFY_CONTAINS(result.err, words);
            QVERIFY(!fs::exists(cli_.folder / "bad.tw"));
        };
        const std::vector<std::pair<NamedTensors, const char*>> cases = {
            {{{"x", seededSamples({7, 1, 16, 64})}}, "has 7 samples, which is too few"},
            {{{"x", seededSamples({8, 16, 64})}}, "stack whole inputs"},
            {{{"x", seededSamples({8, 1, 16, 63})}}, "but the input is 1x16x64"},
            {{{"x", cli_.samples}, {"labels", cli_.samples}}, "'labels'"},
            {{}, "has no array 'x'"},
            {with(NAN), "a NaN in sample 3"},
            {with(1e300), "an infinity in sample 3"}};
        for (const auto& [arrays, words] : cases) {
            writeNpz(cli_.folder / "bad.npz", arrays);
            refuses("--max-error 5% --samples bad.npz", words);
        }
        refuses("--max-error 5% --samples s.npz --dim rows=1..8", "its range is 1..8");
        refuses("--max-error 5% --samples m.onnx", "numpy.savez");
        refuses("--max-error 5% --samples gone.npz", "cannot be read");
        refuses("--max-error 5%", "--samples");
        refuses("--samples s.npz", "--max-error");
        refuses("--max-error 5 --samples s.npz", "500%");
        refuses("--max-error little --samples s.npz", "such as 0.05");
        refuses("--max-error 5% --samples s.npz", "Only an ONNX model", "dense:m=8,n=8,k=8");
    }
};

QTEST_GUILESS_MAIN(ErrorBudgetTest)
#include "test_error_budget.moc"
