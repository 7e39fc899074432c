#include "engine/search/tuner.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/search/basic_tuner.h"

namespace tw {

using TunerMaker = std::unique_ptr<Tuner>(Space, TunerOptions);

// Each is defined in a file of its own.
TunerMaker makeAutoTuner, makeXgbTuner, makeGeneticTuner, makeGridTuner;

namespace {

std::unique_ptr<Tuner> makeRandomTuner(Space space, TunerOptions options) {
    return std::make_unique<BasicTuner>(std::move(space), std::move(options));
}

struct NamedTuner {
    std::string_view name;
    TunerMaker* make;
};

constexpr NamedTuner tuners[] = {
    {"auto", makeAutoTuner},     {"xgb", makeXgbTuner},   {"ga", makeGeneticTuner},
    {"random", makeRandomTuner}, {"grid", makeGridTuner},
};

} // namespace

std::vector<std::string> tunerNames() {
    return transformed(tuners, [](const NamedTuner& tuner) { return std::string(tuner.name); });
}

std::unique_ptr<Tuner> makeTuner(std::string_view name, Space space, TunerOptions options) {
    for (const Knob& knob : space.knobs) {
        if (knob.values.empty()) {
            throw InputError("empty_space", concat("The knob '", knob.name, "' has no values; give it at least one."));
        }
    }
    for (const NamedTuner& tuner : tuners) {
        if (tuner.name == name) {
            return tuner.make(std::move(space), std::move(options));
        }
    }
    throw InputError("unknown_tuner",
                     concat("'", name, "' is not a tuner; use one of ", join(tunerNames(), ", "), "."));
}

} // namespace tw
