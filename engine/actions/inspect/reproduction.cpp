#include "engine/actions/inspect/reproduction.h"

#include "engine/actions/inspect/explanation.h"
#include "engine/actions/inspect/reproduction_project.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/toolchains/compiler_commands.h"
#include "engine/toolchains/files.h"
#include "engine/trial/facts.h"
#include "engine/trial/messages/bounded_log.h"
#include "reproduction_driver.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tw {
namespace {

namespace fs = std::filesystem;

constexpr std::int64_t defaultMemoryBytes = std::int64_t{2} << 30;

std::string cString(std::string_view text) {
    std::string literal;
    for (const unsigned char letter : text) {
        const bool plain = letter >= ' ' && letter < 0x7f && letter != '"' && letter != '\\' && letter != '?';
        literal +=
            plain ? std::string(1, static_cast<char>(letter)) : concat("\\", letter / 64, letter / 8 % 8, letter % 8);
    }
    return concat('"', literal, '"');
}

std::string portable(const fs::path& path) {
    const std::u8string text = path.generic_u8string();
    return {text.begin(), text.end()};
}

std::string indented(const std::string& text) {
    return concat("    ", join(split(trimmed(text), '\n'), "\n    "), "\n");
}

std::string readmeOf(const ReproducedCall& call, std::string_view code) {
    const Outcome& outcome = call.trial.outcome;
    std::string facts = concat("Task: ", call.taskSpec, "\nConfig: ", textOf(call.trial.config),
                               "\nStatus: ", nameOf(outcome.status), "\n");
    if (!outcome.ok()) {
        facts += concat("Failed while ", activityOf(outcome.phase), ": ", outcome.message, "\n");
    }
    for (const auto& [title, value] : findingsOf(outcome)) {
        facts += concat(title, ": ", value, "\n");
    }
    const std::string command = factOf(outcome, fact::command);
    return concat(
        "# Trial ", call.trial.id, "\n\n", indented(facts),
        "\nThis folder needs a C compiler, and not Tunewright. Run `sh run.sh`, or on any system:\n\n"
        "    cmake -S . -B build\n    cmake --build build --target run\n\n",
        code,
        "\n`driver.c` calls it with the inputs in `data/` and checks the results. `trial.h` holds the sizes, the\n"
        "tolerance and the limits of time and memory. For a debugger or a sanitizer, set the variable NO_LIMITS.\n",
        command.empty() ? "" : "\nTunewright built it with:\n\n" + indented(command),
        outcome.log.empty() ? "" : "\nWhat was printed then is in `log.txt`.\n");
}

/// Tunewright gives each float a tolerance of its own. The driver is told that of the one that was found wrong.
std::string faultLines(const ReproducedCall& call) {
    const Outcome& outcome = call.trial.outcome;
    const std::string index = factOf(outcome, fact::index);
    const std::string tolerance = factOf(outcome, fact::tolerance);
    const auto isNumber = [](const std::string& text) {
        return !text.empty() && text.find_first_not_of("0123456789.e+-") == std::string::npos;
    };
    const bool known = isNumber(index) && isNumber(tolerance);
    return concat("#define BAD_BUFFER ", cString(factOf(outcome, fact::buffer)), "\n#define BAD_INDEX ",
                  known ? index : "-1", "\n#define BAD_TOLERANCE ", known ? tolerance : "0", "\n");
}

/// The driver, its data and its description of the call.
FolderContents driverFor(const ReproducedCall& call) {
    constexpr std::array types = {"F32", "F64", "I8", "I16", "I32", "I64", "U8", "U16", "U32", "U64"};
    constexpr std::array roles = {"SCALAR", "INPUT", "OUTPUT", "INOUT", "SCRATCH"};
    FolderContents contents = {{"driver.c", reproductionDriver}};
    std::string rows;
    std::int64_t dataBytes = 0;
    for (std::size_t index = 0; index < call.arguments.size(); ++index) {
        const auto& [argument, initial, expected] = call.arguments[index];
        const std::string initialFile = concat("data/", index, ".initial.bin");
        const std::string expectedFile = concat("data/", index, ".expected.bin");
        rows += concat("    {", cString(argument.name), ", ", types.at(static_cast<std::size_t>(argument.type)), ", ",
                       roles.at(static_cast<std::size_t>(argument.role)), ", ", argument.size, ", ",
                       initial.empty() ? "NULL" : cString(initialFile), ", ",
                       argument.isChecked() ? cString(expectedFile) : "NULL", ", ", expected.empty() ? 0 : 1, "},\n");
        contents[initialFile] = initial;
        contents[expectedFile] = expected;
        dataBytes += static_cast<std::int64_t>(argument.bytes());
    }
    contents["log.txt"] = call.trial.outcome.log;
    std::erase_if(contents, [](const auto& file) { return file.second.empty(); });
    const std::int64_t memory =
        4 * dataBytes + (call.memoryLimitBytes > 0 ? call.memoryLimitBytes : defaultMemoryBytes);
    contents["trial.h"] =
        concat("#define RTOL ", call.rtol, "\n#define ATOL ", call.atol.value_or(-1),
               " /* below zero: RTOL times the largest expected value */\n", faultLines(call), "#define LIMIT_SECONDS ",
               std::llround(std::ceil(std::min(call.limitSeconds, 1e6))), "\n#define MEMORY_BYTES ", memory,
               "\n\nstatic const struct argument arguments[] = {\n", rows, "};\n");
    return contents;
}

void addProject(FolderContents& contents, const ReproducedProject& project) {
    contents["run.sh"] = shellScriptOf(project);
    contents["CMakeLists.txt"] = cmakeListsOf(project);
}

/// The user's files keep their places relative to each other, under source/.
class SourceTree {
public:
    explicit SourceTree(const ReproducedSource& source)
        : root_(source.file.lexically_normal().parent_path()), files_(source.headers) {
        files_.push_back(source.file);
        for (const fs::path& file : files_) {
            while (!holds(file) && root_.has_relative_path()) {
                root_ = root_.parent_path();
            }
        }
        std::erase_if(files_, [this](const fs::path& file) { return !holds(file); }); // on another drive
    }

