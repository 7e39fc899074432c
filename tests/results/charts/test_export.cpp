// The report, the filters of an export and the importance command, through the real command line.
#include "engine/actions/export/exporting.h"
#include "engine/base/qt/staged_folder.h"
#include "tests/end_to_end/cli.h"
#include "tests/results/charts/made_study.h"

#include <QRegularExpression>
#include <QTest>
#include <QXmlStreamReader>

#include <iostream>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

struct Page {
    QString error;
    QString text;
    QSet<QString> tags;
    QStringList links;
};

/// Apart from its head, a report is well-formed XML.
Page pageOf(const fs::path& file) {
    const QString html = QString::fromStdString(contentsOf(file));
    QXmlStreamReader reader(html.mid(html.indexOf("<body>")).remove("</html>"));
    Page page;
    while (!reader.atEnd()) {
        if (reader.readNext() == QXmlStreamReader::StartElement) {
            page.tags << reader.name().toString();
            page.links << reader.attributes().value("href").toString() << reader.attributes().value("src").toString();
        }
        page.text += reader.isCharacters() ? reader.text().toString() + '\n' : "";
    }
    page.error = reader.hasError() ? reader.errorString() : "";
    return page;
}

std::vector<fs::path> stagesIn(const fs::path& folder) {
    std::vector<fs::path> stages;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
        if (pathText(entry.path().filename()).starts_with(".tunewright-export-")) {
            stages.push_back(entry.path());
        }
    }
    return stages;
}

/// What this program does as a child: it stages two files, says so, and waits to be killed.
int stageAndWait(const QString& folder) {
    StagedFolder staged(pathFromText(folder.toStdString()));
    staged.add("lib/one", "new");
    staged.add("lib/two", "new");
    std::cout << "staged" << std::endl; // NOLINT(performance-avoid-endl): the parent waits for it.
    return std::cin.get();
}

} // namespace

class ExportTest : public QObject {
    Q_OBJECT

private slots:
    void theReportIsWholeAndInert() {
        const Cli cli;
        addRun(cli.folder / "s.tw", {.tasks = {matmulTask(), {"own", markup + "\xff\x01"}}, .strong = markup});
        VERIFY_STATUS(cli("export --study s.tw --format html --out report.html"), 0);
        const Page page = pageOf(cli.folder / "report.html");
        QCOMPARE(page.error, "");
        const QString own = QString::fromStdString(markup);
        for (const QString& part :
             QStringList{"Verdicts", "over the baseline, unverified", "Roofline", "Peak, 200 GFLOPS", "Best so far",
                         "Which knobs mattered", "Speed against " + own, "Time against " + own, "It crashed: " + own,
                         "Conditions", "Test CPU"}) {
            QVERIFY2(page.text.contains(part), qPrintable(part));
        }
        QVERIFY(page.tags.contains("svg") && !page.tags.contains("b") && !page.tags.contains("script"));
        QCOMPARE(page.links.filter(QRegularExpression("^[^#]")), QStringList());
        const std::string source = contentsOf(cli.folder / "report.html");
        for (const char* forbidden : {"<script", "url(", "http:", "https:", "nan ", "inf "}) {
            QVERIFY2(source.find(forbidden) == std::string::npos, forbidden);
        }
        const ExportRecord record = Study(cli.folder / "s.tw").exports().at(0);
        QCOMPARE(record.format, "html");
        QCOMPARE(record.trials.size(), 240U);
    }

    void aReportNeedsNoTrials() {
        const Cli cli;
        addRun(cli.folder / "s.tw", {.trials = 0});
        const Result result = cli("export --study s.tw --format html --out report.html");
        VERIFY_STATUS(result, 0);
        QVERIFY(result.err.contains("no trials"));
        QVERIFY(pageOf(cli.folder / "report.html").text.contains("no correct trial"));
    }

    void filtersReachTablesAndReports() {
        const Cli cli;
        addRun(cli.folder / "s.tw");
        addRun(cli.folder / "s.tw", {.threads = 2, .trials = 11});
        VERIFY_STATUS(cli("export --study s.tw --format csv --out t.csv --status crash --threads 1"), 0);
        QCOMPARE(std::ranges::count(contentsOf(cli.folder / "t.csv"), '\n'), 1 + 10);

        exportStudy({.study = cli.folder / "s.tw",
                     .format = "html",
                     .out = cli.folder / "r.html",
                     .trials = {{2, 3, 5}},
                     .filterText = "tile=8"});
        QCOMPARE(Study(cli.folder / "s.tw").exports().back().trials, (std::vector<std::int64_t>{2, 3, 5}));
        const QString text = pageOf(cli.folder / "r.html").text;
        QVERIFY(text.contains("filtered: tile=8") && text.contains("No trial failed") && text.contains("2 threads"));
    }

    void optionsWithoutMeaningAreRefused() {
        const Cli cli;
        addRun(cli.folder / "s.tw", {.trials = 2});
        for (const QString options : {"html --best", "csv --target neon-linux", "library --status ok",
                                      "json --model m.onnx", "csv --status fine", "model --best"}) {
            const Result result = cli("export --json --study s.tw --out out --format " + options);
            VERIFY_STATUS(result, 2);
            QCOMPARE(result.errorCode(), "bad_option");
        }
        QVERIFY(!fs::exists(cli.folder / "out"));
    }

    void importanceIsOnTheCommandLine() {
        const Cli cli;
        addRun(cli.folder / "s.tw", {.idle = "\x1b[2J"});
        addRun(cli.folder / "s.tw", {.threads = 2, .trials = 5});
        const QJsonArray rows = cli("importance --study s.tw --json").rows();
        QCOMPARE(rows.size(), 2);
        QCOMPARE(rows[0]["knobs"][0]["knob"], "tile");
        QCOMPARE(rows[0]["knobs"][0]["fastest_value"], 64);
        QCOMPARE(rows[0]["knobs"][2]["mattered"], false);
        QCOMPARE(rows[1]["finding"], "too_few_trials");
        const QString text = cli("importance --study s.tw").out;
        QVERIFY(text.contains("no clear effect") && text.contains("Too few trials") && !text.contains('\x1b'));
        VERIFY_STATUS(cli("importance --study s.tw --task none"), 2);
    }

    void theNextExportClearsUpAfterAKilledOne() {
        const ScratchFolder folder;
        fs::create_directories(folder / "lib");
        writeFile(folder / "lib/one", "old");
        writeFile(folder / "lib/two", "old");
        QProcess child;
        child.start(QCoreApplication::applicationFilePath(), {"--stage", qtText(folder.path())});
        QVERIFY(child.waitForReadyRead(patienceMilliseconds));
        const fs::path stage = stagesIn(folder.path()).at(0);

        StagedFolder(folder.path()).commit();
        QCOMPARE(contentsOf(stage / "new/lib/one"), "new");

        child.kill();
        QVERIFY(child.waitForFinished(patienceMilliseconds));
        // As if it had moved its first file into place by then.
        fs::create_directories(stage / "old/lib");
        fs::copy_file(folder / "lib/one", stage / "old/lib/one");
        fs::rename(stage / "new/lib/one", folder / "lib/one");

        StagedFolder(folder.path()).commit();
        QVERIFY(stagesIn(folder.path()).empty());
        QCOMPARE(contentsOf(folder / "lib/one") + contentsOf(folder / "lib/two"), "oldold");
    }
};

int main(int argc, char** argv) {
    const QCoreApplication application(argc, argv);
    if (const QStringList words = QCoreApplication::arguments(); words.value(1) == "--stage") {
        return stageAndWait(words.value(2));
    }
    ExportTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "test_export.moc"
