#include "engine/base/platform/process.h"

#include "engine/base/platform/child_process.h"
#include "engine/base/platform/system.h"
#include "engine/base/text.h"

#include <algorithm>
#include <atomic>
#include <mutex>

namespace tw {
namespace {

std::atomic<void (*)()> lastAct = +[] {};

} // namespace

std::string textOf(const ExitStatus& status) {
    return status.crashed ? concat("crashed with ", hostOs() == Os::Windows ? "exception " : "", crashText(status.code))
                          : concat("exited with status ", status.code);
}

std::string signalNameOf(const ExitStatus& status) {
    const std::string text = status.crashed ? crashText(status.code) : "";
    return text.substr(0, text.find(" ("));
}

bool wasEndedFromOutside(const ExitStatus& status) {
    const std::string signal = signalNameOf(status);
    return signal == "SIGKILL" || signal == "SIGTERM" || signal == "SIGHUP" || signal == "SIGINT";
}

bool isBatchFile(const std::filesystem::path& program) {
    std::string suffix = pathText(program.extension());
    std::ranges::transform(suffix, suffix.begin(), [](char letter) { return static_cast<char>(letter | 0x20); });
    return suffix == ".bat" || suffix == ".cmd";
}

void atHangUp(void (*cleanUp)()) {
    lastAct = cleanUp;
}

void performLastAct() {
    static std::mutex ending;
    ending.lock();
    lastAct.load()();
}

} // namespace tw
