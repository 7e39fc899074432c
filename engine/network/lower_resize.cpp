// Resize and Upsample: every mode is a table of positions and weights for each axis, worked out here.
#include "engine/network/lowering_rules.h"
#include "engine/task/text.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace tw::network {
namespace {

using graph::NodeView;

/// Positions are floats, as in other runtimes, so that one halfway between two pixels falls the same way.
class Resampler {
public:
    Resampler(const NodeView& view, const graph::ResizedAxis& axis)
        : view_(view), axis_(axis), size_(view.shape(0)[axis.axis]), legacy_(view.graph.opset < 11),
          mode_(view.text("mode", "nearest")),
          transform_(legacy_ ? "asymmetric" : view.text("coordinate_transformation_mode", "half_pixel")) {}

    bool crops() const { return transform_ == "tf_crop_and_resize"; }

    /// The part of the axis that a crop keeps, in fractions of it.
    void setRegion(float start, float end) {
        start_ = start;
        end_ = end;
    }

    Taps taps() const {
        if (axis_.scale == 1 && !crops()) {
            return nearestTaps([](std::int64_t output) { return static_cast<float>(output); });
        }
        if (mode_ == "nearest") {
            return nearestTaps([this](std::int64_t output) { return nearestTo(sourceOf(output)); });
        }
        if (mode_ != "linear" && mode_ != "bilinear" && mode_ != "cubic") {
            throw Unsupported(concat("has the unknown mode '", mode_, "'"));
        }
        // Antialiasing widens the filter by as much as the axis shrinks.
        const double squeeze = view_.integer("antialias", 0) != 0 ? std::min(axis_.scale, 1.0F) : 1;
        const double reach = std::ceil((mode_ == "cubic" ? 2 : 1) / squeeze);
        requireFewTaps(axis_.size, 2 * reach);
        Taps taps{axis_.axis, 2 * static_cast<std::int64_t>(reach)};
        for (std::int64_t output = 0; output < axis_.size; ++output) {
            addFiltered(taps, sourceOf(output), squeeze);
        }
        return taps;
    }

    /// For each output, 1 if it lies within the input and otherwise 0.
    std::vector<float> inside() const {
        std::vector<float> flags;
        flags.reserve(axis_.size);
        for (std::int64_t output = 0; output < axis_.size; ++output) {
            flags.push_back(sourceOf(output) >= 0 && sourceOf(output) <= static_cast<float>(size_ - 1) ? 1 : 0);
        }
        return flags;
    }

private:
    float sourceOf(std::int64_t output) const {
        const auto x = static_cast<float>(output);
        const auto from = static_cast<float>(size_);
        const float centred = (x + 0.5F) / axis_.scale - 0.5F;
        if (transform_ == "half_pixel" || transform_ == "pytorch_half_pixel") {
            return transform_ == "half_pixel" || axis_.size > 1 ? centred : 0;
        }
        if (transform_ == "half_pixel_symmetric") {
            return from / 2 * (1 - static_cast<float>(axis_.size) / axis_.exactSize) + centred;
        }
        if (transform_ == "asymmetric" || transform_ == "tf_half_pixel_for_nn") {
            return (transform_ == "asymmetric" ? x : x + 0.5F) / axis_.scale;
        }
        if (transform_ != "align_corners" && !crops()) {
            throw Unsupported(concat("has the unknown coordinate_transformation_mode '", transform_, "'"));
        }
        if (axis_.size == 1) {
            return crops() ? (start_ + end_) / 2 * (from - 1) : 0;
        }
        return start_ * (from - 1) + x * (end_ - start_) * (from - 1) / static_cast<float>(axis_.size - 1);
    }

