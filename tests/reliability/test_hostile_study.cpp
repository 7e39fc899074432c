// A study and its folder may come from anyone.
#include "engine/base/platform/host.h"
#include "engine/trial/target.h"
#include "tests/end_to_end/cli.h"
#include "tests/study/raw_database.h"

#include <QTest>

#include <numeric>

using namespace tw;
using namespace tw::test;
namespace fs = std::filesystem;

namespace {

/// A tuned study in a folder of its own, beside files that nothing may touch.
struct Received {
    Received() {
        fs::create_directory(cli.folder / "theirs");
        fs::create_directory(cli.folder / "mine");
        tuned = cli("tune dense:m=4,n=16,k=8 --study theirs/a.tw --trials 2");
        writeFile(precious, "precious");
        writeFile(cli.folder / "mine" / "run1-1.so", "precious");
    }

    /// All but the study's folder and the exports.
    std::map<fs::path, std::string> elsewhere() const {
        auto files = cli.folder.snapshot();
        std::erase_if(files, [&](const auto& file) {
            const fs::path top = *file.first.lexically_relative(cli.folder.path()).begin();
            return top == "theirs" || top == "out";
        });
        return files;
    }

    bool link(const std::string& name, const fs::path& target) const {
        std::error_code error;
        fs::create_symlink(target, cli.folder / "theirs" / name, error);
        return !error && fs::is_symlink(cli.folder / "theirs" / name);
    }

    Cli cli;
    Result tuned;
    fs::path study = cli.folder / "theirs" / "a.tw";
    fs::path precious = cli.folder / "mine" / "precious";
};

QStringList readingCommands() {
    return {"tasks",
            "trials",
            "best",
            "failures",
            "importance",
            "control status",
            "inspect --trial 1",
            "inspect --trial 1 --show loops",
            "export --format html --out out/a.html",
            "export --format t4 --out out/a.json",
            "export --format library --out out/lib"};
}

QString bigEndian(quint32 number) {
    return QString::number(number, 16).rightJustified(8, '0');
}

} // namespace

class HostileStudyTest : public QObject {
    Q_OBJECT

private slots:
    void oddValuesAreShownOrRefused_data() {
        QTest::addColumn<QString>("value");
        QTest::newRow("a path") << "'../mine/precious'";
        QTest::newRow("a command") << "'$(touch ../mine/ran) \"; */ ' || char(0, 10, 27) || x'ff'";
        QTest::newRow("deep JSON") << "printf('{\"tuner\":%.*c%.*c,\"x\":1}', 200000, '[', 200000, ']')";
    }
    void oddValuesAreShownOrRefused() {
        QFETCH(const QString, value);
        const Received received;
        VERIFY_STATUS(received.tuned, 0);
        const auto before = received.elsewhere();
        const std::string sound = contentsOf(received.study);
        // A few columns at a time, or the first refusal would hide the rest.
        for (const char* change :
             {"UPDATE trials SET module = %1, message = %1, log = %1, command = %1, samples = %1;"
              "UPDATE kernels SET symbol = %1; UPDATE runs SET machine = %1, profile = %1; UPDATE run_states SET state "
              "= %1; UPDATE workloads SET relative_path = %1, options = %1, skipped = %1, notices = %1",
              "UPDATE tasks SET id = %1; UPDATE workload_tasks SET task_id = %1; UPDATE trials SET task_id = %1",
              "UPDATE runs SET settings = %1; UPDATE trials SET config = json_object(%1, %1)",
              "UPDATE tasks SET spec = %1; UPDATE workloads SET source = %1; UPDATE conditions SET cpu = %1, device = "
              "%1; UPDATE trials SET config = %1; INSERT OR REPLACE INTO trial_facts VALUES (1, %1)"}) {
            writeFile(received.study, sound);
            RawDatabase(received.study).run(QString(change).arg(value).toStdString());
            for (const QString& command : readingCommands() + QStringList{"resume --trials 1"}) {
                const Result result = received.cli(command + " --study theirs/a.tw --json");
                QVERIFY2(result.status >= 0 && result.status <= 2 && !result.json().isNull() &&
                             result.errorCode() != "internal_error",
                         qPrintable(command + " after " + change + " ended with " + QString::number(result.status) +
                                    ": " + result.err.left(1000) + result.out.left(1000)));
            }
            QVERIFY(received.elsewhere() == before);
        }
    }

    void itsModulesAreNeverLoaded() {
        const Received received;
        for (const fs::directory_entry& module : fs::directory_iterator(received.cli.folder / "theirs/a.tw.modules")) {
            writeFile(module.path(), contentsOf(pathFromText(TRIPWIRE_MODULE)));
        }
        const auto before = received.elsewhere();
        for (const QString& command : readingCommands() + QStringList{"rerun --trial 1", "resume --trials 2"}) {
            VERIFY_STATUS(received.cli(command + " --study theirs/a.tw"), 0);
        }
        QVERIFY(received.elsewhere() == before);
        QCOMPARE(received.cli("trials --study theirs/a.tw --status ok --json").rows().size(), 4);
    }

    void nothingIsWrittenThroughItsLinks() {
        const Received received;
        const std::string suffix(sharedLibrarySuffix(hostTarget().os));
        for (const std::string& name : {"run0-1" + suffix + ".link0.map", "run0-1" + suffix + ".link1.o",
                                        "run2-2" + suffix, "run2-2" + suffix + ".link1.o"}) {
            if (!received.link("a.tw.modules/" + name, received.precious)) {
                QSKIP("This system makes no links.");
            }
        }
        QVERIFY(received.link("a.tw.modules/run7-7.folder", received.precious.parent_path()));
        // A link that a trial names would outlast the pruning.
        RawDatabase(received.study).run("UPDATE trials SET module = 'a.tw.modules/run0-1" + suffix + ".link1.o'");
        const auto before = received.elsewhere();
        VERIFY_STATUS(received.cli("resume --study theirs/a.tw --trials 2"), 0);
        QVERIFY(received.elsewhere() == before);

        for (const char* side : {"a.tw-lock", "a.tw-wal", "a.tw-shm", "a.tw-journal", "a.tw.modules"}) {
            for (const fs::path& target : {received.precious, received.cli.folder / "mine" / "absent"}) {
                fs::remove_all(received.cli.folder / "theirs" / side);
                QVERIFY(received.link(side, target));
                QVERIFY(received.cli("resume --study theirs/a.tw --trials 1").status >= 0);
                QVERIFY2(received.elsewhere() == before, side);
                fs::remove_all(received.cli.folder / "theirs" / side);
            }
        }
    }

    /// SQLite deletes the "super-journal" that the end of a rollback journal names.
    void aJournalThatNamesAnotherFileIsRefused() {
        const Received received;
        const std::string name = pathText(received.precious);
        const auto bytes = [](const QString& hex) { return QByteArray::fromHex(hex.toLatin1()).toStdString(); };
        const std::string mark = bytes("d9d505f920a163d7");
        std::string journal = mark + bytes("00000000 00000000 00010000 00000200 00001000");
        journal.resize(1024);
        journal += name + bytes(bigEndian(name.size()) + bigEndian(std::accumulate(name.begin(), name.end(), 0U)));
        writeFile(received.cli.folder / "theirs/a.tw-journal", journal + mark);
        QCOMPARE(received.cli("best --study theirs/a.tw --json").errorCode(), "damaged_study");
        QCOMPARE(contentsOf(received.precious), "precious");
    }
};

QTEST_GUILESS_MAIN(HostileStudyTest)
#include "test_hostile_study.moc"
