#include "engine/results/charts/wording.h"

#include "engine/base/text.h"

#include <nlohmann/json.hpp>

#include <cmath>

namespace tw::analysis {

std::string percent(double fraction) {
    return concat(std::llround(fraction * 100), "%");
}

std::string counted(std::size_t count, std::string_view noun) {
    std::string digits = concat(count);
    for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) {
        digits.insert(at, ",");
    }
    return concat(digits, " ", noun, count == 1 ? "" : "s");
}

std::string shortened(std::string_view text, std::size_t letters) {
    std::size_t seen = 0, cut = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const bool continuesLetter = (static_cast<unsigned char>(text[at]) & 0xc0) == 0x80;
        if (!continuesLetter && ++seen == letters) {
            cut = at;
        }
    }
    return seen <= letters ? std::string(text) : concat(text.substr(0, cut), "…");
}

std::string labelOf(const KnobValue& value) {
    const std::string text = textOf(value);
    return text.empty() ? "(empty)" : text;
}

std::string placeText(const RunConditions& conditions) {
    if (conditions.imported()) {
        return concat(conditions.device, " · imported");
    }
    std::vector<std::string> parts{conditions.device == "local" ? "" : conditions.device,
                                   conditions.cpu == conditions.device ? "" : conditions.cpu};
    if (!conditions.onGpu()) {
        parts.insert(parts.end(),
                     {nameOf(conditions.target), counted(conditions.threads, "thread"), conditions.restrictions});
    }
    std::erase(parts, "");
    return join(parts, " · ");
}

std::string tunerOf(const Run& run) {
    if (run.conditions.imported()) {
        return run.conditions.generator.substr(run.conditions.generator.find(':') + 1);
    }
    const auto settings = nlohmann::json::parse(run.settings, nullptr, false);
    const auto tuner = settings.find("tuner");
    return tuner != settings.end() && tuner->is_string() ? tuner->get<std::string>() : "unknown tuner";
}

} // namespace tw::analysis
