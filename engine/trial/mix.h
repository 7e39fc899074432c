#pragma once

#include "engine/trial/operator.h"

#include <array>
#include <optional>
#include <string>
#include <vector>

// What the search for a model's precisions measures. Times are those of the baseline kernels.
namespace tw {

/// One for each of graph::Model::layers.
using Precisions = std::vector<Precision>;

/// Those that a search chooses among.
inline constexpr std::array searchedPrecisions = {Precision::F32, Precision::F16, Precision::W8, Precision::W4,
                                                  Precision::I8};

/// A layer in one precision.
struct Variant {
    Precision precision = Precision::F32;
    /// In its place in the model.
    double seconds = 0;
    /// The model's error with nothing else lowered. It is measured only for a variant that saves time.
    std::optional<double> sensitivity;

    bool operator==(const Variant&) const = default;
};

struct MixLayer {
    /// Of its node.
    std::string name;
    /// Float32 first.
    std::vector<Variant> variants;

    /// Null if the layer cannot have that precision.
    const Variant* find(Precision precision) const;
    bool operator==(const MixLayer&) const = default;
};

/// A model with a precision for each layer.
struct Mix {
    Precisions precisions;
    /// The largest, over the measuring samples and the outputs, of |found - float32's| / |float32's|. Infinite for a
    /// NaN.
    double error = 0;
    /// Of one pass: float32's, times the ratio that the two showed when they were timed in turn.
    double seconds = 0;
    std::int64_t weightBytes = 0;
    /// See reachOf. This is what must lie within a budget.
    double reach = 0;

    bool operator==(const Mix&) const = default;
};

/// The error that further inputs may show, given each sample's. It exceeds the largest, the more so the fewer they are
/// and the more they differ.
double reachOf(std::vector<double> errors);

bool lowersAny(const Precisions& precisions);

/// Such as "12 i8, 3 w8, 2 f32".
std::string summaryOf(const Precisions& precisions);

/// Of what nameOf gives; nothing for another text.
std::optional<Precision> precisionNamed(std::string_view name);

/// From such as "0.05" or "5%". Throws InputError.
double parseErrorBudget(std::string_view text);

/// Such as "4.25%".
std::string errorPercentText(double error);

} // namespace tw
