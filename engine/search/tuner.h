#pragma once

#include "engine/search/transfer_model.h"
#include "engine/trial/space.h"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tw {

struct TunerOptions {
    std::uint64_t seed = 0;

    /// Optional, and shared by a run's tuners. Each adds what it observes, and `auto` and `xgb` consult it.
    std::shared_ptr<TransferModel> transfer;

    /// What this tuner's results are called in `transfer`, such as the task's id.
    std::string task;

    /// Optional. Every valid point, for a space that is known as a list and too sparse to sample.
    std::vector<Point> validPoints;
};

/// Chooses which points of one space to try. The same seed and the same calls give the same proposals.
class Tuner {
public:
    virtual ~Tuner() = default;

    /// Up to `count` valid points that were never proposed, reserved or observed. Results may be outstanding.
    /// Fewer means that the space is exhausted. The baseline is the caller's to try: reserve or observe it first.
    virtual std::vector<Point> propose(int count) = 0;

    /// A point's time, or nothing if it failed. The point need not have been proposed, nor meet a constraint that
    /// was added since it was tried. A second result for a point replaces the first. Cheap: models are fitted later.
    virtual void observe(const Point& point, std::optional<double> seconds) = 0;

    /// Keeps a point that the caller is trying out of the proposals.
    virtual void reserve(const Point& point) = 0;
};

std::vector<std::string> tunerNames();

/// To pin a knob, add a constraint, make a new tuner and let it observe the history.
/// Throws InputError: "unknown_tuner", or "empty_space", which names the constraints that conflict.
std::unique_ptr<Tuner> makeTuner(std::string_view name, Space space, TunerOptions options = {});

} // namespace tw
