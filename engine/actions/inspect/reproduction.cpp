#include "engine/actions/inspect/reproduction.h"

#include "engine/actions/inspect/explanation.h"
#include "engine/base/text.h"
#include "engine/trial/facts.h"
#include "templates.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace tw {
namespace {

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

std::string indented(const std::string& text) {
    return concat("    ", join(split(trimmed(text), '\n'), "\n    "), "\n");
}

std::string readmeOf(const Trial& trial, const std::string& taskSpec, std::string_view guide) {
    const Outcome& outcome = trial.outcome;
    std::string facts =
        concat("Task: ", taskSpec, "\nConfig: ", textOf(trial.config), "\nStatus: ", nameOf(outcome.status), "\n");
    if (!outcome.ok()) {
        facts += concat("Failed while ", activityOf(outcome.phase), ": ", outcome.message, "\n");
    }
    for (const auto& [title, value] : findingsOf(outcome)) {
        facts += concat(title, ": ", value, "\n");
    }
    const std::string command = factOf(outcome, fact::command);
    return concat(
        "# Trial ", trial.id, "\n\n", indented(facts),
        "\nThis folder needs a C compiler, and not Tunewright. Run `sh run.sh`, or on any system:\n\n"
        "    cmake -S . -B build\n    cmake --build build --target run\n\n",
        guide,
        "\n`driver.c` calls it with the inputs in `data/` and checks the results. `trial.h` holds the sizes, the\n"
        "tolerance and the limits of time and memory. For a debugger or a sanitizer, set the variable NO_LIMITS.\n",
        command.empty() ? "" : "\nTunewright built it with:\n\n" + indented(command),
        outcome.log.empty() ? "" : "\nWhat was printed then is in `log.txt`.\n");
}

/// Tunewright gives each float a tolerance of its own. The driver is told that of the one that was found wrong.
std::string faultLines(const Outcome& outcome) {
    const std::string index = factOf(outcome, fact::index);
    const std::string tolerance = factOf(outcome, fact::tolerance);
    const auto isNumber = [](const std::string& text) {
        return !text.empty() && text.find_first_not_of("0123456789.e+-") == std::string::npos;
    };
    const bool known = isNumber(index) && isNumber(tolerance);
    return concat("#define BAD_BUFFER ", cString(factOf(outcome, fact::buffer)), "\n#define BAD_INDEX ",
                  known ? index : "-1", "\n#define BAD_TOLERANCE ", known ? tolerance : "0", "\n");
}

} // namespace

FolderContents folderOf(const Reproduction& reproduction, const Trial& trial, const std::string& taskSpec,
                        double limitSeconds) {
    constexpr std::array types = {"F32", "F64", "I8", "I16", "I32", "I64", "U8", "U16", "U32", "U64"};
    constexpr std::array roles = {"SCALAR", "INPUT", "OUTPUT", "INOUT", "SCRATCH"};
    FolderContents contents = {{"driver.c", templates::driver_c},
                               {"run.sh", shellScriptOf(reproduction)},
                               {"CMakeLists.txt", cmakeListsOf(reproduction)},
                               {"README.md", readmeOf(trial, taskSpec, reproduction.guide)},
                               {"log.txt", trial.outcome.log}};
    std::string rows;
    std::int64_t dataBytes = 0;
    for (std::size_t index = 0; index < reproduction.arguments.size(); ++index) {
        const auto& [argument, initial, expected] = reproduction.arguments[index];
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
    std::erase_if(contents, [](const auto& file) { return file.second.empty(); });
    const std::int64_t memory =
        4 * dataBytes + (reproduction.memoryLimitBytes > 0 ? reproduction.memoryLimitBytes : defaultMemoryBytes);
    contents["trial.h"] =
        concat("#define RTOL ", reproduction.rtol, "\n#define ATOL ", reproduction.atol.value_or(-1),
               " /* below zero: RTOL times the largest expected value */\n", faultLines(trial.outcome),
               "#define LIMIT_SECONDS ", std::llround(std::ceil(std::min(limitSeconds, 1e6))),
               "\n#define MEMORY_BYTES ", memory, "\n\nstatic const struct argument arguments[] = {\n", rows, "};\n");
    contents.insert(reproduction.code.begin(), reproduction.code.end());
    return contents;
}

} // namespace tw
