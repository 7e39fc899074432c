#include "engine/tuning/options/option_table.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/search/tuner.h"
#include "engine/toolchains/build_functions.h"
#include "engine/trial/mix.h"

#include <QByteArray>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <charconv>

namespace tw {
namespace {

using Texts = std::vector<std::string>;
using Paths = std::vector<std::filesystem::path>;

[[noreturn]] void refuse(const std::string& text, std::string_view expected) {
    throw InputError("bad_option", concat("'", text, "' is not ", expected, "."));
}

template <typename Value>
void parseInto(Value& value, const std::string& text, bool duration) {
    if constexpr (std::is_same_v<Value, std::string>) {
        value = text;
    } else if constexpr (std::is_same_v<Value, Paths>) {
        std::error_code error;
        value.push_back(std::filesystem::absolute(pathFromText(text), error));
    } else if constexpr (std::is_same_v<Value, std::filesystem::path>) {
        std::error_code error;
        value = std::filesystem::absolute(pathFromText(text), error);
    } else if constexpr (std::is_same_v<Value, bool>) {
        if (text != "true" && text != "false") {
            refuse(text, "true or false");
        }
        value = text == "true";
    } else if constexpr (std::is_integral_v<Value>) {
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
        if (error != std::errc() || end != text.data() + text.size()) {
            refuse(text, concat("a whole number from 0 to ", std::numeric_limits<Value>::max()));
        }
    } else if constexpr (std::is_floating_point_v<Value>) {
        bool read = true;
        value = duration ? parseDuration(text) : QByteArray::fromStdString(text).toDouble(&read);
        if (!read) {
            refuse(text, "a number such as 50 or 0.5");
        }
    } else {
        parseInto(value.emplace(), text, duration);
    }
}

template <typename Value>
Texts textsOf(const Value& value, bool duration) {
    if constexpr (std::is_same_v<Value, std::string>) {
        return value.empty() ? Texts() : Texts{value};
    } else if constexpr (std::is_same_v<Value, Paths>) {
        Texts texts(value.size());
        std::transform(value.begin(), value.end(), texts.begin(), pathText);
        return texts;
    } else if constexpr (std::is_same_v<Value, std::filesystem::path>) {
        return textsOf(pathText(value), duration);
    } else if constexpr (std::is_same_v<Value, bool>) {
        return {value ? "true" : "false"};
    } else if constexpr (std::is_arithmetic_v<Value>) {
        return {concat(value, duration ? "s" : "")};
    } else {
        return value ? textsOf(*value, duration) : Texts();
    }
}

template <typename Part, typename Value>
Option option(const char* group, const char* name, Value Part::* member, std::string placeholder, std::string help,
              Texts choices = {}) {
    const auto field = [member](auto& settings) -> auto& {
        if constexpr (std::is_same_v<Part, Budget>) {
            return settings.budget.*member;
        } else {
            return settings.options.*member;
        }
    };
    const bool duration = placeholder == "TIME";
    const Option::Kind kind = std::is_same_v<Value, bool>    ? Option::Kind::Flag
                              : std::is_same_v<Value, Paths> ? Option::Kind::Paths
                                                             : Option::Kind::Value;
    return {name,
            group,
            kind,
            std::move(placeholder),
            std::move(help),
            [=](Settings& settings, const std::string& text) { parseInto(field(settings), text, duration); },
            [=](const Settings& settings) { return textsOf(field(settings), duration); },
            std::move(choices)};
}

Option errorBudgetOption() {
    Option budget = option("Precision", "max-error", &TuningOptions::maxError, "E",
                           "Lower a model's precisions while its error stays under E, such as 0.05 or 5%");
    budget.set = [](Settings& settings, const std::string& text) {
        settings.options.maxError = parseErrorBudget(text);
    };
    return budget;
}

} // namespace

std::string Option::key() const {
    return join(split(name, '-'), "_");
}

const std::vector<Option>& optionTable() {
    using Options = TuningOptions;
    static const std::vector<Option> table = {
        option("Budget", "trials", &Budget::trials, "N", "Trials over all tasks, baselines included"),
        option("Budget", "trials-per-task", &Budget::trialsPerTask, "N", "Trials for each task"),
        option("Budget", "time", &Budget::seconds, "TIME", "For the whole run, such as 90s or 1h30m"),
        option("Budget", "early-stopping", &Budget::earlyStopping, "N", "End a task after N trials without a new best"),
        option("Search", "tuner", &Options::tuner, "NAME",
               concat("One of ", join(tunerNames(), ", "), " (default auto)"), tunerNames()),
        option("Search", "seed", &Options::seed, "N", "Seeds the tuner (default 0)"),
        option("Search", "warm-start", &Options::warmStart, "STUDY", "Learn from an earlier study; may be repeated"),
        errorBudgetOption(),
        option("Precision", "samples", &Options::samples, "FILE", "An .npz file with at least 8 samples of each input"),
        option("Kernels", "threads", &Options::threads, "N", "Threads of the kernel (default 1)"),
        option("Kernels", "target", &Options::target, "ISA",
               "Such as avx2, avx512vnni or neon (default: the CPU's best)",
               {nameOf(Isa::Sse2), nameOf(Isa::Avx2), nameOf(Isa::AvxVnni), nameOf(Isa::Avx512),
                nameOf(Isa::Avx512Vnni), nameOf(Isa::Neon), nameOf(Isa::Dotprod), nameOf(Isa::I8mm)}),
        option("Kernels", "winograd", &Options::winograd, "", "Allow (default) or forbid Winograd"),
        option("Kernels", "blas", &Options::blas, "",
               "Allow (default) or forbid calls to Accelerate, or to the settings' BLAS"),
        option("Kernels", "build", &Options::build, "NAME", "The build function: default, tar, ndk or your own",
               buildFunctionNames({})),
        option("Kernels", "jobs", &Options::jobs, "N", "Builder processes (default: one for each core)"),
        option("Kernels", "build-timeout", &Options::buildTimeoutSeconds, "TIME",
               "For each build (default 10s; a program's follows its baseline)"),
        option("Timing", "device", &Options::device, "KEY",
               "local (default), a GPU such as opencl:0, or a key in the settings file"),
        option("Timing", "run-timeout", &Options::runTimeoutSeconds, "TIME",
               "For each trial (default 10s, more if the baseline is slow)"),
        option("Timing", "cache", &Options::cache, "MODE",
               "warm, or model for cold weights (default: model for a model)", {"warm", "model"}),
        option("Timing", "number", &Options::number, "N", "Calls averaged into one sample (default: adaptive)"),
        option("Timing", "repeat", &Options::repeat, "N", "Samples for each trial (default: adaptive)"),
        option("Timing", "min-repeat-ms", &Options::minRepeatMs, "MS", "Add calls until a sample takes this long"),
        option("Timing", "cooldown", &Options::cooldownSeconds, "TIME", "Rest after each trial (default 0)"),
        option("Timing", "flush-cache", &Options::flushCache, "", "Flush the caches before each sample"),
    };
    return table;
}

const Option* findOption(std::string_view name) {
    const std::vector<Option>& table = optionTable();
    const auto found = std::find_if(table.begin(), table.end(),
                                    [&](const Option& option) { return option.name == name || option.key() == name; });
    return found == table.end() ? nullptr : &*found;
}

std::string settingsText(const TuningOptions& options) {
    auto json = nlohmann::ordered_json::object();
    for (const Option& option : optionTable()) {
        for (const std::string& text : option.get({{}, options})) {
            if (option.kind == Option::Kind::Paths) {
                json[option.key()].push_back(text);
            } else {
                json[option.key()] = text;
            }
        }
    }
    return jsonText(json);
}

TuningOptions optionsOf(const Run& run) {
    Settings settings;
    const auto json = nlohmann::ordered_json::parse(run.settings, nullptr, false);
    for (const Option& option : optionTable()) {
        if (const auto values = json.find(option.key()); values != json.end()) {
            for (const auto& value : *values) { // A lone value is its own only element.
                option.set(settings, value.is_string() ? value.get<std::string>() : value.dump());
            }
        }
    }
    return settings.options;
}

} // namespace tw
