#pragma once

#include "tests/study/scratch_folder.h"

#include <QCoreApplication>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>

namespace tw::test {

inline constexpr int patienceMilliseconds = 180'000;

inline QString qtText(const std::filesystem::path& path) {
    return QString::fromStdString(pathText(path));
}

inline std::filesystem::path programFolder() {
    return pathFromText(QCoreApplication::applicationDirPath().toStdString());
}

struct Result {
    /// -1 if the program crashed or hung.
    int status = -1;
    QString out;
    QString err;

    /// Null unless standard output is one JSON document and nothing else.
    QJsonDocument json() const { return QJsonDocument::fromJson(out.toUtf8()); }
    QJsonArray rows() const { return json().array(); }
    QString errorCode() const { return json()["error"]["code"].toString(); }
};

/// The real command line, at work in a folder of its own.
class Cli {
public:
    Cli() { environment.insert("TUNEWRIGHT_MACHINE_LOCK", qtText(locks_ / "machine")); }

    void start(QProcess& process, const QStringList& arguments) const {
        process.setProcessEnvironment(environment);
        process.setWorkingDirectory(qtText(folder.path()));
        process.start(qtText(program), arguments);
    }

    static Result finish(QProcess& process, int milliseconds = patienceMilliseconds) {
        process.waitForFinished(milliseconds);
        const bool exited = process.state() == QProcess::NotRunning && process.exitStatus() == QProcess::NormalExit &&
                            process.error() != QProcess::FailedToStart;
        return {exited ? process.exitCode() : -1, QString::fromUtf8(process.readAllStandardOutput()),
                QString::fromUtf8(process.readAllStandardError())};
    }

    /// Double quotes keep a word together.
    Result operator()(const QString& line) const {
        QProcess process;
        start(process, QProcess::splitCommand(line));
        return finish(process);
    }

    ScratchFolder folder;
    std::filesystem::path program = programFolder() / "tunewright-cli";
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();

private:
    ScratchFolder locks_;
};

/// Another program, in the command line's folder.
inline Result runProgram(const Cli& cli, const QString& program, const QString& arguments = {}) {
    QProcess process;
    process.setWorkingDirectory(qtText(cli.folder.path()));
    process.start(program, QProcess::splitCommand(arguments));
    return Cli::finish(process);
}

} // namespace tw::test

/// Shows what the program said if its exit status is another.
#define VERIFY_STATUS(result, expected)                                                                                \
    do {                                                                                                               \
        const tw::test::Result& checked = (result);                                                                    \
        QVERIFY2(checked.status == (expected), qPrintable(checked.err));                                               \
    } while (false)
