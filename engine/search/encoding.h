#pragma once

#include "engine/trial/space.h"

#include <vector>

namespace tw {

/// The numbers in a knob's value: the value itself, or those written in a text such as "4x16" or "[-1,8]".
/// The tuners take no dash in a text for a sign.
std::vector<double> numbersIn(const KnobValue& value, bool withSigns = false);

struct ModelColumn {
    /// If so, values are only ever the same or different. Otherwise they lie between about 0 and 1.
    bool categorical = false;
    /// How much it is expected to matter before any result is in.
    double relevance = 1;
};

/// Describes points to the models. A knob gives its identity, and for each number in it the magnitude and
/// whether it is a power of two. The space's features follow.
class Encoding {
public:
    /// The space must outlive this.
    explicit Encoding(const Space& space);

    const std::vector<ModelColumn>& columns() const { return columns_; }
    std::vector<float> rowOf(const Point& point) const;
    std::vector<std::vector<float>> rowsOf(const std::vector<Point>& points) const;

private:
    struct KnobColumn {
        std::size_t knob = 0;
        /// For each of the knob's values.
        std::vector<float> cells;
    };
    struct FeatureColumn {
        std::size_t feature = 0;
        float lowest = 0;
        float range = 1;
    };

    void addKnob(std::size_t knob);
    void addRange(std::size_t knob);
    void addNumbers(std::size_t knob, const std::vector<double>& numbers);
    void addColumn(std::size_t knob, std::vector<float> cells, ModelColumn column);
    void addFeatures();

    const Space& space_;
    std::vector<ModelColumn> columns_;
    std::vector<KnobColumn> knobColumns_;
    std::vector<FeatureColumn> featureColumns_;
};

} // namespace tw
