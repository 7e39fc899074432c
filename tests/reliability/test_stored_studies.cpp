// A study of each schema version, as the program of its day wrote and printed it. The fixtures are never edited.
#include "engine/store/schema.h"
#include "tests/end_to_end/cli.h"

#include <QTest>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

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
        const fs::path stored = pathFromText(QFINDTESTDATA(QString("../store/schema_%1").arg(version)).toStdString());
        QVERIFY2(!stored.empty(), "Each schema version needs a fixture; docs/development.md says how it is made.");
        writeFile(cli.folder / "old.tw", contentsOf(stored / "study.tw"));
        const QString log = QFINDTESTDATA("../fuzz/seeds/autotvm/old_conv.log");
        for (const bool written : {false, true}) {
            for (const QString command : {"best", "trials", "failures"}) {
                const std::string text = contentsOf(stored / (command.toStdString() + ".json"));
                const QJsonArray then = QJsonDocument::fromJson(QByteArray::fromStdString(text)).array();
                const QJsonArray now = cli(command + " --study old.tw --json").rows();
                QVERIFY(!then.isEmpty());
                QCOMPARE(now.size(), then.size() + (written && command != "failures" ? 1 : 0));
                for (qsizetype row = 0; row < then.size(); ++row) {
                    for (const QString& field : then[row].toObject().keys()) {
                        QCOMPARE(now[row][field], then[row][field]);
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
};

QTEST_GUILESS_MAIN(StoredStudiesTest)
#include "test_stored_studies.moc"
