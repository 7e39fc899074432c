#include "engine/runner/worker_setup.h"

#include "engine/base/error.h"
#include "engine/base/platform/child_process.h"
#include "engine/base/platform/environment.h"
#include "engine/base/text.h"

#include <cstdio>
#include <map>
#include <optional>
#include <set>

namespace tw {
namespace {

void loadLibraries(const std::vector<std::string>& libraries) {
    static std::set<std::string> loaded;
    for (const std::string& library : libraries) {
        if (loaded.contains(library)) {
            continue;
        }
        if (const std::optional<std::string> reason = loadLibraryForAll(library)) {
            throw WorkError("load_error", concat("The worker's library ", library, " cannot be loaded (", *reason,
                                                 "); correct libraries under [worker] in the settings file."));
        }
        loaded.insert(library);
    }
}

std::string withModule(std::string word, const std::string& module) {
    constexpr std::string_view placeholder = "{module}";
    for (std::size_t at = word.find(placeholder); at != std::string::npos;
         at = word.find(placeholder, at + module.size())) {
        word.replace(at, placeholder.size(), module);
    }
    return word;
}

/// The supervisor holds the deadline, and kills the hook together with this process.
void runHook(const std::vector<std::string>& hook, const std::filesystem::path& module) {
    std::vector<std::string> arguments;
    for (auto word = hook.begin() + 1; word != hook.end(); ++word) {
        arguments.push_back(withModule(*word, pathText(std::filesystem::absolute(module))));
    }
    std::optional<ChildProcess> process;
    try {
        process.emplace(pathFromText(hook.front()), arguments);
    } catch (const WorkError&) {
        throw WorkError("load_error", concat("The pre-load hook ", hook.front(), " cannot be started on the device; ",
                                             "correct pre_load under [worker] in the settings file."));
    }
    for (bool exited = false; !exited;) {
        const ChildProcess::Output output = process->read(1);
        exited = output.exited;
        const std::string printed = output.standardOutput + output.standardError;
        std::fwrite(printed.data(), 1, printed.size(), stderr);
    }
    if (const ExitStatus status = process->finish(); status.crashed || status.code != 0) {
        throw WorkError("load_error", concat("The pre-load hook ", hook.front(), " ", textOf(status), "."));
    }
}

} // namespace

void applyEnvironment(const WorkerSetup& setup) {
    static std::map<std::string, std::optional<std::string>> replaced;
    for (const auto& [name, value] : replaced) {
        setEnvironmentVariable(name, value);
    }
    replaced.clear();
    for (const auto& [name, value] : setup.environment) {
        replaced.try_emplace(name, environmentVariable(name));
        setEnvironmentVariable(name, value);
    }
}

void prepareToLoad(const WorkerSetup& setup, const std::filesystem::path& module) {
    loadLibraries(setup.libraries);
    if (!setup.preLoad.empty()) {
        runHook(setup.preLoad, module);
    }
}

} // namespace tw
