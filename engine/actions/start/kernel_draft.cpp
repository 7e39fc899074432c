#include "engine/actions/start/kernel_draft.h"

#include "engine/base/error.h"
#include "engine/base/qt/toml_edit.h"
#include "engine/toolchains/tool_process.h"
#include "engine/trial/gpu.h"
#include "engine/workloads/source/names.h"

#include <toml++/toml.h>

#include <algorithm>
#include <map>

namespace tw {
namespace {

/// A table whose key "value" is that TOML; empty if it is none.
toml::table draftValue(const std::string& literal) {
    try {
        return toml::parse("value = " + literal);
    } catch (const toml::parse_error&) {
        return {};
    }
}

/// At the commas that are in no quotes or brackets.
Words typedItems(std::string_view text) {
    Words items(1);
    int depth = 0;
    bool isQuoted = false;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char letter = text[at];
        isQuoted = isQuoted != (letter == '"' && (!isQuoted || text[at - 1] != '\\'));
        depth += isQuoted ? 0 : letter == '(' || letter == '[' ? 1 : letter == ')' || letter == ']' ? -1 : 0;
        if (letter == ',' && depth == 0 && !isQuoted) {
            items.emplace_back();
        } else {
            items.back() += letter;
        }
    }
    items = transformed(items, [](const std::string& item) { return std::string(trimmed(item)); });
    std::erase(items, "");
    return items;
}

std::string typedText(const std::string& text) {
    return trimmed(text).empty() ? "" : tomlLiteral(trimmed(text));
}

/// A number, a truth or a text in quotes stays, and anything else is a text.
std::string typedValue(const std::string& text) {
    const toml::table parsed = draftValue(text);
    const auto value = parsed["value"];
    const bool isString = value.is_string() && trimmed(text).starts_with('"');
    return isString || ((value.is_number() || value.is_boolean()) && text.find('#') == std::string::npos)
               ? std::string(trimmed(text))
               : typedText(text);
}

bool isListExpression(const std::string& text) {
    const std::string_view bare = trimmed(text);
    return bare.starts_with('[') || bare.starts_with("range(") || bare.starts_with("list(");
}

std::string typedList(const std::string& text) {
    return isListExpression(text) && !draftValue(text)["value"].is_array() ? typedText(text)
           : isListExpression(text)                                        ? std::string(trimmed(text))
                                    : concat("[", join(typedItems(text), ", ", typedValue), "]");
}

/// Its items may be lists too.
std::string typedSwitches(const std::string& text) {
    return concat(
        "[",
        join(typedItems(text), ", ",
             [](const std::string& item) { return item.starts_with('[') ? typedList(item) : typedValue(item); }),
        "]");
}

std::string typedWords(const std::string& text) {
    return tomlLiteral(splitWords(text));
}

std::string shownWords(const Words& words) {
    return join(words, " ", [](const std::string& word) {
        return splitWords(word) == Words{word} ? word : concat('"', join(split(word, '"'), R"(""")"), '"');
    });
}

std::string shownValue(const toml::node& node) {
    if (const toml::array* items = node.as_array()) {
        return join(*items, ", ", [](const toml::node& item) {
            if (item.is_array()) {
                return tomlLiteral(transformed(*item.as_array(), shownValue));
            }
            const std::string bare = shownValue(item);
            const bool isClear =
                typedItems(bare) == Words{bare} && typedValue(bare) == tomlLiteral(bare) && !isListExpression(bare);
            return item.is_string() && !isClear ? tomlLiteral(bare) : bare;
        });
    }
    return node.is_string()           ? *node.value<std::string>()
           : node.is_boolean()        ? (*node.value<bool>() ? "true" : "false")
           : node.is_floating_point() ? tomlLiteral(*node.value<double>())
           : node.is_integer()        ? tomlLiteral(*node.value<std::int64_t>())
                                      : "";
}

/// The keys of one table.
class DraftKeys {
public:
    DraftKeys(const std::string& text, const TomlTable& table) {
        for (const auto& [key, literal] : tomlKeys(text, table)) {
            order.push_back(key);
            values_[key] = draftValue(literal);
        }
    }

    toml::node_view<const toml::node> node(const std::string& key) const {
        return values_.contains(key) ? values_.at(key)["value"] : toml::node_view<const toml::node>();
    }
    std::string shown(const std::string& key) const { return node(key) ? shownValue(*node(key).node()) : ""; }
    Words list(const std::string& key) const {
        return node(key).is_array() ? transformed(*node(key).as_array(), shownValue) : Words();
    }

    Words order;

private:
    std::map<std::string, toml::table> values_;
};

/// An empty literal removes the key, and with the last key goes its table.
void putKey(std::string& text, const TomlTable& table, const std::string& key, const std::string& literal) {
    if (!literal.empty()) {
        setTomlKey(text, table, key, literal);
    } else if (!table.name.empty() && !table.index && DraftKeys(text, table).order == Words{key}) {
        removeTomlTable(text, table);
    } else {
        removeTomlKey(text, table, key);
    }
}

void changeKnobs(std::string& text, const std::vector<KnobDraft>& before, const std::vector<KnobDraft>& after) {
    const TomlTable table{"knobs"};
    for (const KnobDraft& knob : before) {
        if (std::ranges::count(after, knob.name, &KnobDraft::origin) == 0) {
            removeTomlKey(text, table, knob.name);
        }
    }
    for (const KnobDraft& knob : after) {
        const auto old = std::ranges::find(before, knob.origin, &KnobDraft::name);
        if (knob.name.empty() && knob.values.empty() && old == before.end()) {
            continue;
        }
        if (std::ranges::count(after, knob.name, &KnobDraft::name) > 1) {
            throw InputError("bad_kernel_file", concat("Two knobs are named '", knob.name, "'; rename one."));
        }
        if (old != before.end()) {
            renameTomlKey(text, table, knob.origin, knob.name);
        }
        if (old == before.end() || old->kind != knob.kind || old->values != knob.values || old->more != knob.more) {
            const std::string values = knob.kind == "switches" ? typedSwitches(knob.values) : typedList(knob.values);
            const std::string more = trimmed(knob.more).empty() ? "" : concat(", ", trimmed(knob.more));
            setTomlKey(text, table, knob.name,
                       knob.kind == "values" && more.empty() ? values
                                                             : concat("{ ", knob.kind, " = ", values, more, " }"));
        }
    }
}

/// Each key that a row stands for, with its TOML. That of [sizes] is under "sizes".
NamedTexts keysOfDraft(const ArgumentDraft& argument) {
    const bool isScalar = argument.role == "scalar";
    const bool isSeveral = isScalar && (typedItems(argument.amount).size() > 1 || isListExpression(argument.amount));
    const std::string contents =
        argument.role.starts_with("in") || argument.role == "constant" ? argument.contents : "";
    const bool isFile = trimmed(contents).ends_with(".npy");
    const bool isRange = !isFile && typedItems(contents).size() > 1;
    return {{"name", typedText(argument.name)},
            {"type", typedText(argument.type)},
            {"value", isSeveral || isFile || isRange ? "" : typedValue(isScalar ? argument.amount : contents)},
            {"size", isScalar ? "" : typedValue(argument.amount)},
            {"role", isScalar ? "" : typedText(argument.role)},
            {"range", isRange ? typedList(contents) : ""},
            {"file", isFile ? typedText(contents) : ""},
            {"sizes", isSeveral ? typedList(argument.amount) : ""}};
}

void changeArguments(std::string& text, const std::vector<ArgumentDraft>& before,
                     const std::vector<ArgumentDraft>& after) {
    for (std::size_t at = before.size(); at-- > 0;) {
        const bool keepsSizes =
            at < after.size() && after[at].name == before[at].name && !keysOfDraft(after[at]).back().second.empty();
        if (!keepsSizes && !keysOfDraft(before[at]).back().second.empty()) {
            putKey(text, {"sizes"}, before[at].name, "");
        }
        if (at >= after.size()) {
            removeTomlTable(text, {"args", at});
        }
    }
    for (std::size_t at = 0; at < after.size(); ++at) {
        const NamedTexts old = keysOfDraft(at < before.size() ? before[at] : ArgumentDraft());
        const NamedTexts keys = keysOfDraft(after[at]);
        for (std::size_t key = 0; key + 1 < keys.size(); ++key) {
            if (keys[key] != old[key]) {
                putKey(text, {"args", at}, keys[key].first, keys[key].second);
            }
        }
        if (!keys.back().second.empty() && (keys.back() != old.back() || keys.front() != old.front())) {
            setTomlKey(text, {"sizes"}, after[at].name, keys.back().second);
        }
    }
}

KnobDraft knobDraftOf(const DraftKeys& knobs, const std::string& name) {
    KnobDraft knob{.name = name, .values = knobs.shown(name), .origin = name};
    const toml::table* table = knobs.node(name).as_table();
    if (table == nullptr) {
        return knob;
    }
    Words more;
    for (const auto& [key, value] : *table) {
        if (key == "when" || key == "log" || key == "step" || key == "default") {
            more.push_back(
                concat(key.str(), " = ", value.is_string() ? tomlLiteral(shownValue(value)) : shownValue(value)));
        } else {
            knob.kind = key.str();
            knob.values = shownValue(value);
        }
    }
    knob.more = join(more, ", ");
    return knob;
}

ProgramDraft programDraftOf(const std::string& text) {
    const DraftKeys command(text, {"command"});
    const DraftKeys check(text, {"check"});
    const std::string runKey = command.node("serve") ? "serve" : "run";
    Words variables;
    if (const toml::table* environment = command.node("environment").as_table()) {
        variables = transformed(*environment,
                                [](const auto& one) { return concat(one.first.str(), "=", shownValue(one.second)); });
    }
    return {shownWords(command.list("build")),
            shownWords(command.list(runKey)),
            runKey,
            shownWords(variables),
            shownWords(command.list("templates")),
            command.shown("score"),
            command.shown("unit"),
            command.node("goal") ? command.shown("goal") : "min",
            check.shown("same"),
            shownWords(check.list("command"))};
}

std::string typedEnvironment(const std::string& text) {
    const auto entry = [](const std::string& word) {
        const std::size_t equals = word.find('=');
        if (equals == std::string::npos || !isIdentifier(word.substr(0, equals))) {
            throw InputError("bad_kernel_file", concat("'", word, "' sets no variable; write such as THREADS={N}."));
        }
        return concat(word.substr(0, equals), " = ", tomlLiteral(word.substr(equals + 1)));
    };
    return concat("{ ", join(splitWords(text), ", ", entry), " }");
}

void changeProgram(std::string& text, const ProgramDraft& before, const ProgramDraft& after) {
    const auto change = [&](std::string ProgramDraft::* field, const char* table, const char* key,
                            std::string (*literalOf)(const std::string&)) {
        if (before.*field != after.*field) {
            putKey(text, {table}, key, trimmed(after.*field).empty() ? "" : literalOf(after.*field));
        }
    };
    if (before.runKey != after.runKey) {
        renameTomlKey(text, {"command"}, before.runKey, after.runKey);
    }
    // Even if it is empty, since without it the file would be no program's.
    if (before.run != after.run) {
        setTomlKey(text, {"command"}, after.runKey, typedWords(after.run));
    }
    change(&ProgramDraft::build, "command", "build", typedWords);
    change(&ProgramDraft::environment, "command", "environment", typedEnvironment);
    change(&ProgramDraft::templates, "command", "templates", typedWords);
    change(&ProgramDraft::score, "command", "score", [](const std::string& pattern) { return tomlLiteral(pattern); });
    change(&ProgramDraft::unit, "command", "unit", typedText);
    change(&ProgramDraft::goal, "command", "goal", typedText);
    change(&ProgramDraft::same, "check", "same", typedText);
    change(&ProgramDraft::check, "check", "command", typedWords);
}

} // namespace

const char* const newProgramText = R"([knobs]
LEVEL = [1, 2, 3]

[command]
run = []
)";