    /// The source is the last.
    const std::vector<fs::path>& files() const { return files_; }

    /// What lies outside the tree stays where it is.
    std::string placeOf(const fs::path& path) const {
        return portable(holds(path) ? ("source" / path.lexically_normal().lexically_relative(root_)).lexically_normal()
                                    : path);
    }

private:
    bool holds(const fs::path& path) const {
        const fs::path relative = path.lexically_normal().lexically_relative(root_);
        return !relative.empty() && *relative.begin() != "..";
    }

    fs::path root_;
    std::vector<fs::path> files_;
};

std::string contentsOf(const fs::path& file) {
    if (std::optional<std::string> bytes = bytesOfFile(file)) {
        return std::move(*bytes);
    }
    throw InputError("missing_source", concat(file, " cannot be read; put it back where it was."));
}

ReproducedProgram addProgram(FolderContents& contents, const std::string& name, SourceBuild build,
                             const SourceTree& tree, const Compiler& compiler) {
    build = withIncludeFlagsAsPaths(std::move(build));
    ReproducedProgram program{concat(name, build.sources.front().extension()), flagArguments(compiler, build)};
    std::string& text = contents[program.file];
    for (const auto& [macro, value] : build.macros) {
        text += concat("#define ", macro, " ", value, "\n");
    }
    text +=
        concat("#define TW_SOURCE \"", tree.placeOf(tree.files().back()), "\"\n\n", contentsOf(build.sources.front()));
    for (const fs::path& folder : build.includePaths) {
        program.includePaths.push_back(tree.placeOf(folder));
    }
    program.linked = libraryArguments(compiler, build);
    return program;
}

std::string operatorAdapter(const ReproducedCall& call, const ReproducedOperator& kernel) {
    const std::string& name = kernel.symbol;
    return concat("#include <stdint.h>\n#include <stdlib.h>\n#include <string.h>\n\nsize_t ", name,
                  "_packed_bytes(void);\nsize_t ", name, "_scratch_bytes(void);\nvoid ", name,
                  "_pack(const void* const* constants, void* packed);\nvoid ", name,
                  "_run(const void* const* inputs, void* const* outputs, const void* packed, void* scratch,\n"
                  "    const void* threads);\n\n"
                  "static void* poisoned(size_t bytes) {\n"
                  "    return memset((void*)(((uintptr_t)malloc(bytes + 64) + 63) / 64 * 64), 0xff, bytes);\n}\n\n"
                  "void tw_call(void* const* arguments) {\n    void* packed = poisoned(",
                  name, "_packed_bytes());\n    ", name, "_pack((const void* const*)arguments + ", kernel.inputs,
                  ", packed);\n    ", name, "_run((const void* const*)arguments, arguments + ",
                  call.arguments.size() - 1, ", packed,\n        poisoned(", name, "_scratch_bytes()), NULL);\n}\n");
}

} // namespace

FolderContents reproductionOf(const ReproducedCall& call, const ReproducedSource& source) {
    FolderContents contents = driverFor(call);
    const SourceTree tree(source);
    for (const fs::path& file : tree.files()) {
        contents[tree.placeOf(file)] = contentsOf(file);
    }
    std::string& main = contents[tree.placeOf(source.file)];
    const std::string then = factOf(call.trial.outcome, fact::sourceText);
    const bool edited = !then.empty() && then != validText(main);
    if (edited) {
        main = then;
    }
    ReproducedProject project{source.compiler.command,
                              addProgram(contents, "candidate", source.candidate, tree, source.compiler)};
    if (source.reference) {
        project.reference = addProgram(contents, "reference", *source.reference, tree, source.compiler);
    }
    addProject(contents, project);
    contents["README.md"] = readmeOf(
        call,
        concat("The kernel is in `source/`, and `", project.candidate.file, "` gives it the config's macros.",
               edited ? "\nIts file has been edited since. This is the text that failed, with today's headers." : ""));
    return contents;
}

FolderContents reproductionOf(const ReproducedCall& call, const ReproducedOperator& kernel) {
    FolderContents contents = driverFor(call);
    contents["kernel.o"] = kernel.object;
    contents["kernel.ll"] = kernel.ir;
    contents["kernel.s"] = kernel.assembly;
    contents["candidate.c"] = operatorAdapter(call, kernel);
    addProject(contents, {{}, {"candidate.c", {}, {}, {"kernel.o"}}});
    contents["README.md"] =
        readmeOf(call, "The kernel is `kernel.o`; `kernel.ll` and `kernel.s` are its LLVM IR and its assembly.");
    return contents;
}

} // namespace tw
