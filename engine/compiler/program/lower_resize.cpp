// Resize and Upsample: every mode is a table of positions and weights for each axis, worked out here.
#include "engine/base/text.h"
#include "engine/compiler/program/lowering_rules.h"
#include "engine/compiler/program/taps.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

namespace tw::network {
namespace {

/// Whether a scale has so many digits that it stands for a number such as 1/3 or 0.6.
bool isRounded(double number) {
    constexpr int exactDigits = 16;
    int exponent = 0;
    const double digits = std::ldexp(std::frexp(number, &exponent), exactDigits);
    return number != std::floor(number) && digits != std::floor(digits);
}

/// Each position takes one division of exact numbers, so one that lies on a pixel, or halfway between two, is exact.
class Resampler {
public:
    Resampler(const NodeView& view, const ResizedAxis& axis)
        : view_(view), axis_(axis), size_(view.shape(0)[axis.axis].fixed()), legacy_(view.graph.opset < 11),
          mode_(view.text("mode", "nearest")),
          transform_(legacy_ ? "asymmetric" : view.text("coordinate_transformation_mode", "half_pixel")) {}

    bool crops() const { return transform_ == "tf_crop_and_resize"; }

    /// The part of the axis that a crop keeps, in fractions of it.
    void setRegion(double start, double end) {
        start_ = start;
        end_ = end;
    }

    /// The first output that is made from the input, and the end of them. A crop can reach beyond the input.
    std::pair<std::int64_t, std::int64_t> inside() const {
        requireFewTaps(axis_.size, 1);
        const auto isOutside = [&](std::int64_t output) {
            const bool inside = placeOf(output) >= 0 && placeOf(output) <= static_cast<double>(size_ - 1);
            return crops() && !inside;
        };
        std::int64_t first = 0;
        std::int64_t end = axis_.size;
        while (first < end && isOutside(first)) {
            ++first;
        }
        while (first < end && isOutside(end - 1)) {
            --end;
        }
        return {first, end};
    }

    /// For the outputs inside.
    Taps taps() const {
        const auto [first, end] = inside();
        const bool unchanged = axis_.scale() == 1 && !crops();
        Taps taps{.axis = axis_.axis, .period = period()};
        if (unchanged || mode_ == "nearest") {
            for (std::int64_t output = first; output < end; ++output) {
                taps.positions.push_back(unchanged ? output : clamped(nearestTo(placeOf(output))));
            }
            return taps;
        }
        if (mode_ != "linear" && mode_ != "bilinear" && mode_ != "cubic") {
            throw Unsupported(concat("has the unknown mode '", mode_, "'"));
        }
        // Antialiasing widens the filter by as much as the axis shrinks.
        const double squeeze = view_.integer("antialias", 0) != 0 ? std::min(axis_.scale(), 1.0) : 1;
        const double reach = std::ceil((mode_ == "cubic" ? 2 : 1) / squeeze);
        requireFewTaps(axis_.size, 2 * reach);
        taps.count = 2 * static_cast<std::int64_t>(reach);
        for (std::int64_t output = first; output < end; ++output) {
            addFiltered(taps, sourceOf<double>(output), squeeze);
        }
        return taps;
    }

private:
    /// The output's position in the input. The division by the scale has the given precision.
    template <typename Quotient>
    double sourceOf(std::int64_t output) const {
        const auto unscaled = [&](double length) -> double {
            return static_cast<Quotient>(length * axis_.from / axis_.to);
        };
        const auto x = static_cast<double>(output);
        const auto last = static_cast<double>(size_ - 1);
        const auto lastOutput = static_cast<double>(axis_.size - 1);
        if (transform_ == "half_pixel" || transform_ == "pytorch_half_pixel") {
            return transform_ == "half_pixel" || axis_.size > 1 ? unscaled(x + 0.5) - 0.5 : 0;
        }
        if (transform_ == "half_pixel_symmetric") {
            return last / 2 + unscaled(x - lastOutput / 2);
        }
        if (transform_ == "asymmetric" || transform_ == "tf_half_pixel_for_nn") {
            return unscaled(transform_ == "asymmetric" ? x : x + 0.5);
        }
        if (!alignsCorners()) {
            throw Unsupported(concat("has the unknown coordinate_transformation_mode '", transform_, "'"));
        }
        if (axis_.size == 1) {
            return crops() ? (start_ + end_) * last / 2 : 0;
        }
        return (start_ * (lastOutput - x) + end_ * x) * last / lastOutput;
    }

