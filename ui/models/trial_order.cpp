#include "ui/models/trial_order.h"

#include <algorithm>
#include <cmath>
#include <string>
#include <unordered_map>

namespace tw::ui {
namespace {

struct OrderValue {
    enum Kind { Number, Text, Missing };

    Kind kind = Missing;
    double number = 0;
    const std::string* text = nullptr;
};

OrderValue orderValueOf(std::optional<double> number) {
    return number && !std::isnan(*number) ? OrderValue{OrderValue::Number, *number} : OrderValue();
}

OrderValue orderValueOf(const KnobValue& value) {
    if (const auto* text = std::get_if<std::string>(&value)) {
        return {OrderValue::Text, 0, text};
    }
    const auto* whole = std::get_if<std::int64_t>(&value);
    return orderValueOf(std::optional(whole != nullptr ? static_cast<double>(*whole) : std::get<double>(value)));
}

OrderValue orderValueOf(const TrialOrder& order, const PackedTrials& trials, const TrialOrder::Scale& scale,
                        int position) {
    const TrialEntry& trial = trials.entries[position];
    switch (order.by) {
    case TrialOrder::By::Id:
        return {OrderValue::Number, static_cast<double>(position)};
    case TrialOrder::By::Task:
        return {OrderValue::Number, static_cast<double>(trial.task)};
    case TrialOrder::By::Status:
        return {OrderValue::Number, static_cast<double>(static_cast<int>(trial.status))};
    case TrialOrder::By::Gflops:
        return orderValueOf(gflopsOf(scale.flops[trial.task], trial.seconds));
    case TrialOrder::By::Time:
        return trial.seconds ? OrderValue{OrderValue::Number, scale.unit.valueOf(*trial.seconds)} : OrderValue();
    case TrialOrder::By::Message: {
        const std::string& message = trials.messages[trial.message];
        return message.empty() ? OrderValue() : OrderValue{OrderValue::Text, 0, &message};
    }
    case TrialOrder::By::Field:
        break;
    }
    if (trials.fields[order.field].isMetric) {
        return orderValueOf(trials.metricOf(trial, order.field));
    }
    const Setting* setting = trials.settingOf(trial, order.field);
    return setting != nullptr ? orderValueOf(setting->value) : OrderValue();
}

/// A text whose bytes sort as people sort the given one: each whole number has its length in front. QCollator would do
/// that only where Qt has ICU or the system's help, and not in the C locale.
std::string naturalKeyOf(std::string_view text) {
    constexpr std::string_view digits = "0123456789";
    std::string key;
    for (std::size_t at = 0; at < text.size();) {
        std::string_view run = text.substr(at, text.find_first_not_of(digits, at) - at);
        if (run.empty()) {
            const char letter = text[at++];
            key += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
            continue;
        }
        const bool isFraction = at > 0 && text[at - 1] == '.';
        at += run.size();
        if (!isFraction) {
            run.remove_prefix(std::min(run.find_first_not_of('0'), run.size()));
            key += '0';
            key += static_cast<char>(std::min<std::size_t>(run.size(), 127));
        }
        key += run;
    }
    return key;
}

/// The place of each text among them all. Those that sort alike share one.
void rankTexts(std::unordered_map<const std::string*, double>& ranks) {
    std::vector<std::pair<std::string, double*>> keys;
    keys.reserve(ranks.size());
    for (auto& [text, rank] : ranks) {
        keys.emplace_back(naturalKeyOf(*text), &rank);
    }
    std::ranges::sort(keys, {}, &std::pair<std::string, double*>::first);
    for (std::size_t at = 1; at < keys.size(); ++at) {
        *keys[at].second = *keys[at - 1].second + (keys[at].first == keys[at - 1].first ? 0 : 1);
    }
}

/// The keys lie side by side, where the trials would each be a cache miss.
struct OrderKey {
    double number = 0;
    int kind = 0;
    int position = 0;

    OrderKey(const OrderValue& value, bool descending, int trial)
        : number(descending ? -value.number : value.number),
          kind(descending && value.kind != OrderValue::Missing ? -value.kind : value.kind), position(trial) {}

    bool operator<(const OrderKey& other) const {
        return kind != other.kind       ? kind < other.kind
               : number != other.number ? number < other.number
                                        : position < other.position;
    }
};

} // namespace

bool TrialOrder::comesBefore(const PackedTrials& trials, const Scale& scale, int left, int right) const {
    OrderValue one = orderValueOf(*this, trials, scale, left);
    const OrderValue other = orderValueOf(*this, trials, scale, right);
    if (one.text != nullptr && other.text != nullptr && one.text != other.text) {
        one.number = naturalKeyOf(*one.text).compare(naturalKeyOf(*other.text));
    }
    return OrderKey(one, descending, left) < OrderKey(other, descending, right);
}

void TrialOrder::sort(const PackedTrials& trials, const Scale& scale, std::vector<int>& positions) const {
    if (by == By::Id) {
        if (descending) {
            std::ranges::reverse(positions);
        }
        return;
    }
    std::unordered_map<const std::string*, double> ranks;
    if (by == By::Field || by == By::Message) {
        for (const int position : positions) {
            if (const std::string* text = orderValueOf(*this, trials, scale, position).text) {
                ranks.try_emplace(text, 0);
            }
        }
        rankTexts(ranks);
    }
    std::vector<OrderKey> keys;
    keys.reserve(positions.size());
    for (const int position : positions) {
        OrderValue value = orderValueOf(*this, trials, scale, position);
        value.number = value.text != nullptr ? ranks.at(value.text) : value.number;
        keys.emplace_back(value, descending, position);
    }
    std::sort(keys.begin(), keys.end());
    std::ranges::transform(keys, positions.begin(), &OrderKey::position);
}

} // namespace tw::ui
