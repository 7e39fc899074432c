#include "engine/workloads/program/program_text.h"

#include "engine/base/error.h"
#include "engine/workloads/source/fingerprint.h"
#include "engine/workloads/source/names.h"
#include "engine/workloads/source/wrapper.h"

#include <QRegularExpression>

#include <algorithm>

namespace tw {
namespace {

namespace fs = std::filesystem;

std::string shText(const Words& words) {
    return commandText(words, Os::Linux);
}

std::string shScript(const ProgramCommands& commands, const fs::path& dir) {
    Words lines = {shText({"cd", pathText(commands.folder)}), shText({"mkdir", "-p", pathText(dir)})};
    for (const auto& [name, value] : commands.environment) {
        lines.push_back(concat("export ", name, "=", shText({value})));
    }
    for (const auto& [name, text] : commands.files) {
        lines.push_back(concat(shText({"printf", "%s", text}), " > ", shText({pathText(dir / pathFromText(name))})));
    }
    lines.push_back(shText(commands.build));
    lines.push_back((commands.question.empty() ? "" : shText({"printf", "%s\\n", commands.question}) + " | ") +
                    shText(commands.run));
    lines.push_back(shText(commands.check));
    std::erase(lines, "");
    // In parentheses, so that the user's shell keeps its folder and its variables.
    return concat("(", join(lines, " &&\n"), ")\n");
}

std::string powerShellWord(const std::string& word) {
    // It takes typographic quotes for plain ones.
    static const QRegularExpression quotes(R"((['\x{2018}-\x{201B}]))");
    return concat("'", QString::fromStdString(word).replace(quotes, R"(\1\1)").toStdString(), "'");
}

/// Windows PowerShell drops an empty argument, and hands on quotes and a last backslash unescaped.
bool isMangledByPowerShell(const std::string& word) {
    return word.empty() || word.ends_with('\\') || word.find('"') != std::string::npos;
}

/// Where a word would be mangled, it is quoted for the program as well, and later versions are told to leave that be.
std::string powerShellCall(const Words& command, const std::string& question) {
    const auto argument = [](const std::string& word) {
        static const QRegularExpression backslashes(R"re((\\+)(?="|\z))re");
        const QString escaped = QString::fromStdString(word).replace(backslashes, R"(\1\1)").replace("\"", "\"\"");
        return powerShellWord(isMangledByPowerShell(word) ? concat('"', escaped.toStdString(), '"') : word);
    };
    // It pipes nothing but ASCII.
    QString json;
    for (const QChar letter : QString::fromStdString(question)) {
        json += letter.unicode() < 128 ? QString(letter) : QString::asprintf("\\u%04x", letter.unicode());
    }
    const std::string call =
        concat(question.empty() ? "" : powerShellWord(json.toStdString()) + " | ", "& ", join(command, " ", argument));
    return std::ranges::any_of(command, isMangledByPowerShell)
               ? concat("& { $PSNativeCommandArgumentPassing = 'Legacy'; ", call, " }")
               : call;
}

std::string powerShellScript(const ProgramCommands& commands, const fs::path& dir) {
    Words lines = {"Set-Location -LiteralPath " + powerShellWord(pathText(commands.folder)),
                   concat("$null = [IO.Directory]::CreateDirectory(", powerShellWord(pathText(dir)), ")")};
    for (const auto& [name, value] : commands.environment) {
        lines.push_back(concat("$env:", name, " = ", powerShellWord(value)));
    }
    for (const auto& [name, text] : commands.files) {
        lines.push_back(concat("[IO.File]::WriteAllText(", powerShellWord(pathText(dir / pathFromText(name))), ", ",
                               powerShellWord(text), ")"));
    }
    bool isFirst = true;
    for (const Words* command : {&commands.build, &commands.run, &commands.check}) {
        if (!command->empty()) {
            const std::string call = powerShellCall(*command, command == &commands.run ? commands.question : "");
            lines.push_back(std::exchange(isFirst, false) ? call : concat("if ($LASTEXITCODE -eq 0) { ", call, " }"));
        }
    }
    return join(lines, "\n") + "\n";
}

std::string stringLiteralInC(const std::string& text) {
    std::string literal = "\"";
    for (const unsigned char letter : text) {
        const bool isPlain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\' && letter != '?';
        literal += isPlain ? concat(static_cast<char>(letter)) : concat("\\", letter / 64, letter / 8 % 8, letter % 8);
    }
    return literal + '"';
}

/// In brackets, within which nothing has a meaning.
std::string cacheEntry(const std::string& name, const std::string& value) {
    std::string level = "=";
    while ((value + "]").find(concat("]", level, "]")) != std::string::npos) {
        level += '=';
    }
    return concat("set(", name, " [", level, "[", value, "]", level, "] CACHE STRING \"\" FORCE)\n");
}

} // namespace

