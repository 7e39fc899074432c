#pragma once

#include "engine/tuning/options/options.h"

#include <functional>

// The one list of tuning options, for the command line, the settings file and the study alike.
namespace tw {

struct Settings {
    Budget budget;
    TuningOptions options;
};

struct Option {
    enum class Kind { Value, Flag, Paths };

    /// Such as "run-timeout". Files spell it with underscores.
    std::string name;
    /// "Budget", "Search", "Precision", "Kernels" or "Timing".
    std::string group;
    Kind kind = Kind::Value;
    /// Stands for the value in help, such as "N".
    std::string placeholder;
    std::string help;

    /// Throws InputError for text of the wrong form. A flag takes "true" or "false"; a path is appended.
    std::function<void(Settings&, const std::string&)> set;
    /// The texts that `set` reads back: none for what is unset.
    std::function<std::vector<std::string>(const Settings&)> get;

    /// The values on offer, where there is a fixed set. A settings file may add build functions to them.
    std::vector<std::string> choices = {};

    std::string key() const;
};

const std::vector<Option>& optionTable();

/// By its name or its key; null if there is none.
const Option* findOption(std::string_view name);

/// As a JSON object, for the study.
std::string settingsText(const TuningOptions& options);

/// Throws InputError for a value that cannot be read. Keys of later versions are ignored.
TuningOptions optionsOf(const Run& run);

} // namespace tw
