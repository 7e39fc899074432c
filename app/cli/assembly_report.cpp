#include "app/cli/assembly_report.h"

#include "engine/base/text.h"
#include "engine/toolchains/diagnostics.h"

#include <algorithm>

namespace tw::cli {
namespace {

Json jsonOfRegion(const CodeRegion& region) {
    return {{"first_line", region.firstLine + 1},
            {"instructions", region.counts.instructions},
            {"vector", region.counts.vector},
            {"spills", region.counts.spills}};
}

std::vector<std::string> countLines(const TrialAssembly& listed) {
    const Assembly& code = listed.code;
    return {concat("Trial ", listed.trial, code.functionName.empty() ? "" : ", ", code.functionName),
            "Function: " + (code.functionName.empty() ? "not found" : textOf(code.function.counts)),
            "Hot loop: " + (code.hotLoop ? textOf(code.hotLoop->counts) : "none")};
}

/// The whole function where it has no loop.
std::vector<std::string> comparedLines(const TrialAssembly& listed) {
    const Assembly& code = listed.code;
    std::vector<std::string> lines = countLines(listed);
    lines.emplace_back();
    int left = code.hotLoop ? 0 : code.function.counts.instructions;
    for (int at = code.function.firstLine; at < std::ssize(code.lines); ++at) {
        if (const AssemblyLine& line = code.lines[at]; line.inHotLoop || left > 0) {
            lines.push_back(line.text);
            left -= line.text.starts_with(' ') ? 1 : 0;
        }
    }
    return lines;
}

} // namespace

Json jsonOfAssembly(const TrialAssembly& listed) {
    const Assembly& code = listed.code;
    Json function;
    if (!code.functionName.empty()) {
        function = jsonOfRegion(code.function);
        function["name"] = code.functionName;
    }
    const auto jsonOfLine = [&](const AssemblyLine& line) {
        return Json{{"file", line.line > 0 ? Json(code.files[line.file]) : Json()},
                    {"line", line.line > 0 ? Json(line.line) : Json()},
                    {"hot", line.inHotLoop}};
    };
    return {{"id", listed.trial},
            {"show", "assembly"},
            {"text", code.text()},
            {"function", function},
            {"hot_loop", code.hotLoop ? jsonOfRegion(*code.hotLoop) : Json()},
            {"lines", transformed(code.lines, jsonOfLine)}};
}

std::string assemblyReport(const TrialAssembly& listed) {
    const auto sources = transformed(listed.sources, [](const std::string& text) { return split(text, '\n'); });
    std::string text = concat("# ", join(countLines(listed), "\n# "), "\n");
    std::pair<int, int> place;
    bool inHotLoop = false;
    for (const AssemblyLine& line : listed.code.lines) {
        if (line.inHotLoop != inHotLoop) {
            inHotLoop = line.inHotLoop;
            text += inHotLoop ? "# ---- hot loop ----\n" : "# ---- end of hot loop ----\n";
        }
        if (line.line > 0 && line.line <= std::ssize(sources[line.file]) && place != std::pair(line.file, line.line)) {
            place = {line.file, line.line};
            text += concat("# ", placeOf(Diagnostic{listed.code.files[line.file], line.line}), ": ",
                           trimmed(sources[line.file][line.line - 1]), "\n");
        }
        text += line.text + '\n';
    }
    return text;
}

std::string assemblyComparison(const TrialAssembly& left, const TrialAssembly& right) {
    std::vector<std::string> ones = comparedLines(left);
    std::vector<std::string> others = comparedLines(right);
    const std::size_t width = std::ranges::max(transformed(ones, [](const std::string& line) { return line.size(); }));
    ones.resize(std::max(ones.size(), others.size()));
    others.resize(ones.size());
    std::string text;
    for (std::size_t row = 0; row < ones.size(); ++row) {
        text += concat(ones[row], std::string(width - ones[row].size(), ' '), " |", others[row].empty() ? "" : " ",
                       others[row], "\n");
    }
    return text;
}

} // namespace tw::cli
