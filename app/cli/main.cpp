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
    const std::vector<std::string> words = transformed(QCoreApplication::arguments().mid(1), &QString::toStdString);
    const bool json = std::ranges::count(words, "--json") > 0;
    try {
        return runCommandLine({initCommand(),    tasksCommand(),     tuneCommand(),       resumeCommand(),
                               controlCommand(), trialsCommand(),    bestCommand(),       failuresCommand(),
                               rerunCommand(),   retimeCommand(),    runsCommand(),       mixesCommand(),
                               inspectCommand(), reproduceCommand(), importanceCommand(), heatMapCommand(),
                               exportCommand(),  evaluateCommand(),  importCommand(),     replayCommand(),
                               devicesCommand(), doctorCommand()},
                              words);
    } catch (const Interrupted&) {
        printError(json, "interrupted", "Interrupted.");
        return WasInterrupted;
    } catch (const std::exception& exception) {
        const Error error = errorOf(exception);
        printError(json, error.code(), error.message());
        return dynamic_cast<const InputError*>(&exception) != nullptr ? BadInput : WorkFailed;
    }
}

} // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): the JSON of an error throws only for a type that does not exist.
int main(int argc, char** argv) {
    tw::endProgram(runProgram(argc, argv));
}
