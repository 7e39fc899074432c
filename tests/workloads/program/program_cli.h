#pragma once

#include "engine/base/platform/file_lock.h"
#include "tests/end_to_end/cli.h"
#include "tests/workloads/source/kernel_folder.h"

#include <QDir>
#include <QTest>

namespace tw::test {

inline const QString scoreKeys = "score = 'score: (\\S+)'\n";

/// A line of a kernel file that gives a list of texts.
inline QString listKey(const QString& key, const QStringList& texts) {
    return key + " = " + QJsonDocument(QJsonArray::fromStringList(texts)).toJson(QJsonDocument::Compact) + "\n";
}

/// A line that has the fixture take these steps.
inline QString commandKey(const QString& key, const QStringList& steps = {"{DO}"}) {
    return listKey(key, QStringList("fixture_program") + steps);
}

/// The command line, with the fixture on its PATH, in a folder that holds k.toml and its study s.db.
struct ProgramCli : Cli {
    ProgramCli() { putOnPath(programFolder()); }

    void putOnPath(const std::filesystem::path& place) {
        environment.insert("PATH",
                           QDir::toNativeSeparators(qtText(place)) + QDir::listSeparator() + environment.value("PATH"));
    }

    void write(const QString& name, const QString& text) const {
        writeFile(folder / name.toStdString(), text.toStdString());
    }
    QString read(const QString& name) const { return asQString(contentsOf(folder / name.toStdString())); }
    bool has(const QString& name) const { return std::filesystem::exists(folder / name.toStdString()); }
    bool isLocked(const QString& name) const { return !FileLock(folder / name.toStdString()).tryLock(); }

    /// A program with one knob, DO, whose first value is the baseline's. `keys` follows [command].
    void writeCases(const QStringList& values, const QString& keys = commandKey("run") + scoreKeys) {
        cases = values;
        write("k.toml", "[knobs]\n" + listKey("DO", values) + "[command]\n" + keys);
    }

    static QString tuneLine(const QString& options = {}) {
        return "tune k.toml --study s.db --tuner grid --json " + options;
    }
    Result tune(const QString& options = {}) const { return (*this)(tuneLine(options)); }
    void startTuning(QProcess& tuner, const QString& options = {}) const {
        start(tuner, QProcess::splitCommand(tuneLine(options)));
    }

    /// Of a command on the study.
    Result ask(const QString& line) const { return (*this)(line + " --study s.db --json"); }
    QJsonArray trials() const { return ask("trials").rows(); }
    QJsonValue best() const { return ask("best").json()[0]; }
    QJsonDocument inspect(int trial) const { return ask(QString("inspect --trial %1").arg(trial)).json(); }

    /// The latest trial of a case, in detail.
    QJsonDocument inspectCase(int index) const { return inspect(rowOfCase(trials(), index)["id"].toInt()); }

    /// One field of each case's latest trial, between spaces; "-" where there is none.
    QString column(const QString& field) const {
        const QJsonArray rows = trials();
        QStringList fields;
        for (int index = 0; index < cases.size(); ++index) {
            const QString text = rowOfCase(rows, index)[field].toVariant().toString();
            fields << (text.isEmpty() ? "-" : text);
        }
        return fields.join(' ');
    }

    QStringList keptFolders() const {
        return QDir(qtText(folder / "s.db.modules")).entryList(QDir::AllEntries | QDir::NoDotAndDotDot);
    }

    QStringList cases;

private:
    QJsonValue rowOfCase(const QJsonArray& rows, int index) const {
        QJsonValue found;
        for (const QJsonValue row : rows) {
            found = row["config"]["DO"] == cases[index] ? row : found;
        }
        return found;
    }
};

inline QString errorMessage(const Result& result) {
    return result.json()["error"]["message"].toString();
}

} // namespace tw::test
