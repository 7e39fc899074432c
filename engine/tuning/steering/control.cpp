#include "engine/tuning/steering/control.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/tuning/options/option_table.h"

#include <algorithm>
#include <array>
#include <span>

namespace tw {
namespace {

using Action = Control::Action;
using Words = std::span<const std::string>;

struct Form {
    Action action;
    const char* name;
    bool takesTask = false;
    /// What follows, for people. In brackets if it may be left out.
    std::string_view value;
};

constexpr std::array forms = {
    Form{Action::Pause, "pause"},
    Form{Action::Continue, "continue"},
    Form{Action::Stop, "stop"},
    Form{Action::Finish, "finish"},
    Form{Action::AddBudget, "add", false, "trials=N|trials-per-task=N|time=TIME"},
    Form{Action::Skip, "skip", true},
    Form{Action::Unskip, "unskip", true},
    Form{Action::Favour, "favour", true},
    Form{Action::Unfavour, "unfavour", true},
    Form{Action::Pin, "pin", true, "KNOB=VALUE..."},
    Form{Action::Unpin, "unpin", true, "[KNOB...]"},
    Form{Action::Try, "try", true, "KNOB=VALUE..."},
    Form{Action::Exclude, "exclude", true, "KNOB=VALUE..."},
    Form{Action::Keep, "keep", true, "KNOB=VALUE..."},
    Form{Action::Include, "include", true, "KNOB=VALUE..."},
    Form{Action::Constrain, "constrain", true, "EXPRESSION"},
    Form{Action::Unconstrain, "unconstrain", true, "[EXPRESSION]"},
};

const Form& formOf(Action action) {
    return *std::ranges::find(forms, action, &Form::action);
}

const Form& formNamed(const std::string& word) {
    const std::string name = word == "favor" || word == "unfavor" ? word.substr(0, word.size() - 1) + "ur" : word;
    std::vector<std::string> names;
    for (const Form& form : forms) {
        if (name == form.name) {
            return form;
        }
        names.emplace_back(form.name);
    }
    throw InputError("usage", concat(word.empty() ? "An action is missing" : concat("'", word, "' is not an action"),
                                     "; use one of ", join(names, ", "), "."));
}

Budget parseBudget(const std::string& text) {
    Settings settings;
    for (const std::string& pair : split(text, ',')) {
        const std::size_t equals = pair.find('=');
        const Option* option = findOption(trimmed(pair.substr(0, equals)));
        if (equals == std::string::npos || option == nullptr || option->group != "Budget") {
            throw InputError("bad_option",
                             concat("'", pair, "' is not a budget; write such as trials=100 or time=2m."));
        }
        option->set(settings, pair.substr(equals + 1));
    }
    validate(settings.budget);
    return settings.budget;
}

std::string budgetText(const Budget& budget) {
    std::vector<std::string> pairs;
    for (const Option& option : optionTable()) {
        if (const auto values = option.get({budget}); option.group == "Budget" && !values.empty()) {
            pairs.push_back(concat(option.name, "=", values.front()));
        }
    }
    return join(pairs, ",");
}

std::vector<std::string> wordsIn(const ControlRow& row) {
    std::vector<std::string> words = {row.action, row.task, row.value};
    std::erase(words, "");
    return words;
}

} // namespace

std::string_view nameOf(Action action) {
    return formOf(action).name;
}

bool namesTask(Action action) {
    return formOf(action).takesTask;
}

std::size_t positionOfTask(const std::vector<Task>& tasks, const std::string& id) {
    constexpr std::size_t mostNamed = 8;
    if (const auto found = std::ranges::find(tasks, id, &Task::id); found != tasks.end()) {
        return static_cast<std::size_t>(found - tasks.begin());
    }
    std::vector<std::string> ids = transformed(std::span(tasks).first(std::min(mostNamed, tasks.size())), &Task::id);
    throw InputError(
        "unknown_task",
        {"The run has no task '", id, "'; it has ", join(ids, ", "),
         tasks.size() > mostNamed ? Message(" and others, as ", Remedy{Remedy::Listing, {"tasks"}}, " shows.") : "."});
}

Control parseControl(const std::vector<std::string>& words) {
    const Form form = formNamed(words.empty() ? "" : words.front());
    const std::size_t fixed = form.takesTask ? 2 : 1;
    const bool needsValue = !form.value.empty() && !form.value.starts_with('[');
    if (words.size() < fixed + (needsValue ? 1 : 0) || (form.value.empty() && words.size() > fixed)) {
        throw InputError("usage", concat("The action is written: ", form.name, form.takesTask ? " TASK" : "",
                                         form.value.empty() ? "" : " ", form.value));
    }
    const Words rest = Words(words).subspan(fixed);
    const std::string value = join({rest.begin(), rest.end()}, form.action >= Action::Constrain ? " " : ",");
    if (form.action == Action::AddBudget) {
        return {.action = form.action, .budget = parseBudget(value)};
    }
    return {form.action, form.takesTask ? words[1] : "", value};
}

ControlRow rowOf(const Control& control) {
    const Form& form = formOf(control.action);
    const std::string value = control.action == Action::AddBudget ? budgetText(control.budget) : control.value;
    return {form.name, form.takesTask ? control.task : "", form.value.empty() ? "" : value};
}

Control controlOf(const ControlRow& row) {
    return parseControl(wordsIn(row));
}

std::vector<std::string> wordsOf(const Control& control) {
    return wordsIn(rowOf(control));
}

std::string commandLineOf(const std::filesystem::path& study, const Control& control) {
    std::string line = "tunewright-cli control --study " + shellWord(pathText(study));
    for (const std::string& word : wordsOf(control)) {
        line += " " + shellWord(word);
    }
    return line;
}

} // namespace tw
