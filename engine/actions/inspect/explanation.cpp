#include "engine/actions/inspect/explanation.h"

#include "engine/base/text.h"
#include "engine/trial/facts.h"
#include "engine/trial/fault_facts.h"
#include "engine/trial/gpu.h"

#include <algorithm>
#include <array>

namespace tw {
namespace {

bool endedFromOutside(const Outcome& outcome) {
    return factOf(outcome, fact::endedBy) == "outside";
}

std::string withSlashes(std::string_view path) {
    std::string text(path);
    std::ranges::replace(text, '\\', '/');
    return text.starts_with("./") ? text.substr(2) : text;
}

} // namespace

std::string_view activityOf(Phase phase) {
    constexpr std::array activities = {"planning the kernel", "compiling",           "linking",
                                       "loading the module",  "checking the output", "timing"};
    return activities.at(static_cast<std::size_t>(phase));
}

NamedTexts findingsOf(const Outcome& outcome) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 12> titles = {{
        {fact::signal, "Signal"},
        {fact::exitStatus, "Exit status"},
        {fact::endedBy, "Ended from"},
        {fact::function, "Function"},
        {fact::address, "Address"},
        {fact::buffer, "Buffer"},
        {fact::index, "First bad index"},
        {fact::expected, "Expected"},
        {fact::found, "Found"},
        {fact::tolerance, "Tolerance"},
        {fact::wrongCount, "Wrong values"},
        {fact::wrongWhere, "Where"},
    }};
    NamedTexts findings;
    for (const auto& [name, title] : titles) {
        if (std::string value = factOf(outcome, name); !value.empty()) {
            findings.emplace_back(title, std::move(value));
        }
    }
    for (const auto& [name, value] : outcome.facts) {
        if (const std::string_view title = fact::titleOfGpuMetric(name); !title.empty()) {
            findings.emplace_back(title, value);
        }
    }
    return findings;
}

std::string adviceFor(const Outcome& outcome) {
    if (endedFromOutside(outcome)) {
        return "Another program or the system ended the compiler or the runner, so the config may be sound. Rerun it.";
    }
    const std::string signal = factOf(outcome, fact::signal);
    if (signal == "SIGILL" || signal == "EXCEPTION_ILLEGAL_INSTRUCTION") {
        return "The kernel hit a trap, or was built with flags for instructions that this CPU lacks.";
    }
    if (outcome.status == Status::LoadError && outcome.message.find("undefined symbol") != std::string::npos) {
        return "Define that symbol, or add its library to the kernel file.";
    }
    return {};
}

std::optional<std::int64_t> twinOf(const Outcome& outcome) {
    return integerFrom(factOf(outcome, fact::sameAs));
}

std::string twinText(std::int64_t twin) {
    return concat("Same code as trial ", twin, ", so it was not run again.");
}

std::string captionOf(const ErrorMap& map) {
    return map.rows == 1 ? countText(map.columns, "value") : concat(map.rows, " rows of ", map.columns);
}

bool isTimeout(Status status) {
    return status == Status::BuildTimeout || status == Status::RunTimeout;
}

bool deservesRetry(const Outcome& outcome) {
    return isTimeout(outcome.status) || endedFromOutside(outcome);
}

bool pointsInto(const Diagnostic& diagnostic, std::string_view source) {
    std::string named = withSlashes(diagnostic.file);
    while (named.starts_with("../")) {
        named.erase(0, 3);
    }
    const std::string whole = withSlashes(source);
    return diagnostic.line > 0 && !named.empty() && (whole == named || whole.ends_with("/" + named));
}

std::filesystem::path fileOf(const Diagnostic& diagnostic, const Outcome& outcome) {
    const std::string folder = factOf(outcome, fact::folder);
    const std::filesystem::path start =
        folder.empty() ? pathFromText(factOf(outcome, fact::source)).parent_path() : pathFromText(folder);
    return (start / pathFromText(diagnostic.file)).lexically_normal();
}

std::string excerptOf(std::string_view text, int marked) {
    constexpr int around = 2;
    const std::vector<std::string> lines = split(text, '\n');
    const int count = static_cast<int>(lines.size());
    if (marked < 1 || marked > count) {
        return {};
    }
    const int last = std::min(count, marked + around);
    std::string excerpt;
    for (int number = std::max(1, marked - around); number <= last; ++number) {
        std::string line = lines[number - 1];
        std::erase(line, '\r');
        const std::string padding(concat(last).size() - concat(number).size(), ' ');
        excerpt += concat(number == marked ? "> " : "  ", padding, number, " | ", line, "\n");
    }
    return excerpt;
}

} // namespace tw