    /// The position, for decisions. Where it follows from a rounded scale it has no more digits than that, as in ONNX
    /// Runtime: with a scale of 0.33333334, output 1 is at 3 and not just before it.
    double placeOf(std::int64_t output) const {
        return isRounded(axis_.to) ? sourceOf<float>(output) : sourceOf<double>(output);
    }

    bool alignsCorners() const { return transform_ == "align_corners" || crops(); }

    /// The fewest outputs that span a whole number of pixels.
    std::int64_t period() const {
        const double outputs = alignsCorners() ? static_cast<double>(axis_.size - 1) : axis_.to;
        double pixels = alignsCorners() ? static_cast<double>(size_ - 1) * std::abs(end_ - start_) : axis_.from;
        // Euclid's algorithm is exact for floating-point numbers too.
        double divisor = outputs;
        while (pixels > 0 && std::isfinite(pixels)) {
            divisor = std::exchange(pixels, std::fmod(divisor, pixels));
        }
        const double period = outputs / divisor;
        return period >= 1 && period <= static_cast<double>(axis_.size) ? std::llround(period) : 1;
    }

    double nearestTo(double x) const {
        const std::string rule = !legacy_            ? view_.text("nearest_mode", "round_prefer_floor")
                                 : axis_.scale() < 1 ? "ceil"
                                                     : "floor";
        if (rule == "floor" || rule == "round_prefer_ceil") {
            return std::floor(rule == "floor" ? x : x + 0.5);
        }
        if (rule == "ceil" || rule == "round_prefer_floor") {
            return std::ceil(rule == "ceil" ? x : x - 0.5);
        }
        throw Unsupported(concat("has the unknown nearest_mode '", rule, "'"));
    }

    /// Also for a position that is not a number.
    std::int64_t clamped(double position) const {
        return position > 0 ? static_cast<std::int64_t>(std::min(position, static_cast<double>(size_ - 1))) : 0;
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
    ResizedAxis axis_;
    std::int64_t size_;
    /// Upsample, and Resize in opset 10, have one way to map positions and to round them.
    bool legacy_;
    std::string mode_, transform_;
    double start_ = 0, end_ = 1;
};

/// Filters along the last axis first, if there is another to filter along and that makes fewer taps in all.
View filteredAlongLines(Lowering& lowering, const View& source, std::vector<Taps>& taps, const Shape& result) {
    const auto lines = std::ranges::max_element(taps, {}, &Taps::axis);
    if (lines == taps.end() || source.type != ElementType::F32 || !isFixed(result)) {
        return source;
    }
    std::int64_t together = 1;
    for (const Taps& along : taps) {
        together *= along.count;
    }
    Shape shape = source.shape;
    shape[lines->axis] = lines->outputs();
    const auto cost = [](const Shape& outputs, std::int64_t count) {
        return static_cast<double>(elementsOf(outputs).most()) * static_cast<double>(count + 1);
    };
    if (cost(shape, lines->count) + cost(result, together / lines->count) >= cost(result, together)) {
        return source;
    }
    View filtered = lowering.allocate(shape, Operand(source).order());
    storeOverTaps(lowering, filtered, source, {*lines});
    taps.erase(lines);
    return filtered;
}

} // namespace

void lowerResize(Lowering& lowering) {
    const NodeView view = lowering.node();
    const std::vector<ResizedAxis> axes = resizedAxesOf(view);
    std::vector<Taps> taps;
    Shape inside = lowering.outputShape();
    Shape before(inside.size());
    for (const ResizedAxis& axis : axes) {
        Resampler resampler(view, axis);
        if (resampler.crops()) {
            const Tensor& region = view.constant(1);
            view.require(region.size() == 2 * axes.size(), "does not have a start and an end for each axis");
            resampler.setRegion(region.at(axis.position), region.at(axes.size() + axis.position));
        }
        const Taps& along = taps.emplace_back(resampler.taps());
        before[along.axis] = resampler.inside().first;
        inside[along.axis] = along.outputs();
    }
    View source = lowering.storedInput(0);
    const std::size_t passes = taps.size();
    source = filteredAlongLines(lowering, source, taps, inside);
    // The smaller tensor is the cheaper one to transpose.
    if (taps.size() < passes && lowering.demandOf(view.node.outputs.front()).rowMajor) {
        source = lowering.dense(source, rowMajor(inside.size()));
    }
    const View output = lowering.allocateOutput(Operand(source).order());
    const float outside = view.node.attributeOr("extrapolation_value", 0.0F);
    storeOverTaps(lowering, fillAround(lowering, output, inside, before, outside), source, taps);
    lowering.setOutput(output);
}

} // namespace tw::network
