#include "tests/fuzz/targets.h"

#include <QDirIterator>
#include <QTest>

namespace tw::fuzz {

/// Puts the fuzzers' seeds through their targets. An input with which a fuzzer finds a fault becomes a seed.
class TestFuzzInputs : public QObject {
    Q_OBJECT

private slots:
    void aSeedIsAcceptedUnlessItsNameSaysRefused_data() {
        QTest::addColumn<QString>("path");
        const QDir root(FUZZ_FOLDER "/seeds");
        for (QDirIterator file(root.path(), QDir::Files, QDirIterator::Subdirectories); file.hasNext();) {
            const QString path = file.next();
            QTest::newRow(qPrintable(root.relativeFilePath(path))) << path;
        }
    }

    void aSeedIsAcceptedUnlessItsNameSaysRefused() {
        QFETCH(const QString, path);
        const QFileInfo seed(path);
        const Target target = targetNamed(seed.dir().dirName().toStdString());
        QFile file(path);
        QVERIFY(target != nullptr && file.open(QIODevice::ReadOnly));
        QCOMPARE(target(file.readAll().toStdString()),
                 seed.suffix() == "refused" ? Verdict::Refused : Verdict::Accepted);
    }

    void theSampleFramesAreAccepted() {
        QCOMPARE(readFrames(sampleFrames()), Verdict::Accepted);
        QCOMPARE(readFrames(sampleFrames().substr(1)), Verdict::Refused);
    }
};

} // namespace tw::fuzz

QTEST_GUILESS_MAIN(tw::fuzz::TestFuzzInputs)
#include "test_fuzz_inputs.moc"
