// The window words the engine's remedies for itself, and names no flag or command.
#include "engine/base/error.h"
#include "engine/compiler/model.h"
#include "engine/trial/statistics.h"
#include "engine/workloads/workload.h"
#include "tests/tuning/rig.h"
#include "ui/common/remedies.h"

#include <QRegularExpression>
#include <QTest>

using namespace tw;
using namespace tw::ui;

namespace {

Error errorFrom(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error;
    }
    return {"none", "Nothing was thrown."};
}

} // namespace

class RemediesTest : public QObject {
    Q_OBJECT

private slots:
    void eachViewWordsAnErrorForItself() {
        const Error error = errorFrom([] { readTasks({"dense:m=8,n=8,k=8", {{"N", 1}}}); });
        QVERIFY(QString(error.what()).startsWith("--dim and --shape are for models"));
        QCOMPARE(Problem(error).code, "bad_option");
        QVERIFY(Problem(error).text.startsWith("The “Dimensions” setting and the “Input shapes” setting are for"));
        QVERIFY(Problem(errorFrom([] { parseModelOptions({"N"}, {}); })).text.contains("write it as in height=224,"));
    }

    void aRunSpeaksOfSettingsAndNotOfFlags() {
        QVERIFY(Problem(errorFrom([] {
                    validate(TuningOptions{.threads = 0});
                })).text.startsWith("The “Threads” setting is 0; give a number"));
        test::Rig rig;
        rig.options.target = "neon";
        QCOMPARE(windowText(rig.tune({.trials = 1}).errorMessage),
                 "This machine (Scripted CPU, avx2-linux) cannot run code for neon-linux; tune with the target avx2, "
                 "and choose a target when exporting to build for another system.");
        rig.options.target.clear();
        rig.tune({.trials = 1});
        std::vector<Message> notices;
        rig.listener.noticed = [&](const Notice& notice) { notices.push_back(notice.message); };
        rig.resume();
        QCOMPARE(windowText(notices), "The study's budget is spent; add more to carry on.");
    }

    void noRemedyNamesAFlagOrACommand() {
        for (int kind = Remedy::Option; kind <= Remedy::AddDevice; ++kind) {
            const Message message("Do this: ", Remedy{static_cast<Remedy::Kind>(kind), {"threads", "4"}});
            const QString text = windowText(message);
            QVERIFY2(!text.contains(QRegularExpression("--|tunewright-cli|command|use tune")), qPrintable(text));
            QVERIFY(text.toStdString() != message.text());
        }
    }

    void storedTextsGetTheirRemediesBack() {
        QCOMPARE(windowText(storedMessage("It took too long; raise it with --run-timeout.")),
                 "It took too long; raise it with the “Run timeout” setting.");
        QCOMPARE(
            windowText(storedMessage("The batch size 'N' is open and was taken to be 1; --dim N=SIZE sets another.")),
            "The batch size 'N' is open and was taken to be 1; fill in its size for another.");
        const std::vector<double> slowing = {1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 2};
        const std::vector<double> noisy = {1, 2, 3, 4, 5, 6, 7, 8, 9};
        for (const std::string& warning : {driftWarning(slowing).value(), noiseWarning(noisy).value()}) {
            QCOMPARE(storedMessage(warning).text(), warning);
            QVERIFY2(!windowText(storedMessage(warning)).contains("--"), warning.c_str());
        }
    }

    void theUsersOwnTextIsLeftAlone() {
        const std::string usersOwn = "'--time' and a--seed and /tmp/--jobs and --fast-math and --threads are unknown.";
        QCOMPARE(windowText(usersOwn).toStdString(), usersOwn);
        QCOMPARE(windowText(storedMessage(usersOwn)).toStdString(), usersOwn);
    }
};

QTEST_GUILESS_MAIN(RemediesTest)
#include "test_remedies.moc"
