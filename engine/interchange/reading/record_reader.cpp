#include "engine/interchange/reading/record_reader.h"

#include "engine/base/text.h"
#include "engine/trial/facts.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <numeric>
#include <set>

namespace tw {
namespace {

bool isDigit(char letter) {
    return letter >= '0' && letter <= '9';
}

std::optional<std::int64_t> wholeNumberIn(JsonValue value) {
    constexpr double largestExact = 0x1p53;
    if (value.is_int64()) {
        return std::int64_t(value);
    }
    const double number = value.is_number() ? double(value) : HUGE_VAL;
    const bool whole = std::abs(number) <= largestExact && std::floor(number) == number;
    return whole ? std::optional(static_cast<std::int64_t>(number)) : std::nullopt;
}

/// Most values are short lists of tile sizes, for which the library's printer is slow to set up.
std::string compactText(JsonValue value) {
    if (!value.is_array()) {
        return simdjson::minify(value);
    }
    std::string text = "[";
    for (const JsonValue item : JsonArray(value)) {
        if (text.size() > 1) {
            text += ',';
        }
        const std::optional<std::int64_t> whole = wholeNumberIn(item);
        text += whole ? std::to_string(*whole) : compactText(item);
    }
    text += ']';
    return text;
}

Outcome tvmOutcome(std::int64_t errorNumber, std::string_view tool) {
    // By number, from 1.
    constexpr std::array<NamedFailure, 7> errors{{
        {"the template rejected the config", Status::InvalidConfig, Phase::Schedule},
        {"the host code did not compile", Status::BuildError, Phase::Compile},
        {"the device code did not compile", Status::BuildError, Phase::Compile},
        {"a runtime error, or the builder crashed", Status::Crash, Phase::Time},
        {"the answer was wrong", Status::WrongResult, Phase::Check},
        {"the build timed out", Status::BuildTimeout, Phase::Compile},
        {"the run timed out", Status::RunTimeout, Phase::Time},
    }};
    if (errorNumber == 0) {
        return {};
    }
    const bool known = errorNumber > 0 && errorNumber <= std::ssize(errors);
    const NamedFailure error = known ? errors.at(errorNumber - 1) : NamedFailure{"an unknown failure"};
    return {error.status, error.phase, concat(tool, " error ", errorNumber, ": ", error.name, ".")};
}

/// The number that the digits at this place make, or -1.
int digitsAt(std::string_view text, std::size_t position, std::size_t count) {
    int number = -1;
    if (position + count <= text.size()) {
        std::from_chars(text.data() + position, text.data() + position + count, number);
    }
    return number;
}

} // namespace

std::int64_t integerOf(JsonValue value) {
    if (const std::optional<std::int64_t> whole = wholeNumberIn(value)) {
        return *whole;
    }
    throw DamagedRecord("a field that needs a whole number has something else");
}

KnobValue knobValueOf(JsonValue value) {
    if (value.is_bool()) {
        return std::int64_t{bool(value) ? 1 : 0};
    }
    if (const std::optional<std::int64_t> whole = wholeNumberIn(value)) {
        return *whole;
    }
    if (value.is_number()) {
        return double(value);
    }
    return value.is_string() ? std::string(std::string_view(value)) : compactText(value);
}

std::vector<std::string> namesIn(JsonValue value) {
    std::vector<std::string> names;
    const auto add = [&](JsonValue item) {
        if (item.is_string()) {
            names.emplace_back(trimmed(std::string_view(item)));
        }
    };
    add(value);
    if (value.is_array()) {
        for (const JsonValue item : JsonArray(value)) {
            add(item);
        }
    }
    return names;
}

void requireFewKnobs(std::size_t count) {
    constexpr std::size_t mostKnobs = 500;
    if (count > mostKnobs) {
        throw DamagedRecord(concat("it has more than ", mostKnobs, " knobs"));
    }
}

void addKnob(Config& config, const std::string& name, KnobValue value) {
    requireFewKnobs(config.size() + 1);
    std::set<std::string_view> alike;
    for (const auto& knob : config) {
        if (knob.first.starts_with(name)) {
            alike.insert(knob.first);
        }
    }
    std::string unique = name;
    for (int number = 2; alike.contains(unique); ++number) {
        unique = concat(name, "_", number);
    }
    config.emplace_back(std::move(unique), std::move(value));
}

void addMetrics(JsonValue object, Trial& trial, const std::function<bool(std::string_view)>& isWanted,
                std::string_view prefix) {
    if (!object.is_object()) {
        return;
    }
    for (const auto member : JsonObject(object)) {
        if (member.value.is_number() && (!isWanted || isWanted(member.key))) {
            trial.outcome.facts.emplace_back(concat(prefix, member.key), numberText(double(member.value)));
        }
    }
}

std::vector<double> samplesOf(JsonValue list, double unitsPerSecond) {
    std::vector<double> samples;
    if (list.is_array()) {
        samples.reserve(JsonArray(list).size());
        for (const JsonValue sample : JsonArray(list)) {
            if (sample.is_number()) {
                samples.push_back(double(sample) / unitsPerSecond);
            }
        }
    }
    return samples;
}

double checkedTime(double seconds) {
    if (!std::isfinite(seconds) || seconds <= 0) {
        throw DamagedRecord("it has no error, but no time above 0 either");
    }
    return seconds;
}

double meanTime(const std::vector<double>& samples) {
    const double sum = std::accumulate(samples.begin(), samples.end(), 0.0);
    return checkedTime(samples.empty() ? 0 : sum / static_cast<double>(samples.size()));
}

double unixTimeOf(std::string_view text) {
    using namespace std::chrono;
    const year_month_day date{year(digitsAt(text, 0, 4)), month(digitsAt(text, 5, 2)), day(digitsAt(text, 8, 2))};
    double second = digitsAt(text, 17, 2);
    if (!date.ok() || second < 0) {
        return 0;
    }
    std::size_t position = 19;
    if (text.substr(position).starts_with('.')) {
        double scale = 1;
        for (++position; position < text.size() && isDigit(text[position]); ++position) {
            second += (text[position] - '0') * (scale /= 10);
        }
    }
    int minute = digitsAt(text, 11, 2) * 60 + digitsAt(text, 14, 2);
    if (const std::size_t sign = text.find_first_of("+-", position); sign != std::string_view::npos) {
        const std::size_t minutesAt = sign + (text.find(':', sign) == std::string_view::npos ? 3 : 4);
        const int zone = std::max(0, digitsAt(text, sign + 1, 2)) * 60 + std::max(0, digitsAt(text, minutesAt, 2));
        minute -= text[sign] == '-' ? -zone : zone;
    }
    return (static_cast<double>(sys_days(date).time_since_epoch().count()) * 24 * 60 + minute) * 60 + second;
}

std::optional<double> unitsPerSecondOf(std::string_view unit) {
    // The benchmark hub writes "miliseconds". The micro sign and the Greek letter look alike.
    static const std::map<std::string, double, std::less<>> prefixes = {
        {"", 1},    {"m", 1e3}, {"milli", 1e3}, {"mili", 1e3}, {"u", 1e6},
        {"µ", 1e6}, {"μ", 1e6}, {"micro", 1e6}, {"n", 1e9},    {"nano", 1e9}};
    const std::string lower = lowerCase(unit);
    for (const std::string_view ending : {"seconds", "second", "secs", "sec", "s"}) {
        if (lower.ends_with(ending)) {
            const auto found = prefixes.find(std::string_view(lower).substr(0, lower.size() - ending.size()));
            return found == prefixes.end() ? std::nullopt : std::optional(found->second);
        }
    }
    return std::nullopt;
}

std::string lowerCase(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return lower;
}

void readTvmResult(JsonValue result, std::string_view tool, Trial& trial) {
    constexpr double failureCost = 1e9;
    trial.outcome = tvmOutcome(integerOf(result.at(1)), tool);
    if (result.at(3).get(trial.finishedAt) != simdjson::SUCCESS) {
        trial.finishedAt = 0;
    }
    if (!trial.outcome.ok()) {
        return;
    }
    std::vector<double> samples = samplesOf(result.at(0), 1);
    if (samples.size() != JsonArray(result.at(0)).size()) {
        throw DamagedRecord("one of its costs is no number");
    }
    const double mean = meanTime(samples);
    if (mean >= failureCost) {
        trial.outcome = {Status::Failed, Phase::Time, concat(tool, " logged the cost of a failure, but not its kind.")};
        return;
    }
    trial.seconds = mean;
    trial.samples = std::move(samples);
}

Outcome failureNamed(std::span<const NamedFailure> known, std::string_view name, std::string message) {
    const auto found = std::ranges::find(known, name, &NamedFailure::name);
    const NamedFailure failure = found == known.end() ? NamedFailure() : *found;
    return {failure.status, failure.phase, std::move(message)};
}

std::optional<Outcome> kernelTunerFailure(JsonValue field) {
    static constexpr std::array<NamedFailure, 4> failures{{
        {"CompilationFailedConfig", Status::BuildError, Phase::Compile},
        {"RuntimeFailedConfig", Status::Crash, Phase::Time},
        {"InvalidConfig", Status::InvalidConfig, Phase::Schedule},
        {"ErrorConfig"},
    }};
    const std::string_view name = field.is_string() ? std::string_view(field) : std::string_view();
    if (name.empty() || std::ranges::count(failures, name, &NamedFailure::name) == 0) {
        return std::nullopt;
    }
    return failureNamed(failures, name, concat("Kernel Tuner reported ", name, "."));
}

void RecordReader::take(JsonValue record, std::string_view text, std::int64_t line) {
    LogRecord result{line};
    const LogTask* task = nullptr;
    const auto damage = damageFrom([&] {
        task = &read(record, text, result.trial);
        requireFewKnobs(result.trial.config.size());
    });
    if (damage) {
        log_.problems.addDamage(line, *damage);
        return;
    }
    log_.recognised = log_.hasRecords = true;
    if (log_.onRecord) {
        log_.onRecord(*task, result, trimmed(text));
    }
}

void RecordReader::noteObjective(const std::string& objective, Trial& trial) {
    log_.problems.addNotice(concat("Its tuner's objective was '", objective,
                                   "'; Tunewright ranks by time, so the winner here may not be that tuner's."));
    trial.outcome.facts.emplace_back(fact::objective, objective);
}

} // namespace tw
