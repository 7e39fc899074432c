#pragma once

#include "engine/trial/mix.h"
#include "engine/trial/target.h"

namespace tw {

/// What has been measured of one model on one set of samples, on one machine. It serves any budget.
struct PrecisionSearch {
    /// A hash of all that the figures depend on.
    std::string key;
    std::string cpu;
    Target target;
    int threads = 1;
    /// How many samples set the ranges, and how many others measure errors.
    std::int64_t calibrating = 0, measuring = 0;
    /// Empty until their variants are timed.
    std::vector<MixLayer> layers;
    /// In the order measured, float32 first. Users number them from 1.
    std::vector<Mix> mixes;

    /// A position in `mixes`, which must not be empty. The smaller error wins a tie.
    std::size_t fastestWithin(double maxError) const;
    /// Those that no other beats in both error and time, by ascending error.
    std::vector<std::size_t> frontier() const;
    std::optional<std::size_t> positionOf(const Precisions& precisions) const;
    /// Such as "Mix 7: 12 i8, 2 f32 · error 3.1% · 21 ms · 58.0 MB".
    std::string captionOf(std::size_t mix) const;
    double speedupOf(const Mix& mix) const { return mixes.front().seconds / mix.seconds; }

    bool operator==(const PrecisionSearch&) const = default;
};

/// A search, as one run's budget sees it.
struct MixResults {
    PrecisionSearch search;
    double maxError = 0;
    /// The mix that the run tunes. Nothing until the search has ended.
    std::optional<std::size_t> chosen;

    bool admits(const Mix& mix) const { return mix.reach <= maxError; }
    /// "chosen", "within budget", "too close" or "over budget".
    std::string verdictOf(std::size_t mix) const;
    /// Such as "Mix 7 (12 i8, 2 f32) has an error of 3.1% on 4 samples".
    std::string errorSentence(std::size_t mix) const;
    /// Says why a mix must stay under the budget.
    std::string marginSentence() const;
    /// Which mix was chosen, and why.
    std::string outcome() const;

    bool operator==(const MixResults&) const = default;
};

/// Such as "0.4%". For a float32 layer it is that of its fastest measured variant, such as "3% as i8", which tells why
/// it stayed. Empty if it was not measured.
std::string sensitivityText(const MixLayer& layer, Precision precision);

/// Such as "1.2 MB".
std::string fileSizeText(std::int64_t bytes);

} // namespace tw
