// A study of each schema version, as the program of its day wrote and printed it. The fixtures are never edited.
#include "engine/base/platform/host.h"
#include "engine/study/schema.h"
#include "engine/trial/target.h"
#include "tests/end_to_end/cli.h"

#include <QTest>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

bool isOfSpeedup(const QString& field) {
    return field.startsWith("speedup") || field == "verdict";
}

fs::path fixture(const QString& name) {
    return pathFromText(QFINDTESTDATA("../study/" + name).toStdString());
}

QJsonArray rowsIn(const fs::path& file) {
    return QJsonDocument::fromJson(QByteArray::fromStdString(contentsOf(file))).array();
}

bool hasStrassen(const QJsonArray& rows) {
    return QJsonDocument(rows).toJson().contains("strassen");
}

} // namespace

class StoredStudiesTest : public QObject {
    Q_OBJECT

private slots:
    void printsAsItDidAndStillExports_data() {
        QTest::addColumn<int>("version");
        for (int version = 1; version <= studySchemaVersion; ++version) {
            QTest::addRow("schema %d", version) << version;
        }
    }
    void printsAsItDidAndStillExports() {
        QFETCH(const int, version);
        const Cli cli;
        const fs::path stored = fixture(QString("schema_%1").arg(version));
        QVERIFY2(!stored.empty(), "Each schema version needs a fixture; docs/development.md says how it is made.");
        writeFile(cli.folder / "old.tw", contentsOf(stored / "study.tw"));
        const QString log = QFINDTESTDATA("../fuzz/seeds/autotvm/old_conv.log");
        for (const bool written : {false, true}) {
            for (const QString command : {"best", "trials", "failures"}) {
                const QJsonArray then = rowsIn(stored / (command.toStdString() + ".json"));
                const QJsonArray now = cli(command + " --study old.tw --json").rows();
                QVERIFY(!then.isEmpty());
                QCOMPARE(now.size(), then.size() + (written && command != "failures" ? 1 : 0));
                for (qsizetype row = 0; row < then.size(); ++row) {
                    QVERIFY(std::abs(now[row]["speedup"].toDouble() - then[row]["speedup"].toDouble()) <=
                            now[row]["speedup_error"].toDouble());
                    for (const QString& field : then[row].toObject().keys()) {
                        // Before schema 3, a speedup was not quite the ratio of the two times.
                        if (version >= 3 || then[row]["speedup"].toDouble() <= 1 || !isOfSpeedup(field)) {
                            QCOMPARE(now[row][field], then[row][field]);
                        }
                    }
                }
            }
            VERIFY_STATUS(cli("export --study old.tw --format library --out lib"), 0);
            QVERIFY(fs::remove_all(cli.folder / "lib") > 3);
            QCOMPARE(fs::exists(cli.folder / concat("old.tw.schema", version, ".bak")),
                     written && version < studySchemaVersion);
            VERIFY_STATUS(cli("import \"" + log + "\" --study old.tw"), 0);
        }
    }

    // An own kernel with failures, an imported log, and a model whose matmul was won by Strassen.
    void aMixedStudyOpensResumesAndExports() {
        const Cli cli;
        for (const fs::path& file : fs::directory_iterator(fixture("schema_2_mixed"))) {
            fs::copy_file(file, cli.folder.path() / file.filename());
        }
        const QJsonArray trials = rowsIn(cli.folder / "trials.json");
        const QJsonArray winners = rowsIn(cli.folder / "best.json");
        QVERIFY(hasStrassen(trials) && hasStrassen(winners));
        const auto compareTrials = [&] {
            const QJsonArray now = cli("trials --study study.tw --json").rows();
            for (qsizetype row = 0; row < trials.size(); ++row) {
                for (const QString field : {"id", "task", "config", "status", "seconds", "samples", "message"}) {
                    QCOMPARE(now[row][field], trials[row][field]);
                }
            }
        };
        const auto exportWithoutStrassen = [&](const QString& options) {
            VERIFY_STATUS(cli("export --study study.tw --name k --out out " + options), 0);
            QVERIFY(contentsOf(cli.folder / "out" / "include" / "k.h").find("strassen") == std::string::npos);
            QVERIFY(fs::remove_all(cli.folder / "out") > 3);
        };

        compareTrials();
        const QJsonArray now = cli("best --study study.tw --json").rows();
        QCOMPARE(now.size(), winners.size());
        for (qsizetype row = 0; row < winners.size(); ++row) {
            const bool withdrawn = hasStrassen({winners[row]});
            QCOMPARE(now[row][u"id"] != winners[row][u"id"], withdrawn);
            QVERIFY(!withdrawn || now[row][u"verdict"].toString().endsWith("unverified"));
        }
        QVERIFY(!hasStrassen(now));
        exportWithoutStrassen("--format library");
        exportWithoutStrassen("--format model");
        if (hostTarget().os != Os::Linux || !canRun(hostTarget(), {Isa::Sse2, Os::Linux})) {
            QSKIP("The study's kernels are for x86 Linux, and cannot be timed or checked here.");
        }
        exportWithoutStrassen("--format library --task scale");

        VERIFY_STATUS(cli("resume --study study.tw --trials 4"), 0);
        exportWithoutStrassen("--format model");
        VERIFY_STATUS(cli("tune scale.toml --study study.tw --target sse2 --trials 8"), 0);
        exportWithoutStrassen("--format library");
        compareTrials();
        QVERIFY(fs::exists(cli.folder / "study.tw.schema2.bak"));
    }
};

QTEST_GUILESS_MAIN(StoredStudiesTest)
#include "test_stored_studies.moc"
