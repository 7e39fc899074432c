#include "engine/actions/trial_query.h"

#include "engine/base/error.h"
#include "engine/base/text.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <set>
#include <utility>

namespace tw {
namespace {

using QueryVariable = TrialMatcher::Variable;
using QuerySource = TrialMatcher::Source;

[[noreturn]] void refuseCondition(std::string_view reason) {
    throw InputError("bad_filter", concat("The filter cannot be used: ", reason, "."));
}

/// As in the language, every byte beyond ASCII is a letter.
bool isPartOfQueryName(char letter) {
    const auto code = static_cast<unsigned char>(letter);
    return code >= 0x80 || letter == '_' || (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
           (letter >= 'A' && letter <= 'Z');
}

/// One for each field, in their order, and then the built-in ones. "GFLOP/s" is named GFLOP_s.
std::vector<QueryVariable> queryVariablesOf(const PackedTrials& trials) {
    std::vector<QueryVariable> variables;
    std::set<std::string> taken;
    for (std::uint32_t field = 0; field < trials.fields.size(); ++field) {
        std::string name = trials.fields[field].name;
        std::ranges::replace_if(name, std::not_fn(isPartOfQueryName), '_');
        if (name.empty() || (name.front() >= '0' && name.front() <= '9')) {
            name.insert(name.begin(), '_');
        }
        while (!taken.insert(name).second) {
            name += '_';
        }
        variables.push_back({name, trials.fields[field].isMetric ? QuerySource::Metric : QuerySource::Knob, field});
    }
    int source = 0;
    for (const std::string& name : builtInNames()) {
        if (!taken.contains(name)) {
            variables.push_back({name, static_cast<QuerySource>(source)});
        }
        ++source;
    }
    return variables;
}

struct NamedCondition {
    /// With each field that was written as the table shows it, such as GFLOP/s, under its name in the language.
    std::string text;
    std::vector<QueryVariable> named;
    bool startsWithName = false;
};

NamedCondition findQueryNames(std::string_view text, const PackedTrials& trials) {
    const std::vector<QueryVariable> variables = queryVariablesOf(trials);
    NamedCondition found;
    bool atStart = true;
    while (!text.empty()) {
        std::size_t length = std::ranges::find_if_not(text, isPartOfQueryName) - text.begin();
        auto variable = std::ranges::find(variables, text.substr(0, length), &QueryVariable::name);
        for (std::uint32_t field = 0; length > 0 && field < trials.fields.size(); ++field) {
            const std::string& shown = trials.fields[field].name;
            if (shown.size() > length && text.starts_with(shown) &&
                (shown.size() == text.size() || !isPartOfQueryName(text[shown.size()]))) {
                length = shown.size();
                variable = variables.begin() + field;
            }
        }
        if (length == 0) {
            const bool quoted = text.front() == '\'' || text.front() == '"';
            length = quoted ? std::min(text.find(text.front(), 1), text.size() - 1) + 1 : 1;
        }
        const std::string_view token = text.substr(0, length);
        if (variable == variables.end()) {
            found.text += token;
        } else {
            found.text += variable->name;
            found.startsWithName = found.startsWithName || atStart;
            if (std::ranges::count(found.named, variable->name, &QueryVariable::name) == 0) {
                found.named.push_back(*variable);
            }
        }
        atStart = atStart && (token == " " || token == "(" || token == "not");
        text.remove_prefix(length);
    }
    return found;
}

/// A misspelt status would match nothing, and look like good news.
void requireKnownStatuses(const std::string& condition) {
    static const QRegularExpression comparison(
        R"(\bstatus\s*(?:[=!]=\s*('[^']*'|"[^"]*")|(?:not\s+)?in\s*[[(]([^\])]*)))");
    static const QRegularExpression quoted(R"(['"]([^'"]*)['"])");
    for (const QRegularExpressionMatch& found : comparison.globalMatch(QString::fromStdString(condition))) {
        for (const QRegularExpressionMatch& text : quoted.globalMatch(found.captured(1) + found.captured(2))) {
            if (const std::string name = text.captured(1).toStdString(); !statusNamed(name)) {
                refuseCondition(concat("'", name, "' is no status; there are ",
                                       join(allStatuses(), ", ", [](Status status) { return nameOf(status); })));
            }
        }
    }
}

} // namespace

std::vector<std::string> builtInNames() {
    return {"id", "run", "task", "status", "seconds", "gflops", "baseline", "message", "score"};
}

TrialQuery queryOf(std::string_view text, const PackedTrials& trials) {
    // A sign before any quote, or a quoted text that is compared. The "=" of a word such as unroll=4 has no space.
    static const QRegularExpression compares(R"(^[^'"]*?([<>]|[=!]=|\s=|=\s+\S|&&|\|\||\bin\s*([[(]|range\b))|)"
                                             R"(^[\s(]*(not\s[\s(]*)?('[^']*'|"[^"]*")\s*([=!]=|not\b|in\b))");
    // These are words of messages too, so they count only after a name.
    static const QRegularExpression connects(R"((^|[\s()])(and|or|not|in)([\s(]|$))");
    static const QRegularExpression separators(R"([\s,]+)");
    const QString typed = QString::fromUtf8(text).trimmed();
    if (typed.contains(compares) || (typed.contains(connects) && findQueryNames(text, trials).startsWithName)) {
        return {.condition = typed.toStdString()};
    }
    return {.words = transformed(typed.split(separators, Qt::SkipEmptyParts), &QString::toStdString)};
}

TrialMatcher::TrialMatcher(const TrialQuery& query, std::vector<Task> tasks, const PackedTrials& trials)
    : tasks_(std::move(tasks)), words_(transformed(query.words, [](const std::string& text) { return Word{text}; })) {
    if (query.condition.empty()) {
        return;
    }
    NamedCondition condition = findQueryNames(query.condition, trials);
    variables_ = std::move(condition.named);
    codes_.resize(variables_.size());
    values_.resize(variables_.size());
    // The others follow, so that an unknown name is told the nearest of all.
    std::vector<std::string> names = transformed(variables_, &Variable::name);
    const std::vector<std::string> all = transformed(queryVariablesOf(trials), &Variable::name);
    names.insert(names.end(), all.begin(), all.end());
    try {
        condition_.emplace(condition.text, names);
    } catch (const python::ExpressionError& error) {
        refuseCondition(error.what());
    }
    if (std::ranges::count(variables_, Source::Status, &Variable::source) > 0) {
        requireKnownStatuses(condition.text);
    }
    requireFewSteps(trials);
}

/// What names a trial's own number is evaluated for every trial, and `id in range(90000)` would take hours.
void TrialMatcher::requireFewSteps(const PackedTrials& trials) {
    constexpr std::size_t samples = 16;
    constexpr int mostSteps = 500;
    const bool differsForEach = std::ranges::any_of(variables_, [](const Variable& variable) {
        return variable.source == Source::Id || variable.source == Source::Seconds ||
               variable.source == Source::Gflops || variable.source == Source::Score ||
               variable.source == Source::Metric;
    });
    for (std::size_t at = 0; differsForEach && at < std::min(samples, trials.entries.size()); ++at) {
        conditionHolds(trials, trials.entries[at]);
        if (steps_ > mostSteps) {
            refuseCondition("it takes too many steps for each trial; write a long range as 100 <= id < 9000");
        }
    }
}

bool TrialMatcher::Word::isIn(const PackedTrials& trials, const TrialEntry& trial) {
    if (settings.size() < trials.settings.size() || messages.size() < trials.messages.size()) {
        const QString word = QString::fromStdString(text);
        const bool namesNumber = word.contains('=') && word.back().isDigit();
        while (settings.size() < trials.settings.size()) {
            const QString setting = QString::fromStdString(trials.settings[settings.size()].text);
            settings.push_back(namesNumber ? setting.endsWith(word, Qt::CaseInsensitive)
                                           : setting.contains(word, Qt::CaseInsensitive));
        }
        while (messages.size() < trials.messages.size()) {
            const QString message = QString::fromStdString(trials.messages[messages.size()]);
            messages.push_back(message.contains(word, Qt::CaseInsensitive));
        }
    }
    return messages[trial.message] ||
           std::ranges::any_of(trials.settingsOf(trial), [this](std::uint32_t id) -> bool { return settings[id]; });
}

std::optional<double> TrialMatcher::codeOf(const Variable& variable, const PackedTrials& trials,
                                           const TrialEntry& trial) const {
    constexpr double missing = std::numeric_limits<double>::quiet_NaN();
    switch (variable.source) {
    case Source::Id:
        return static_cast<double>(trial.id);
    case Source::Run:
        return static_cast<double>(trial.run);
    case Source::Task:
        return trial.task;
    case Source::Status:
        return static_cast<int>(trial.status);
    case Source::Seconds:
        return tasks_[trial.task].reportedUnit ? missing : trial.seconds.value_or(missing);
    case Source::Score:
        return trial.seconds ? unitOf(tasks_[trial.task]).measured().valueOf(*trial.seconds) : missing;
    case Source::Gflops:
        return gflopsOf(tasks_[trial.task].flop, trial.seconds).value_or(missing);
    case Source::Baseline:
        return trial.baseline ? 1 : 0;
    case Source::Message:
        return trial.message;
    case Source::Metric:
        return trials.metricOf(trial, variable.field).value_or(missing);
    case Source::Knob:
        break;
    }
    const Setting* setting = trials.settingOf(trial, variable.field);
    return setting == nullptr ? std::nullopt : std::optional(static_cast<double>(setting - trials.settings.data()));
}

python::Value TrialMatcher::valueOf(Source source, double code, const PackedTrials& trials) const {
    switch (source) {
    case Source::Task:
        return tasks_[static_cast<std::size_t>(code)].id;
    case Source::Status:
        return std::string(nameOf(static_cast<Status>(static_cast<int>(code))));
    case Source::Message:
        return trials.messages[static_cast<std::size_t>(code)];
    case Source::Knob:
        return std::visit([](const auto& held) { return python::Value(held); },
                          trials.settings[static_cast<std::size_t>(code)].value);
    default:
        const bool whole = std::abs(code) <= 0x1p53 && std::floor(code) == code;
        return whole ? python::Value(static_cast<std::int64_t>(code)) : python::Value(code);
    }
}

bool TrialMatcher::evaluate(const PackedTrials& trials) {
    for (std::size_t at = 0; at < variables_.size(); ++at) {
        values_[at] = valueOf(variables_[at].source, codes_[at], trials);
    }
    const auto variable = [this](std::size_t at) -> const python::Value& {
        if (at >= values_.size()) {
            throw python::ExpressionError("a name in it has no value");
        }
        if (const auto* text = std::get_if<std::string>(&values_[at])) {
            steps_ -= std::ssize(*text);
        }
        return values_[at];
    };
    steps_ = 0;
    try {
        return condition_ && python::isTrue(condition_->evaluate(variable, &steps_));
    } catch (const python::DivisionByZero&) {
        return false;
    } catch (const python::ExpressionError& error) {
        if (firstProblem_.empty() && std::ranges::none_of(codes_, [](double code) { return std::isnan(code); })) {
            firstProblem_ = error.what();
        }
        return false;
    }
}

bool TrialMatcher::conditionHolds(const PackedTrials& trials, const TrialEntry& trial) {
    for (std::size_t at = 0; at < variables_.size(); ++at) {
        const std::optional<double> code = codeOf(variables_[at], trials, trial);
        if (!code) {
            return false;
        }
        codes_[at] = *code;
    }
    key_.assign(reinterpret_cast<const char*>(codes_.data()), codes_.size() * sizeof(double));
    if (const auto known = answers_.find(key_); known != answers_.end()) {
        return known->second;
    }
    const bool holds = evaluate(trials);
    hasHeld_ = hasHeld_ || holds;
    // Where a time is named, hardly any combination comes again.
    constexpr std::size_t mostAnswers = 50'000;
    if (answers_.size() < mostAnswers) {
        answers_.emplace(key_, holds);
    }
    return holds;
}

bool TrialMatcher::matches(const PackedTrials& trials, const TrialEntry& trial) {
    return std::ranges::all_of(words_, [&](Word& word) { return word.isIn(trials, trial); }) &&
           (!condition_ || conditionHolds(trials, trial));
}

void TrialMatcher::requireSense() const {
    if (!hasHeld_ && !firstProblem_.empty()) {
        refuseCondition(firstProblem_);
    }
}

} // namespace tw
