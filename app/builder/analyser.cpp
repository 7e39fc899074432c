// tunewright-analyser RESULT SOURCE ENTRY gnu|msvc [CLANG_FLAG...] writes its AnalyserAnswer to RESULT.
// It is a program of its own, so that no builder loads libclang and a source that upsets libclang costs nothing else.
#include "engine/base/unexpected.h"
#include "engine/trial/messages/wire.h"
#include "engine/workloads/proposal/proposal.h"

#include <QCoreApplication>
#include <QSaveFile>

#include <cstdio>

// NOLINTNEXTLINE(bugprone-exception-escape): the answer is never without a value.
int main(int argc, char** argv) {
    using namespace tw;
    const QCoreApplication application(argc, argv);
    const std::vector<std::string> words = transformed(QCoreApplication::arguments(), &QString::toStdString);
    if (words.size() < 5) {
        std::fputs("This is one of Tunewright's workers; use tunewright-cli init.\n", stderr);
        return 2;
    }
    AnalyserAnswer answer;
    try {
        answer =
            analyseSource({pathFromText(words[2]), words[3], {words.begin() + 5, words.end()}, words[4] == "msvc"});
    } catch (const std::exception& exception) {
        const Error error = errorOf(exception);
        answer = AnalysisFailure{error.code(), error.what(), dynamic_cast<const InputError*>(&exception) != nullptr};
    }
    QSaveFile result(QString::fromStdString(words[1]));
    const QByteArray bytes = QByteArray::fromStdString(toWire(answer));
    return result.open(QIODevice::WriteOnly) && result.write(bytes) > 0 && result.commit() ? 0 : 1;
}