KernelDraft draftOf(const std::string& text) {
    const DraftKeys top(text, {});
    KernelDraft draft{top.shown("source"),
                      top.shown("entry"),
                      top.shown("namespace"),
                      DraftKeys(text, {"check"}).shown("reference"),
                      top.shown("flop"),
                      top.shown("compiler"),
                      shownWords(top.list("flags")),
                      join(top.list("constraints"), "\n")};
    const DraftKeys launch(text, {"launch"});
    draft.problem = launch.shown("problem");
    draft.block = launch.shown("block");
    draft.perBlock = launch.shown("per_block");
    draft.isOnGpu = top.node("language") || gpuApiOf(pathFromText(draft.source));
    const DraftKeys knobs(text, {"knobs"});
    for (const std::string& name : knobs.order) {
        draft.knobs.push_back(knobDraftOf(knobs, name));
    }
    if (top.node("command")) {
        draft.program = programDraftOf(text);
    }
    const DraftKeys sizes(text, {"sizes"});
    for (std::size_t at = 0, count = tomlTableCount(text, "args"); at < count; ++at) {
        const DraftKeys keys(text, {"args", at});
        const std::string name = keys.shown("name");
        const bool isScalar = !keys.node("size") && !keys.node("file") && !keys.node("expected") &&
                              (!keys.node("role") || keys.shown("role") == "input");
        const std::string several =
            sizes.list(name).size() == 1 ? concat("[", sizes.shown(name), "]") : sizes.shown(name);
        draft.arguments.push_back(
            isScalar
                ? ArgumentDraft{name, keys.shown("type"), "scalar", several.empty() ? keys.shown("value") : several}
                : ArgumentDraft{name, keys.shown("type"), keys.shown("role"), keys.shown("size"),
                                keys.shown(keys.node("file")    ? "file"
                                           : keys.node("value") ? "value"
                                                                : "range")});
    }
    return draft;
}

