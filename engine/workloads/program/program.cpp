#include "engine/workloads/program/program.h"

#include "engine/base/platform/host.h"
#include "engine/base/text.h"
#include "engine/study/columns.h"
#include "engine/workloads/source/names.h"
#include "engine/workloads/source/wrapper.h"

#include <algorithm>
#include <set>

namespace tw {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Program, build, run, serves, environment, templates, pattern, check, same,
                                   checksItself, flagLists)

namespace {

Words flagsInList(const Words& knobs, const Config& config) {
    Words flags;
    for (const std::string& knob : knobs) {
        if (const auto setting = std::ranges::find(config, knob, &Config::value_type::first); setting != config.end()) {
            append(flags, splitWords(textOf(setting->second)));
        }
    }
    return flags;
}

} // namespace

std::string withPlaceholdersFilled(const std::string& text, const PlaceholderValues& valueOf) {
    std::string result;
    std::size_t done = 0;
    for (std::size_t open = text.find('{'); open != std::string::npos; open = text.find('{', open + 1)) {
        const std::size_t close = text.find_first_of("{}", open + 1);
        const std::string name = text.substr(open + 1, close - open - 1);
        if (close == std::string::npos || text[close] != '}' || !isIdentifier(name)) {
            continue;
        }
        const char before = open > done ? text[open - 1] : ' ';
        if (before == '{' && text[close + 1] == '}') {
            result += concat(text.substr(done, open - done), name, '}');
            done = close + 2;
        } else if (const std::optional<std::string> value = before == '$' ? std::nullopt : valueOf(name)) {
            result += text.substr(done, open - done) + *value;
            done = close + 1;
        }
    }
    return result + text.substr(done);
}

Words placeholdersIn(const std::string& text) {
    Words names;
    withPlaceholdersFilled(text, [&](const std::string& name) { return names.emplace_back(name); });
    return names;
}

std::optional<std::string> valueOfPlaceholder(const Program& program, const Config& config, const std::string& name) {
    const auto setting = std::ranges::find(config, name, &Config::value_type::first);
    if (setting != config.end()) {
        return macroText(setting->second);
    }
    const auto list = program.flagLists.find(name);
    if (list == program.flagLists.end()) {
        return std::nullopt;
    }
    Words values = transformed(list->second, [&](const std::string& knob) {
        const auto member = std::ranges::find(config, knob, &Config::value_type::first);
        return member == config.end() ? "" : textOf(member->second);
    });
    std::erase(values, "");
    return join(values, " ");
}

ProgramCommands commandsOf(const Program& program, const Config& config, const std::filesystem::path& folder,
                           const std::filesystem::path& dir) {
    ProgramCommands commands{folder};
    std::set<std::string> used;
    const PlaceholderValues valueOf = [&](const std::string& name) -> std::optional<std::string> {
        used.insert(name);
        return name == "dir"      ? pathText(dir)
               : name == "python" ? (hostOs() == Os::Windows ? "python" : "python3")
               : name == "helper" ? pathText(resourceFolder() / "examples" / "tunewright_serve.py")
                                  : valueOfPlaceholder(program, config, name);
    };
    const auto filledWords = [&](const Words& command) {
        Words words;
        for (const std::string& word : command) {
            const bool isAlone = word.starts_with('{') && word.ends_with('}');
            if (const auto list = program.flagLists.find(isAlone ? word.substr(1, word.size() - 2) : "");
                list != program.flagLists.end()) {
                used.insert(list->first);
                append(words, flagsInList(list->second, config));
            } else {
                words.push_back(withPlaceholdersFilled(word, valueOf));
            }
        }
        // A command of nothing but flags, all of them off, is then one that cannot be found.
        words.resize(std::max<std::size_t>(words.size(), command.empty() ? 0 : 1));
        return words;
    };
    for (const auto& [name, value] : program.environment) {
        commands.environment.emplace_back(name, withPlaceholdersFilled(value, valueOf));
    }
    const bool allHaveDir = used.erase("dir") > 0;
    commands.build = filledWords(program.build);
    const bool buildHasDir = used.erase("dir") > 0;
    commands.run = filledWords(program.run);
    commands.check = filledWords(program.check);
    // What is built in {dir} could be used only by a command that knows it.
    commands.buildsInPlace =
        !program.build.empty() && !allHaveDir && (!buildHasDir || (!used.contains("dir") && !program.serves));
    commands.same = withPlaceholdersFilled(program.same, valueOf);
    for (const auto& [name, text] : program.templates) {
        commands.files.emplace_back(name, withPlaceholdersFilled(text, valueOf));
    }
    for (const std::string& name : used) {
        if (std::optional<std::string> value = valueOfPlaceholder(program, config, name)) {
            commands.knobValues.emplace_back(name, std::move(*value));
        }
    }
    if (program.serves) {
        const bool needsDir = allHaveDir || buildHasDir || used.contains("dir") || !program.templates.empty();
        commands.question =
            concat(R"({"config": )", columnOf(config), needsDir ? R"(, "dir": )" + columnOf(pathText(dir)) : "", "}");
    }
    return commands;
}

std::string storedTextOf(const Program& program) {
    return columnOf(program);
}

std::optional<Program> programFromStored(const std::string& text) {
    auto program = fromColumn<Program>(text);
    // A template's name becomes a path of an export, and a variable's goes into scripts as it is.
    const bool isSound = !program.run.empty() &&
                         std::ranges::all_of(program.environment, isIdentifier, &NamedTexts::value_type::first) &&
                         std::ranges::all_of(program.templates, isPlainFileName, &NamedTexts::value_type::first);
    return isSound ? std::optional(std::move(program)) : std::nullopt;
}

} // namespace tw