    float nearestTo(float x) const {
        const std::string rule = !legacy_          ? view_.text("nearest_mode", "round_prefer_floor")
                                 : axis_.scale < 1 ? "ceil"
                                                   : "floor";
        if (rule == "floor" || rule == "round_prefer_ceil") {
            return std::floor(rule == "floor" ? x : x + 0.5F);
        }
        if (rule == "ceil" || rule == "round_prefer_floor") {
            return std::ceil(rule == "ceil" ? x : x - 0.5F);
        }
        throw Unsupported(concat("has the unknown nearest_mode '", rule, "'"));
    }

    /// Also for a position that is not a number.
    std::int64_t clamped(double position) const {
        return position > 0 ? static_cast<std::int64_t>(std::min(position, static_cast<double>(size_ - 1))) : 0;
    }

    Taps nearestTaps(const std::function<float(std::int64_t)>& positionOf) const {
        requireFewTaps(axis_.size, 1);
        Taps taps{axis_.axis};
        for (std::int64_t output = 0; output < axis_.size; ++output) {
            taps.positions.push_back(clamped(positionOf(output)));
        }
        return taps;
    }

    double filter(double distance) const {
        if (mode_ != "cubic") {
            return std::max(0.0, 1 - distance);
        }
        const double a = view_.node.attributeOr("cubic_coeff_a", -0.75F);
        if (distance <= 1) {
            return ((a + 2) * distance - (a + 3)) * distance * distance + 1;
        }
        return distance < 2 ? a * (((distance - 5) * distance + 8) * distance - 4) : 0;
    }

    void addFiltered(Taps& taps, double centre, double squeeze) const {
        const bool excludesOutside = view_.integer("exclude_outside", 0) != 0;
        const std::int64_t before = taps.count / 2 - 1;
        for (std::int64_t tap = 0; tap < taps.count; ++tap) {
            const double position = std::floor(centre) + static_cast<double>(tap - before);
            const bool excluded = excludesOutside && (position < 0 || position >= static_cast<double>(size_));
            taps.positions.push_back(clamped(position));
            taps.weights.push_back(excluded ? 0 : static_cast<float>(filter(std::abs(position - centre) * squeeze)));
        }
        const auto weights = std::span(taps.weights).last(static_cast<std::size_t>(taps.count));
        const float sum = std::accumulate(weights.begin(), weights.end(), 0.0F);
        for (float& weight : weights) {
            weight = sum == 0 ? 0 : weight / sum;
        }
    }

    const NodeView& view_;
    graph::ResizedAxis axis_;
    std::int64_t size_;
    /// Upsample, and Resize in opset 10, have one way to map positions and to round them.
    bool legacy_;
    std::string mode_, transform_;
    float start_ = 0, end_ = 1;
};

} // namespace

void lowerResize(Lowering& lowering) {
    const NodeView view = lowering.node();
    const View source = lowering.storedInput(0);
    const View output = lowering.allocateOutput(Operand(source).order());
    const std::vector<graph::ResizedAxis> axes = graph::resizedAxesOf(view);
    std::vector<Taps> taps;
    Formula inside = 1;
    for (std::size_t index = 0; index < axes.size(); ++index) {
        Resampler resampler(view, axes[index]);
        if (resampler.crops()) {
            const std::vector<float>& region = view.constant(1).floats;
            view.require(region.size() == 2 * axes.size(), "does not have a start and an end for each axis");
            resampler.setRegion(region[index], region[axes.size() + index]);
        }
        taps.push_back(resampler.taps());
        if (resampler.crops()) {
            Shape shape(output.shape.size(), 1);
            shape[axes[index].axis] = axes[index].size;
            inside = inside * broadcastTo(lowering.constant(resampler.inside(), shape), output.shape);
        }
    }
    LoopNest nest = overTaps(lowering, output, source, taps);
    if (!inside.reads().empty()) {
        nest.result = ifLess(0, inside, nest.result, view.node.attributeOr("extrapolation_value", 0.0F));
    }
    lowering.add(std::move(nest));
    lowering.setOutput(output);
}

} // namespace tw::network
