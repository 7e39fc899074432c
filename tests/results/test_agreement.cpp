// Made-up studies, read through the window, the command line, the report and the exports, which must all agree.
#include "engine/actions/export/exporting.h"
#include "engine/actions/export/library_export.h"
#include "engine/actions/import/import.h"
#include "engine/actions/report/report.h"
#include "engine/base/platform/host.h"
#include "engine/compiler/families/schedule_space.h"
#include "engine/results/charts/overlay.h"
#include "engine/results/charts/trial_charts.h"
#include "engine/results/charts/wording.h"
#include "engine/study/trial_reader.h"
#include "engine/tuning/options/options.h"
#include "engine/workloads/model/tuned_model.h"
#include "engine/workloads/source/fingerprint.h"
#include "engine/workloads/staleness.h"
#include "engine/workloads/workload.h"
#include "tests/compiler/graph/text_model.h"
#include "tests/end_to_end/cli.h"
#include "tests/results/made_contests.h"
#include "tests/ui/history_points.h"
#include "tests/workloads/source/kernel_folder.h"
#include "ui/plots/history.h"
#include "ui/session/study_reader.h"

#include <QTest>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

constexpr int seeds = 12;

RunConditions anyConditions(MadeContests& made, const std::string& generator) {
    RunConditions conditions{"local", cpuName(), hostTarget(), 1, generator, made.chance(0.25) ? "flush" : "warm"};
    if (made.chance(0.2)) {
        conditions.device = "board";
        conditions.cpu = "Board CPU";
    }
    return conditions;
}

std::vector<MadeTask> madeTasksOf(const WorkloadRecord& workload) {
    std::vector<MadeTask> tasks;
    for (const Task& task : workload.tasks.tasks) {
        const Space space = scheduleSpace(parseOperator(task.spec), {hostTarget(), 1});
        MadeTask& made = tasks.emplace_back(MadeTask{task, {space.configAt(space.baseline)}});
        for (const Point& point : space.suggestions) {
            if (made.configs.size() < 12 && std::ranges::count(made.configs, space.configAt(point)) == 0) {
                made.configs.push_back(space.configAt(point));
            }
        }
    }
    return tasks;
}

QJsonObject rowOf(const QJsonArray& rows, const Best& best) {
    for (const auto& row : rows) {
        if (row[u"task"].toString().toStdString() == best.task.id &&
            row[u"device"].toString().toStdString() == best.conditions.device) {
            return row.toObject();
        }
    }
    return {};
}

bool contains(const std::string& text, const std::string& part) {
    return text.find(part) != std::string::npos;
}

} // namespace

class AgreementTest : public QObject {
    Q_OBJECT

    /// What the window holds once it has opened the study.
    static void read(const fs::path& file, ui::StudyData& data) {
        data.apply(ui::StudyReader(file, [](const auto&) { return std::optional<RunConditions>(); }).readNews());
    }

    static void comparePlots(const fs::path& file, const ui::StudyData& data, int index) {
        const Best& best = data.tasks()[index].best.value();
        ui::Selection selection(&data);
        selection.setFilter({.task = index});
        const ui::History history(&data, &selection, false);
        const auto heightOf = [&](double seconds) { return gflopsOf(best.task.flop, seconds).value_or(seconds); };
        QCOMPARE(pointsOf(history, "Best so far").back().y, heightOf(best.lead().seconds));
        QCOMPARE(pointsOf(history, "Baseline").at(0).y, heightOf(*best.baselineSeconds()));
        QCOMPARE(pointsOf(history, "Winner").at(0).trial, best.trial.id);

        const analysis::TrialSet set =
            TrialReader({best.task})
                .readSet(Study(file), analysis::under(best.conditions, data.runs()), {best.conditions});
        const auto curves = curvesOf(set, data.runs(), analysis::Grouping::Devices, best.conditions);
        QCOMPARE(curves.size(), 1U);
        QCOMPARE(curves[0].steps.back().trial, best.trial.id);
        QCOMPARE(curves[0].steps.back().seconds, best.lead().seconds);
        QCOMPARE(analysis::progressChart(set).series.back().points.at(0).trial, best.trial.id);
    }

    static void compareViews(const Cli& cli, const ui::StudyData& data, const MadeContests& made) {
        const fs::path file = cli.folder / "a.tw";
        const QJsonArray printed = cli("best --study a.tw --json").rows();
        exportStudy({.study = file, .format = "json", .out = cli.folder / "best.json", .bestOnly = true});
        const QJsonArray exported =
            QJsonDocument::fromJson(QByteArray::fromStdString(contentsOf(cli.folder / "best.json"))).array();
        const std::string report = analysis::reportOf(Study(file), {}).html;
        const ExportedLibrary library = exportLibrary({file, cli.folder / "library", "k"});
        const std::string header = contentsOf(cli.folder / "library" / "include" / "k.h");

        for (int index = 0; index < std::ssize(data.tasks()); ++index) {
            const Best& best = data.tasks()[index].best.value();
            const double truth = MadeContests::trueSeconds(best.task, best.trial.config, best.conditions);
            QCOMPARE(truth, made.bestPaired(best.task, best.conditions));
            for (const QJsonObject& row : {rowOf(printed, best), rowOf(exported, best)}) {
                QCOMPARE(row["id"].toInteger(), best.trial.id);
                QCOMPARE(row["seconds"].toDouble(), best.lead().seconds);
                QCOMPARE(row["speedup"].toDouble(), *best.baselineSeconds() / *best.trial.seconds);
                QCOMPARE(row["verdict"].toString().toStdString(), verdictText(best));
            }
            QCOMPARE(library.kernels.at(index).trial, best.trial.id);
            QVERIFY(contains(header, concat("Trial ", best.trial.id)));
            QVERIFY(contains(report, concat("The best config, trial ", best.trial.id, "<")));
            QVERIFY(contains(report, verdictText(best)));
            comparePlots(file, data, index);
        }
    }

