#include "app/cli/command.h"
#include "app/cli/output.h"
#include "engine/base/platform/terminal.h"
#include "engine/base/unexpected.h"

#include <QCoreApplication>

#include <algorithm>

namespace {

int runProgram(int argc, char** argv) {
    using namespace tw;
    using namespace tw::cli;

    const QCoreApplication application(argc, argv);
    useUtf8Streams();
    // Qt's copy of the arguments is Unicode on Windows too.
    std::vector<std::string> words;
    for (const QString& word : QCoreApplication::arguments().mid(1)) {
        words.push_back(word.toStdString());
    }
    const bool json = std::find(words.begin(), words.end(), "--json") != words.end();
    try {
        return runCommandLine({tasksCommand(), tuneCommand(), resumeCommand(), controlCommand(), trialsCommand(),
                               bestCommand(), failuresCommand(), rerunCommand(), inspectCommand(), reproduceCommand(),
                               importanceCommand(), exportCommand(), evaluateCommand(), importCommand(),
                               replayCommand(), devicesCommand(), doctorCommand()},
                              words);
    } catch (const Interrupted&) {
        printError(json, "interrupted", "Interrupted.");
        return WasInterrupted;
    } catch (const InputError& error) {
        printError(json, error.code(), error.what());
        return BadInput;
    } catch (const std::exception& exception) {
        const Error error = errorOf(exception);
        printError(json, error.code(), error.what());
    }
    return WorkFailed;
}

} // namespace

int main(int argc, char** argv) {
    tw::endProgram(runProgram(argc, argv));
}
