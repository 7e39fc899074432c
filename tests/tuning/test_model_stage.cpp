// The stage that times a model whole, and the early end, on a scripted machine.
#include "engine/study/evaluations.h"
#include "engine/workloads/model/tuned_model.h"
#include "tests/compiler/graph/text_model.h"
#include "tests/tuning/rig.h"

#include <QTest>

using namespace tw;
using namespace tw::test;

namespace {

constexpr double baselineSeconds = 1e-3;

/// Of each of two layers, the second config is the fastest alone, and the third is next.
struct ModelRig : Rig {
    ModelRig() {
        script.seconds = [](const std::string&, int place) {
            return baselineSeconds * (place == 0 ? 1 : place == 1 ? 0.8 : place == 2 ? 0.85 : 1.3);
        };
    }

    RunSummary tuneModel(const Budget& budget) { return run(WorkloadRequest{pathText(model.path())}, budget); }

    /// For each layer, the place of the config that an export has.
    std::vector<int> exported() {
        return transformed(readTunedModel({file}).tasks, [&](const TunedTask& task) {
            const std::vector<Config>& built = script.built.at(task.task.spec);
            return static_cast<int>(std::ranges::find(built, task.tuned.config) - built.begin());
        });
    }

    std::vector<Evaluation> evaluations() const { return evaluationsOf(Study(file)); }

    const TextModel model{
        "(float[64,96] x, float[96,64] A, float[64,96] B) => (float[] y) { a = MatMul(x, A) y = MatMul(a, B) }"};
};

bool isFirstLayer(const std::string& spec) {
    return spec.find("k=96") != std::string::npos;
}

} // namespace

class ModelStageTest : public QObject {
    Q_OBJECT

private slots:
    void winnersThatHoldInPlaceAreMeasured() {
        ModelRig rig;
        QCOMPARE(rig.tuneModel({.trialsPerTask = 6}).state, RunState::Finished);
        QCOMPARE(rig.exported(), (std::vector{1, 1}));
        const std::vector<Evaluation> all = rig.evaluations();
        QCOMPARE(all.size(), 2U);
        QVERIFY(all.front().tie && !all.back().tie);
        QCOMPARE(all.back().speedup, 1.25);
        QCOMPARE(all.back().winnersKey, winnersKeyOf(Study(rig.file).bests()));
        QCOMPARE(rig.script.outOfTurn, 0);
        rig.resume();
        QCOMPARE(rig.evaluations().size(), 2U);
    }

    void theFastestInPlaceIsExported() {
        ModelRig rig;
        rig.script.inPlace = [](const std::string& spec, int place) {
            return baselineSeconds * (place == 0 ? 1 : place == 2 && isFirstLayer(spec) ? 0.9 : 1.1);
        };
        rig.tuneModel({.trialsPerTask = 6});
        QCOMPARE(rig.exported(), (std::vector{2, 0}));
        QCOMPARE(rig.evaluations().back().tuned.seconds, 1.9 * baselineSeconds);
    }

    void aModelThatIsSlowerAsAWholeKeepsItsBaselines() {
        ModelRig rig;
        rig.script.slownessTogether = 1.5;
        rig.tuneModel({.trialsPerTask = 6});
        QCOMPARE(rig.exported(), (std::vector{0, 0}));
        QVERIFY(rig.said("the model keeps those"));
        QCOMPARE(rig.evaluations().back().tuned.seconds, 2 * baselineSeconds);
        QCOMPARE(rig.evaluations().back().winnersKey, winnersKeyOf(Study(rig.file).bests()));
    }

    void noiseOverturnsNothing() {
        const std::vector<double> steady(7, 1.0);
        QVERIFY(isSlowerInPlace(std::vector(7, 1.002), steady));
        QVERIFY(!isSlowerInPlace({0.7, 1.4, 1.1, 0.8, 1.3, 1.2, 0.9}, steady));
        QVERIFY(isSlowerInPlace({1.7, 2.4, 2.1, 1.8, 2.3, 2.2, 1.9}, steady));
    }

    void itFitsInTheBudget_data() {
        QTest::addColumn<double>("buildSeconds");
        QTest::addColumn<bool>("isMeasured");
        QTest::newRow("quick") << 0.2 << true;
        QTest::newRow("no time to choose") << 2.0 << true;
        QTest::newRow("no time at all") << 20.0 << false;
    }
    void itFitsInTheBudget() {
        QFETCH(const double, buildSeconds);
        QFETCH(const bool, isMeasured);
        ModelRig rig;
        rig.script.modelBuildSeconds = buildSeconds;
        const RunSummary summary = rig.tuneModel({.seconds = 10});
        QVERIFY2(summary.elapsedSeconds > 9 && summary.elapsedSeconds < 10.5, concat(summary.elapsedSeconds).c_str());
        QCOMPARE(rig.said("no time to measure the model whole"), !isMeasured);
        QCOMPARE(rig.evaluations().size(), isMeasured ? 2U : 0U);
        rig.resume();
        QCOMPARE(rig.evaluations().back().speedup, 1.25);
    }

    void aSearchEndsEarlyOnlyNearTheLimit_data() {
        QTest::addColumn<double>("overLimit");
        QTest::addColumn<bool>("endsEarly");
        QTest::newRow("near") << 1.025 << true;
        QTest::newRow("far") << 1.2 << false;
        QTest::newRow("beyond, so the peak is no limit") << 0.5 << false;
    }
    void aSearchEndsEarlyOnlyNearTheLimit() {
        QFETCH(const double, overLimit);
        QFETCH(const bool, endsEarly);
        ModelRig rig;
        rig.script.peakFlops = 2.0 * 64 * 64 * 96 / (0.8 * baselineSeconds) * overLimit;
        const RunSummary summary = rig.tuneModel({.seconds = 25});
        QCOMPARE(summary.state, RunState::Finished);
        QCOMPARE(summary.elapsedSeconds < 22, endsEarly);
        QCOMPARE(rig.said("within 3% of this core's limit"), endsEarly);
        QCOMPARE(rig.evaluations().back().limitText(), endsEarly ? "within 3% of this core's limit" : "");
    }
};

QTEST_GUILESS_MAIN(ModelStageTest)
#include "test_model_stage.moc"
