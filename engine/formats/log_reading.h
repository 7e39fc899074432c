#pragma once

#include "engine/formats/tuning_log.h"

#include <nlohmann/json.hpp>

#include <stdexcept>

// What the readers of other tuners' logs share.
namespace tw {

/// Why one record cannot be used.
class DamagedRecord : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Reads the JSON value at `position` and moves past it. Throws DamagedRecord, leaving `position` alone.
nlohmann::json readJson(std::string_view text, std::size_t& position);

/// Moves past white space, commas, byte order marks and comments that start with '#' or two slashes.
void skipFiller(std::string_view text, std::size_t& position);

/// Finds the numbers of lines, quickly if the positions do not fall.
class LineCounter {
public:
    explicit LineCounter(std::string_view text) : text_(text) {}
    std::int64_t lineAt(std::size_t position);

private:
    std::string_view text_;
    std::size_t position_ = 0;
    std::int64_t line_ = 1;
};

/// Whole numbers and booleans become integers; a list becomes its JSON text.
KnobValue knobValueOf(const nlohmann::json& value);

LogTask logTask(std::string name, const nlohmann::json& arguments, std::string target);

/// Each gives nothing if the text is not of its format.
std::optional<TuningLog> readAutoTvmLog(std::string_view text);
std::optional<TuningLog> readKernelTunerCache(std::string_view text);

} // namespace tw
