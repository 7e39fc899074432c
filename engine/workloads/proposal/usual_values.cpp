#include "engine/workloads/proposal/usual_values.h"

#include <algorithm>

namespace tw::proposal {
namespace {

struct Habit {
    const char* pattern;
    double value;
};

constexpr Habit usualReals[] = {{"eps|tol", 1e-5},
                                {"soft|^d[xyz]$", 0.01},
                                {"^(dt|lr|rate|r|h|learning_rate|time_?step|decay|weight_decay|wd)$", 0.05},
                                {"beta_?[12]|momentum|damp", 0.9},
                                {"(^|_)(lo|low|lower|min\\w?|[xy]min|[xy]0)(_|$)", -0.75},
                                {"(^|_)(hi|high|upper|max\\w?|[xy]max|[xy]1)(_|$)", 0.75},
                                {"alpha|gain|sigma|cut", 1.5},
                                {"box|length", 4}};

constexpr Habit usualWholes[] = {
    {"seed|(^|_)(key|salt|nonce)$", 12345},
    {"^inc|dilation|^groups$|(^|_)pad(ding)?(_|$)|^stride_?[hwxy]$|^s[hw]$", 1},
    {"(^|_)(offset|start|begin|first|lo|from|flags?|mode|trans\\w?)$", 0},
    {"^(log_?2?_?n|lg_?n|log2\\w*)$", 12},
    {"radius|^(r|rad|halo|factor|scale)$", 2},
    {"^(k_?size|k_?[hw]|f[hw]|ks|order|degree)$|(kernel|filter|pool|mask)_?(size|width|height|dim|[hw])$", 3},
    {"zero_?point|(^|_)zp(_|$)", 3},
    {"max_?iter", 64},
    {"(^|_)n?(iters?|iterations|t?steps|timesteps|sweeps|rounds|passes|reps|shift|heads|stages|sections)$", 4},
    {"^(n_?|num_)?(channels|chans?|ch)$|^bpp$", 4},
    {"taps|window|(^|_)win(_|$)|lags?$|(^|_)(pat|pattern|needle)_?len", 32},
    {"thresh|cutoff|level$", 100},
    {"bins|buckets", 256}};

} // namespace

std::optional<double> usualValueOf(const Parameter& scalar, const Function& entry) {
    const auto matches = [&](const Habit& habit) { return isNamed(scalar.name, habit.pattern); };
    if (isFloat(scalar.type)) {
        const auto* habit = std::ranges::find_if(usualReals, matches);
        return habit == std::end(usualReals) ? 0.5 : habit->value;
    }
    const auto isPadding = [](const Parameter& one) { return isNamed(one.name, "(^|_)pad"); };
    if (scalar.isChoice || (isNamed(scalar.name, "stride") && std::ranges::any_of(entry.parameters, isPadding))) {
        return scalar.isChoice ? 0 : 1;
    }
    const auto* habit = std::ranges::find_if(usualWholes, matches);
    return habit == std::end(usualWholes) ? std::nullopt
                                          : std::optional(std::min(habit->value, valuesOf(scalar.type).high));
}

bool mayStepBetweenRows(const Parameter& scalar) {
    return isNamed(scalar.name, "^ld_?\\w{0,4}$|(^|_)ld$|stride|pitch|linesize|(^|_)step$|row_?bytes|^[rc]s_");
}

Value usualRangeOf(const Parameter& buffer) {
    if (buffer.isChoice || (!isFloat(buffer.type) && isNamed(buffer.name, "(^|_)(mask|flags?|alive|cells|valid)$"))) {
        return {0, 1};
    }
    switch (buffer.type) {
    case ElementType::F32:
    case ElementType::F64:
        return {-1, 1};
    case ElementType::I8:
    case ElementType::U8:
        return valuesOf(buffer.type);
    case ElementType::I16:
        return {-2000, 2000};
    case ElementType::U16:
        return {0, 4095};
    case ElementType::I32:
    case ElementType::I64:
        return {0, 1000};
    default:
        return {0, 1'000'000'000};
    }
}

bool soundsLikeScratch(const Parameter& buffer) {
    return isNamed(buffer.name, "tmp|temp|scratch|work|pack|(^|_)(ws|aux)(_|$)");
}

} // namespace tw::proposal