    static void compareTotals(const Cli& cli, const ui::StudyData& data) {
        const fs::path file = cli.folder / "a.tw";
        double total = data.total().otherLayersSeconds;
        QVERIFY(total > 0);
        const TunedModel model = readTunedModel({file});
        for (const ui::TaskEntry& task : data.tasks()) {
            const Best& shipped = model.taskOf(parseOperator(task.task.spec)).best.value();
            QCOMPARE(shipped.trial.id, task.best->trial.id);
            total += static_cast<double>(task.task.count) * *shipped.trial.seconds;
        }
        QCOMPARE(data.total().seconds.value(), total);
        QCOMPARE(estimateHistoryOf(data.shares(), data.total().otherLayersSeconds).back().seconds, total);

        const auto isShown = [&](const RunConditions& place) { return place == data.conditions(); };
        QVERIFY(contains(analysis::reportOf(Study(file), {.includesPlace = isShown}).html,
                         concat("Estimated total</dt><dd>", Unit::seconds().score(total).text(), "<")));
        // With several devices, the command line's table has no total.
        if (std::ranges::all_of(data.runs(),
                                [&](const Run& run) { return run.conditions.device == data.conditions().device; })) {
            VERIFY_HAS(cli("best --study a.tw").out.toStdString(),
                       QString::fromStdString(concat("a sum over the layers: ", durationText(total), " (")));
        }
    }

    static void addSeeds() {
        QTest::addColumn<int>("seed");
        for (int seed = 1; seed <= seeds; ++seed) {
            QTest::addRow("seed %d", seed) << seed;
        }
    }

private slots:
    void aModelsStudyHasOneAnswer_data() { addSeeds(); }
    void aModelsStudyHasOneAnswer() {
        QFETCH(const int, seed);
        MadeContests made(seed);
        const Cli cli;
        const TextModel model("(float[32,64] x, float[64,64] A, float[64,64] B, float[64,48] C) => (float[] y) "
                              "{ a = MatMul(x, A) b = MatMul(a, B) y = MatMul(b, C) }");
        const WorkloadRecord workload = readWorkload({pathText(model.path())});
        const std::vector<MadeTask> tasks = madeTasksOf(workload);
        // The runs of two studies alternate, and the one is then merged into the other.
        for (const char* name : {"a.tw", "b.tw", "a.tw", "b.tw", "a.tw"}) {
            if (!fs::exists(cli.folder / name) || made.chance(0.6)) {
                made.addRun(cli.folder / name, workload, tasks, anyConditions(made, concat(generatorVersion)));
            }
        }
        importFiles({{cli.folder / "b.tw"}, cli.folder / "a.tw"});

        ui::StudyData data;
        read(cli.folder / "a.tw", data);
        compareViews(cli, data, made);
        compareTotals(cli, data);

        // Merged the other way round, and twice, it has the same winners.
        importFiles({{cli.folder / "a.tw", cli.folder / "a.tw"}, cli.folder / "b.tw"});
        for (const ui::TaskEntry& task : data.tasks()) {
            const Best same = Study(cli.folder / "b.tw").best(task.task, data.conditions()).value();
            QCOMPARE(textOf(same.trial.config), textOf(task.best->trial.config));
            QCOMPARE(verdictText(same), verdictText(*task.best));
            QCOMPARE(same.lead().seconds, task.best->lead().seconds);
        }
    }

    void anEditedKernelsStudyHasOneAnswer_data() { addSeeds(); }
    void anEditedKernelsStudyHasOneAnswer() {
        QFETCH(const int, seed);
        MadeContests made(seed);
        const Cli cli;
        const fs::path file = cli.folder / "a.tw";
        writeFile(cli.folder / "scale.toml",
                  "source = 'scale.c'\nentry = 'scale'\n[knobs]\nU = [1, 2, 3, 4, 5, 6, 7, 8]\n" + scaleArguments);
        const auto writeSource = [&](int version) {
            writeFile(cli.folder / "scale.c", concat("void scale(float* out, const float* in, int n) {\n"
                                                     "    for (int i = 0; i < n; ++i) out[i] = in[i] * ",
                                                     version, ";\n}\n"));
        };
        for (const int version : {1, 2, 1, 3}) {
            writeSource(version);
            const KernelFile kernel = readKernelFile(cli.folder / "scale.toml");
            MadeTask task{kernel.task()};
            for (std::int64_t value = 1; value <= 8; ++value) {
                task.configs.push_back({{"U", value}});
            }
            made.addRun(file, workloadOf({kernel}), {task},
                        {"local", cpuName(), hostTarget(), 1, Fingerprint(std::vector{kernel}).text(), "warm"});
        }
        // Back to one of the versions, which need not be the latest: the results of the others are stale.
        writeSource(1 + seed % 3);
        ui::StudyData data;
        read(file, data);
        QCOMPARE(data.conditions().generator, Fingerprint(readKernelSizes(cli.folder / "scale.toml")).text());
        compareViews(cli, data, made);
    }
};

QTEST_MAIN(AgreementTest)
#include "test_agreement.moc"
