#include "engine/workloads/library.h"

#include "engine/base/error.h"
#include "engine/base/qt/template_text.h"
#include "engine/workers/build_pool.h"
#include "templates.h"

#include <algorithm>
#include <map>
#include <set>

namespace tw {
namespace {

/// The property that tells CMake by which name a program refers to the shared library.
std::string linkedAs(const LibraryLayout& layout, Os os) {
    if (os == Os::Windows) {
        return concat("IMPORTED_IMPLIB \"${_tw_root}/", layout.importLibrary, '"');
    }
    return concat("IMPORTED_SONAME \"", os == Os::MacOs ? "@rpath/" : "", pathFromText(layout.sharedLibrary).filename(),
                  '"');
}

/// The part of a CMake package that sets _tw_blas to what a program must link.
std::string blasSearch(const std::string& name, const std::string& blas, Os os) {
    if (blas.empty()) {
        return {};
    }
    if (os == Os::MacOs) {
        return templates::accelerate_cmake_in;
    }
    const std::string stem = blas.substr(0, blas.find(os == Os::Windows ? ".dll" : ".so"));
    const std::string names =
        concat(os == Os::Windows ? stem : blas, ' ', stem.starts_with("lib") ? stem.substr(3) : stem);
    return filled(templates::blas_cmake_in, {{"NAME", name}, {"BLAS", blas}, {"NAMES", names}});
}

} // namespace

LibraryLayout::LibraryLayout(const std::string& name, Os os)
    : header(concat("include/", name, ".h")), package(concat("lib/cmake/", name, '/', name, "Config.cmake")),
      sharedLibrary(concat(os == Os::Windows ? "lib/" : "lib/lib", name, sharedLibrarySuffix(os))),
      staticLibrary(os == Os::Windows ? concat("lib/", name, "_static.lib") : concat("lib/lib", name, ".a")),
      importLibrary(os == Os::Windows ? concat("lib/", name, ".lib") : ""), partPrefix(concat("lib/", name, "-part-")),
      exampleFolder(concat("examples/", name, '/')) {}

std::vector<std::string> Library::originsOfSets() const {
    return transformed(sets, [&](const Target& set) {
        const std::string name = nameOf(set.isa);
        std::set<std::string> devices;
        std::int64_t untuned = 0;
        for (const ExportedKernel& kernel : kernels) {
            if (kernel.set == name && kernel.trial) {
                devices.insert(kernel.device);
            }
            untuned += kernel.set == name && !kernel.trial ? 1 : 0;
        }
        return devices.empty()
                   ? concat(name, " has the untuned baselines.")
                   : concat(name, " has the winners of '", join({devices.begin(), devices.end()}, "' and '"), "'",
                            untuned > 0 ? ", and baselines for " + countText(untuned, "task") : "", '.');
    });
}

std::vector<std::string> Library::blasCaveats() const {
    if (blas.empty()) {
        return {};
    }
    return {concat("This export calls BLAS, so a program needs ", blas,
                   ", which may allocate memory. The CMake package links it."),
            target.os == Os::MacOs
                ? "Before macOS 15, set VECLIB_MAXIMUM_THREADS=1 to keep Accelerate to the threads that you pass."
                : "It sets OpenBLAS to one thread, for the whole program. Do so yourself for any other BLAS."};
}

Fields Library::commonFields(const std::string& name) const {
    const auto line = [](const std::string& origin) { return concat(" *   ", commentText(origin), '\n'); };
    const Fields own{{"NAME", name}, {"ORIGINS", join(originsOfSets(), "", line)}};
    return {{"NAME", name},
            {"TARGET", targetName()},
            {"BLAS", blas.empty() ? "" : concat(" *\n * ", join(blasCaveats(), "\n * "), '\n')},
            {"SETS", sets.empty() ? "" : filled(templates::sets_h_in, own)},
            {"SHOW_SET", sets.empty()
                             ? ""
                             : concat("    printf(\"It runs the code for %s.\\n\", ", name, "_instruction_set());\n")}};
}

void Library::addBuiltFiles(const std::string& name) {
    const LibraryLayout layout(name, target.os);
    const std::map<Os, std::string> systems{{Os::Linux, "Linux"}, {Os::Windows, "Windows"}, {Os::MacOs, "Darwin"}};
    const Fields fields{
        {"NAME", name},
        {"TARGET", targetName()},
        {"SYSTEM", systems.at(target.os)},
        {"SHARED", layout.sharedLibrary},
        {"STATIC", layout.staticLibrary},
        {"FIND_BLAS", blasSearch(name, blas, target.os)},
        {"LINK_BLAS", blas.empty() ? "" : ";${_tw_blas}"},
        {"LINKED_AS", linkedAs(layout, target.os)},
        {"LINKING", concat("target_link_libraries(", name, "_example PRIVATE ", name, "::", name, "_static)")}};
    contents.insert(contents.end(),
                    {{layout.exampleFolder + "CMakeLists.txt", filled(templates::example_cmake_in, fields)},
                     {layout.package, filled(templates::package_cmake_in, fields)},
                     {LibraryLayout::threadPool, templates::tw_thread_pool_h},
                     {layout.sharedLibrary},
                     {layout.staticLibrary}});
    if (!layout.importLibrary.empty()) {
        contents.push_back({layout.importLibrary});
    }
}

BuildReply buildForExport(const BuildRequest& request, const LibraryRequest& library, const std::string& what) {
    constexpr double timeoutSeconds = 120;
    const WorkerCommand builder = library.builder.empty() ? localBuilder() : WorkerCommand{library.builder};
    BuildReply reply = buildNow(request, timeoutSeconds, builder, library.watcher);
    if (const Outcome& outcome = reply.outcome; !outcome.ok()) {
        const std::string log = outcome.log == outcome.message ? "" : outcome.log;
        throw WorkError("export_failed", trimmed(concat("Cannot ", what, ": ", outcome.message, '\n', log)));
    }
    return reply;
}

ExportedKernel exportedKernel(const Pick& pick, std::string prefix) {
    return {.task = pick.task.id,
            .prefix = std::move(prefix),
            .trial = pick.trial.id,
            .baseline = pick.trial.baseline,
            .config = pick.trial.config,
            .winner = pick.isWinner,
            .seconds = pick.trial.seconds,
            .speed = pick.trial.seconds ? resultText(pick.task, *pick.trial.seconds) : "",
            .verdict = verdictText(pick),
            .unit = unitOf(pick.task).measured(),
            .device = pick.conditions.device};
}

std::string descriptionOf(const ExportedKernel& kernel) {
    const std::string origin =
        kernel.trial
            ? concat("trial ", *kernel.trial, kernel.winner ? ", the winner: " : ", not the winner: ", kernel.speed,
                     "; ", kernel.verdict, kernel.timed ? "" : "; built anew, and not timed")
            : "the untuned baseline";
    const auto setting = [](const auto& knob) { return concat(knob.first, "=", textOf(knob.second)); };
    return concat(kernel.task, kernel.set.empty() ? "" : " for ", kernel.set, ": ", origin, "\n  ",
                  join(kernel.config, ", ", setting), kernel.serves.empty() ? "" : "\n  serves ", kernel.serves);
}

std::string speedText(const Best& best) {
    return concat(fixedText(best.trial.seconds.value_or(0) * 1e6, 2), " us a call; ", verdictText(best), '.');
}

void addNewNotices(std::vector<Message>& notices, const std::vector<Message>& further) {
    for (const Message& notice : further) {
        if (std::ranges::none_of(notices, [&](const Message& known) { return known.text() == notice.text(); })) {
            notices.push_back(notice);
        }
    }
}

void noticeTasks(std::vector<Message>& notices, const Message& sentence, const std::vector<std::string>& tasks,
                 std::size_t taskCount) {
    if (!tasks.empty()) {
        const bool all = tasks.size() == taskCount && taskCount > 1;
        notices.emplace_back(sentence, " This concerns ", all ? "every task" : join(tasks, ", "), '.');
    }
}

} // namespace tw