ProgramConfig::ProgramConfig(const WorkloadRecord& workload, Config config)
    : program(summaryOf(workload).program.value_or(Program())), config(std::move(config)),
      folder(pathFromText(workload.source).parent_path()) {
    // Names go into code as they are.
    if (program.run.empty() || !std::ranges::all_of(this->config, isIdentifier, &Config::value_type::first) ||
        !std::ranges::all_of(program.flagLists, [](const auto& list) { return isIdentifier(list.first); })) {
        throw InputError("damaged_study", "The study's record of the program is damaged; restore it from a copy.");
    }
}

std::string ProgramConfig::script(Shell shell, const fs::path& dir, bool writesFiles) const {
    ProgramCommands commands = commandsOf(program, config, folder, dir);
    if (!writesFiles) {
        commands.files.clear();
    }
    return shell == Shell::Sh ? shScript(commands, dir) : powerShellScript(commands, dir);
}

NamedTexts ProgramConfig::definedByBuild() const {
    static const QRegularExpression definition(R"(\A[-/]D([A-Za-z_]\w*)(?::\w+)?=(.*)\z)");
    NamedTexts defined;
    for (const std::string& word : program.build) {
        const QRegularExpressionMatch match = definition.match(QString::fromStdString(word));
        const std::string value = match.captured(2).toStdString();
        const Words names = placeholdersIn(value);
        if (!names.empty() && std::ranges::find_first_of(names, builtInPlaceholders) == names.end()) {
            defined.emplace_back(match.captured(1).toStdString(),
                                 withPlaceholdersFilled(value, std::bind_front(valueOfPlaceholder, program, config)));
        }
    }
    return defined;
}

NamedTexts ProgramConfig::withMacrosOfBuild(NamedTexts macros) const {
    for (const auto& macro : definedByBuild()) {
        if (const auto same = std::ranges::find(macros, macro.first, &NamedTexts::value_type::first);
            same != macros.end()) {
            *same = macro;
        } else if (!macro.first.starts_with("CMAKE_")) {
            macros.push_back(macro);
        }
    }
    return macros;
}

std::string ProgramConfig::definitions() const {
    const NamedTexts knobs = transformed(config, [](const Config::value_type& setting) {
        const auto* text = std::get_if<std::string>(&setting.second);
        return std::pair(setting.first, text != nullptr ? stringLiteralInC(*text) : macroText(setting.second));
    });
    return join(withMacrosOfBuild(knobs), "", [](const auto& macro) {
        // A study may be damaged, and a line break would end the macro.
        std::string value = macro.second;
        std::ranges::replace_if(value, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
        return concat("#define ", macro.first, " ", value, "\n");
    });
}

std::string ProgramConfig::initialCache() const {
    std::map<std::string, std::string> entries;
    for (const auto& [name, value] : config) {
        entries[name] = macroText(value);
    }
    for (const auto& [name, knobs] : program.flagLists) {
        entries[name] = valueOfPlaceholder(program, config, name).value_or("");
    }
    for (const auto& [name, value] : definedByBuild()) {
        entries[name] = value;
    }
    return join(entries, "", [](const auto& entry) { return cacheEntry(entry.first, entry.second); });
}

} // namespace tw
