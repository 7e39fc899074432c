// tunewright-analyser RESULT SOURCE ENTRY gnu|msvc [CLANG_FLAG...] writes a proposal, or an error, to RESULT as JSON.
// It is a program of its own, so that no builder loads libclang and a source that upsets libclang costs nothing else.
#include "engine/base/unexpected.h"
#include "engine/workloads/proposal/proposal.h"

#include <QCoreApplication>
#include <QSaveFile>
#include <nlohmann/json.hpp>

#include <cstdio>

// NOLINTNEXTLINE(bugprone-exception-escape): the JSON of an error throws only for a type that does not exist.
int main(int argc, char** argv) {
    using namespace tw;
    const QCoreApplication application(argc, argv);
    const std::vector<std::string> words = transformed(QCoreApplication::arguments(), &QString::toStdString);
    if (words.size() < 5) {
        std::fputs("This is one of Tunewright's workers; use tunewright-cli init.\n", stderr);
        return 2;
    }
    nlohmann::json answer;
    try {
        const Proposal proposal =
            analyseSource({pathFromText(words[2]), words[3], {words.begin() + 5, words.end()}, words[4] == "msvc"});
        answer = {{"entry", proposal.entry},
                  {"other_entries", proposal.otherEntries},
                  {"text", proposal.text},
                  {"fill_in", proposal.fillIn},
                  {"notes", proposal.notes},
                  {"adapter_name", proposal.adapterName},
                  {"adapter_text", proposal.adapterText}};
    } catch (const std::exception& exception) {
        const Error error = errorOf(exception);
        answer = {{"code", error.code()},
                  {"message", error.what()},
                  {"bad_input", dynamic_cast<const InputError*>(&exception) != nullptr}};
    }
    QSaveFile result(QString::fromStdString(words[1]));
    return result.open(QIODevice::WriteOnly) && result.write(jsonText(answer).c_str()) > 0 && result.commit() ? 0 : 1;
}
