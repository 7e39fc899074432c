#include "tests/fuzz/targets.h"

#include <QDirIterator>
#include <QTest>

namespace tw::fuzz {

/// Puts the fuzzers' seeds, and every input with which they found a fault, through their targets.
class TestFuzzInputs : public QObject {
    Q_OBJECT

    static void addFilesIn(const char* folder) {
        QTest::addColumn<QString>("path");
        const QDir root(QDir(FUZZ_FOLDER).filePath(folder));
        for (QDirIterator file(root.path(), QDir::Files, QDirIterator::Subdirectories); file.hasNext();) {
            const QString path = file.next();
            QTest::newRow(qPrintable(root.relativeFilePath(path))) << path;
        }
    }

    /// The folder names the target.
    static Verdict verdictOn(const QString& path) {
        QFile file(path);
        const Target target = targetNamed(QFileInfo(path).dir().dirName().toStdString());
        require(target != nullptr && file.open(QIODevice::ReadOnly), "the file is in a target's folder");
        return target(file.readAll().toStdString());
    }

private slots:
    void seedsAreAccepted_data() { addFilesIn("seeds"); }
    void seedsAreAccepted() {
        QFETCH(const QString, path);
        QCOMPARE(verdictOn(path), Verdict::Accepted);
    }

    void theSampleFramesAreAccepted() {
        QCOMPARE(readFrames(sampleFrames()), Verdict::Accepted);
        QCOMPARE(readFrames(sampleFrames().substr(1)), Verdict::Refused);
    }

    void findingsAreReadOrRefused_data() { addFilesIn("findings"); }
    void findingsAreReadOrRefused() {
        QFETCH(const QString, path);
        QCOMPARE(verdictOn(path), QFileInfo(path).suffix() == "refused" ? Verdict::Refused : Verdict::Accepted);
    }
};

} // namespace tw::fuzz

QTEST_GUILESS_MAIN(tw::fuzz::TestFuzzInputs)
#include "test_fuzz_inputs.moc"
