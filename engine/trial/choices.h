#pragma once

#include "engine/trial/space.h"

#include <string_view>

// Knob values that a person has chosen. All of these throw InputError, naming the knob, value or rule at fault.
namespace tw {

/// `config` with the knobs that text such as "unroll=4,order=rows" names set or added. A value may hold commas.
Config withChoices(const Space& space, Config config, std::string_view text);

/// The baseline, with the knobs that the text names changed. It may break a rule.
Point parsePoint(const Space& space, std::string_view text);

/// `pins` without the knobs that text such as "unroll,order" names; without any, if it names none.
Config withoutKnobs(const Space& space, Config pins, std::string_view text);

/// The valid config that the text makes of `base`, or of the baseline if `base` is none of this space's.
Config editedConfig(const Space& space, const Config& base, std::string_view text);

/// The part of the space that agrees with the pins. It first suggests `best` and the baseline with the pins' values.
Space pinnedSpace(Space space, const Config& pins, const Config& best);

/// How a user has changed a space in mid-run.
struct SpaceEdits {
    /// A knob may have several values in each of these.
    Config added;
    Config excluded;
    std::vector<std::string> constraints;

    bool operator==(const SpaceEdits&) const = default;
};

/// Such as "without TILE=48; with TILE=96; where TILE <= n". Empty if there are none.
std::string textOf(const SpaceEdits& edits);

enum class NewValues { Refuse, Allow };

/// The values that text such as "TILE=16,32,UNROLL=4" names.
Config valuesIn(const Space& space, std::string_view text, NewValues newValues = NewValues::Refuse);

bool hasValue(const Space& space, const Config::value_type& setting);

bool agreesWith(const Config& config, const Config& pins);

} // namespace tw
