#include "engine/compiler/llvm/tools.h"

#include "engine/base/error.h"
#include "engine/base/platform/host.h"
#include "engine/base/text.h"

#include <QProcess>

namespace tw {
namespace {

/// Beside this program, where packages put it; otherwise where the build found LLVM.
std::string findTool(const std::string& foundByBuild) {
    const std::filesystem::path beside = executablePath().parent_path() / pathFromText(foundByBuild).filename();
    return std::filesystem::exists(beside) ? pathText(beside) : foundByBuild;
}

void runTool(const std::string& program, const std::vector<std::string>& arguments, std::string_view role,
             std::string_view remedy) {
    QProcess process;
    process.setProcessChannelMode(QProcess::MergedChannels);
    const std::vector<QString> words = transformed(arguments, QString::fromStdString);
    process.start(QString::fromStdString(program), {words.begin(), words.end()}, QIODevice::ReadOnly);
    if (!process.waitForStarted(-1)) {
        throw WorkError("missing_tool", concat("The ", role, " ", program, " could not be started; ", remedy, "."));
    }
    process.waitForFinished(-1); // the parent holds the deadline
    if (process.exitStatus() != QProcess::NormalExit || process.exitCode() != 0) {
        throw WorkError("link_failed",
                        concat("The ", role, " ", program, " failed.\n", process.readAll().toStdString()));
    }
}

} // namespace

void runLinker(const std::vector<std::string>& arguments) {
    const std::string chosen = qEnvironmentVariable("TUNEWRIGHT_LLD").toStdString();
    if (chosen.empty() && linkInProcess(arguments)) {
        return;
    }
    std::vector<std::string> withFlavour = arguments;
    withFlavour.insert(withFlavour.begin(), "-flavor");
    runTool(chosen.empty() ? findTool(TUNEWRIGHT_LLD_PROGRAM) : chosen, withFlavour, "linker",
            chosen.empty() ? "install Tunewright again, or set TUNEWRIGHT_LLD to LLVM's lld"
                           : "set TUNEWRIGHT_LLD to LLVM's lld, or unset it");
}

void runArchiver(const std::vector<std::string>& arguments) {
    runTool(findTool(TUNEWRIGHT_AR_PROGRAM), arguments, "archiver",
            "install Tunewright again, or put llvm-ar beside it");
}

} // namespace tw
