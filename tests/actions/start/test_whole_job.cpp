// From a bare C file to an exported header, in the real window and without typing any TOML.
#include "engine/base/qt/text_file.h"
#include "engine/trial/facts.h"
#include "tests/study/scratch_folder.h"
#include "tests/ui/window_driver.h"
#include "ui/common/format.h"
#include "ui/session/places.h"

#include <QDir>
#include <QListWidget>

#include <set>

using namespace tw;
using namespace tw::test;
using namespace tw::ui;

namespace {

constexpr int typoLine = 19;

/// Line 19 has a typo that only PACK compiles, and the widest tile runs past the end.
constexpr auto flawedSource = R"(#ifndef TILE
#define TILE 16
#endif
#ifndef PACK
#define PACK 0
#endif

void square(const float* x, float* y, int n) {
    for (int t = 0; t < n; t += TILE) {
#if TILE >= 64
        const int end = t + TILE < n ? t + TILE : n + 1;
#else
        const int end = t + TILE < n ? t + TILE : n;
#endif
#if PACK
        volatile float packed[TILE + 1];
        for (int i = t; i < end; i++) packed[i - t] = x[i];
        for (int i = t; i < end; i++)
            y[i] = pakced[i - t] * x[i];
#else
        for (int i = t; i < end; i++) y[i] = x[i] * x[i];
#endif
    }
}
)";

} // namespace

class WholeJobTest : public WindowDriver {
    Q_OBJECT

    std::unique_ptr<ScratchFolder> files_;

    std::filesystem::path file(const char* name) const { return *files_ / name; }
    std::vector<Trial> trials() const { return Study(window_->controller()->file()).trials(); }

    void dropTheSource() {
        files_ = std::make_unique<ScratchFolder>();
        writeFile(file("square.c"), flawedSource);
        drop(qtPath(file("square.c")));
        AWAIT(textOf("spaceSize") == "10 configs.");
    }

    void startTuning(const QString& amount, const QString& unit) const {
        click("acceptKernel");
        AWAIT(canClick("start"));
        QCOMPARE(shown("newRunDialog")->focusWidget(), shown("source"));
        chooseBudget(amount, unit);
        click("start");
    }

    void mendTheTypo() const {
        writeFile(file("square.c"), QString(flawedSource).replace("pakced", "packed").toStdString());
    }

    void pickGroup(const QString& text) const {
        window_->page()->showPanel("failures");
        const auto rowOfGroup = [&] {
            const QAbstractItemModel* groups = shown<QTableView>("causes")->model();
            return groups->match(groups->index(0, 2), Qt::ToolTipRole, text, 1, Qt::MatchContains).value(0).row();
        };
        AWAIT(shown("causes") != nullptr && rowOfGroup() >= 0);
        shown("causes")->setFocus();
        QTest::keyClick(shown("causes"), rowOfGroup() == 0 ? Qt::Key_Up : Qt::Key_End);
    }

private slots:
    void cleanupTestCase() { QDir(usualStudyFolder()).removeRecursively(); }

    void aFlawedSourceEndsAsAHeader() {
        dropTheSource();
        startTuning("20", "trials in all");
        AWAIT(state() == State::Finished && data().trials().size() == 10);
        QCOMPARE(data().total().failures, 6);

        pickGroup("pakced");
        AWAIT(canClick("editPlace") &&
              shown("editPlace")->accessibleName().contains(QString("square.c:%1").arg(typoLine)));
        QCOMPARE(textOf("groupPosition"), "1 of 5");
        photograph("job-typo");

        mendTheTypo();
        AWAIT(textOf("pauseOrResume") == "Update results");
        photograph("job-outdated");
        click("pauseOrResume");
        AWAIT(state() == State::Finished && storedTrials() == 20 && data().total().failures == 2);
        std::multiset<std::string> ranAgain;
        for (const Trial& trial : trials()) {
            if (trial.id > 10 && factOf(trial.outcome, fact::sameAs).empty()) {
                ranAgain.insert(qtText(tw::textOf(trial.config)).contains("PACK=1") ? "packed" : "plain");
            }
        }
        QCOMPARE(ranAgain.count("packed"), 5U);
        QCOMPARE(ranAgain.count("plain"), 0U);

        pickGroup("TILE=64");
        AWAIT(textOf("excludeValue") == "Exclude TILE=64");
        photograph("job-overrun");
        click("excludeValue");
        AWAIT(canClick("apply"));
        QCOMPARE(unnamedControls(), QStringList());
        AWAIT(shown("values TILE"));
        const auto* values = shown<QListWidget>("values TILE");
        AWAIT(values->viewport()->rect().contains(values->visualItemRect(values->item(values->count() - 1))));
        photograph("job-values", shown("spaceDialog"));
        click("apply");
        AWAIT(textOf("windowMessage").contains("square.toml"));
        choose("editKernelFile");
        AWAIT(textOf("spaceSize") == "8 configs.");
        click("cancel");

        choose("export");
        AWAIT(textOf("exportPreview").contains("TILE="));
        const Config winner = data().tasks().front().best->trial.config;
        QVERIFY(textOf("exportPreview").endsWith(qtText(tw::textOf(winner)).replace(",", ", ")));
        enter("name", "fast");
        enter("path", qtPath(file("out")));
        click("write");
        AWAIT(textOf("exportMessage").startsWith("Exported"));
        photograph("job-exported", shown("exportDialog"));
        const QString header = qtText(wholeText(file("out/include/fast.h")));
        for (const auto& [knob, value] : winner) {
            QVERIFY(header.contains(qtText(concat("#define FAST_", knob, " ", tw::textOf(value), "\n"))));
        }
    }

    void theWindowFollowsARunThatIsMendedAndSteered() {
        dropTheSource();
        // A knob that changes nothing keeps the run going.
        click("addKnob");
        enter("knobName2", "SPARE");
        enter("knobValues2", "list(range(1000))");
        AWAIT(textOf("spaceSize").startsWith("10000 configs."));
        startTuning("10", "minutes");
        AWAIT(data().total().failures >= 3);
        const RunConditions before = data().conditions();

        mendTheTypo();
        AWAIT(data().conditions() != before && state() == State::Running);
        QVERIFY(
            std::ranges::none_of(data().trials(), [](const auto& one) { return one.status == Status::BuildError; }));
        pickGroup("TILE=64");
        AWAIT(textOf("excludeValue") == "Exclude TILE=64");
        click("excludeValue");
        AWAIT(textOf("windowMessage").contains("The search now leaves out TILE=64."));
        AWAIT(tw::textOf(data().tasks().front().steering.edits.excluded) == "TILE=64");
        click("stop");
        AWAIT(state() == State::Stopped);
    }
};

QTEST_MAIN(WholeJobTest)
#include "test_whole_job.moc"