std::string withChanges(std::string text, const KernelDraft& before, const KernelDraft& after) {
    const auto change = [&](std::string KernelDraft::* field, const TomlTable& table, const char* key,
                            std::string (*literalOf)(const std::string&)) {
        if (before.*field != after.*field) {
            putKey(text, table, key, trimmed(after.*field).empty() ? "" : literalOf(after.*field));
        }
    };
    change(&KernelDraft::source, {}, "source", typedText);
    change(&KernelDraft::entry, {}, "entry", typedText);
    change(&KernelDraft::scope, {}, "namespace", typedText);
    change(&KernelDraft::flop, {}, "flop", typedValue);
    change(&KernelDraft::compiler, {}, "compiler", typedText);
    change(&KernelDraft::flags, {}, "flags", typedWords);
    change(&KernelDraft::constraints, {}, "constraints", [](const std::string& lines) {
        Words rules = transformed(split(lines, '\n'), typedText);
        std::erase(rules, "");
        return concat("[", join(rules, ", "), "]");
    });
    change(&KernelDraft::reference, {"check"}, "reference", typedText);
    change(&KernelDraft::problem, {"launch"}, "problem", typedList);
    change(&KernelDraft::block, {"launch"}, "block", typedList);
    change(&KernelDraft::perBlock, {"launch"}, "per_block", typedList);
    if (before.program && after.program) {
        changeProgram(text, *before.program, *after.program);
    }
    changeKnobs(text, before.knobs, after.knobs);
    changeArguments(text, before.arguments, after.arguments);
    return text;
}

} // namespace tw
