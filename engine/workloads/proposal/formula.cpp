#include "engine/workloads/proposal/formula.h"

#include "engine/base/qt/toml_edit.h"

#include <algorithm>
#include <cmath>

namespace tw::proposal {
namespace {

/// For each parameter, the sample in which it alone is doubled.
std::vector<std::pair<std::size_t, const Sample*>> doublingsIn(const std::vector<Sample>& samples) {
    std::vector<std::pair<std::size_t, const Sample*>> found;
    for (std::size_t at = 0; at < samples[0].values.size(); ++at) {
        std::vector<double> values = samples[0].values;
        values[at] *= 2;
        const auto sample = std::ranges::find(samples, values, &Sample::values);
        if (sample != samples.end() && sample->result != samples[0].result) {
            found.emplace_back(at, &*sample);
        }
    }
    return found;
}

/// With the power of each parameter by which the result grows, and a factor of one.
Formula leadingProduct(const std::vector<Sample>& samples) {
    Formula formula{.factor = 1};
    for (const auto& [at, sample] : doublingsIn(samples)) {
        const double power = std::round(std::log2(sample->result / samples[0].result));
        formula.product.insert(formula.product.end(), power >= 1 && power <= 4 ? static_cast<std::size_t>(power) : 0,
                               at);
    }
    return formula;
}

/// Whole, or one over a whole number.
std::vector<double> factorsAround(double ratio) {
    return ratio >= 1 ? std::vector{std::floor(ratio), std::ceil(ratio)}
                      : std::vector{1 / std::ceil(1 / ratio), 1 / std::floor(1 / ratio)};
}

/// Adds to it what is needed for each parameter outside the product, and for the first sample.
Formula completed(Formula formula, const std::vector<Sample>& samples) {
    const auto rest = [bare = formula](const Sample& sample) { return sample.result - bare.at(sample.values); };
    for (const auto& [at, sample] : doublingsIn(samples)) {
        if (const double weight = std::round((rest(*sample) - rest(samples[0])) / samples[0].values[at]); weight != 0) {
            formula.sum.emplace_back(at, weight);
        }
    }
    formula.constant = samples[0].result - formula.at(samples[0].values);
    return formula;
}

bool fits(const Formula& formula, const std::vector<Sample>& samples, double least, double most) {
    return std::ranges::all_of(samples, [&](const Sample& sample) {
        const double value = formula.at(sample.values);
        return value >= least * sample.result && value <= most * sample.result;
    });
}

} // namespace

double Formula::at(const std::vector<double>& values) const {
    double total = factor;
    for (const std::size_t parameter : product) {
        total *= values[parameter] + margin;
    }
    total = std::floor(total + 1e-6) + constant;
    for (const auto& [parameter, weight] : sum) {
        total += weight * values[parameter];
    }
    return total;
}

std::string Formula::literal(const std::vector<std::string>& names) const {
    const auto whole = [](double number) { return concat(std::llround(number)); };
    if (isConstant()) {
        return whole(constant);
    }
    std::string text;
    const auto add = [&](double weight, const std::string& term) {
        const std::string size = whole(std::abs(weight));
        text += concat(weight < 0     ? " - "
                       : text.empty() ? ""
                                      : " + ",
                       term.empty()  ? size
                       : size == "1" ? term
                                     : concat(size, " * ", term));
    };
    if (factor > 0) {
        add(std::max(1.0, factor), join(product, " * ", [&](std::size_t at) {
                return margin == 0 ? names[at] : concat("(", names[at], " + ", whole(margin), ")");
            }));
        text += factor < 1 ? " // " + whole(1 / factor) : "";
    }
    for (const auto& [parameter, weight] : sum) {
        add(weight, names[parameter]);
    }
    if (constant != 0) {
        add(constant, "");
    }
    return tomlLiteral(trimmed(text));
}

std::optional<Formula> boundOf(const std::vector<Sample>& samples) {
    const Sample& own = samples[0];
    Formula product = leadingProduct(samples);
    const std::vector<double> factors =
        product.product.empty() ? std::vector<double>() : factorsAround(own.result / product.at(own.values));
    // A halo or the padding of the last row is left alone, but belongs to the buffer.
    for (const double factor : factors) {
        product.factor = factor;
        if (fits(product, samples, 1, 1.25)) {
            return product;
        }
    }
    if (Formula linear = completed({}, samples); fits(linear, samples, 1, 1)) {
        return linear;
    }
    for (const double margin : {0, 1, 2, 4, 8, 16}) {
        for (const double factor : factors) {
            product.factor = factor;
            product.margin = margin;
            if (margin > 0 && fits(product, samples, 1, 1.1)) {
                return product;
            }
            if (Formula exact = completed(product, samples); fits(exact, samples, 1, 1)) {
                return exact;
            }
        }
    }
    // Every parameter that makes it grow at all, with room to spare.
    for (const bool takesAll : {false, true}) {
        product = leadingProduct(samples);
        for (const auto& [at, sample] : takesAll ? doublingsIn(samples) : decltype(doublingsIn(samples))()) {
            if (sample->result > own.result && std::ranges::count(product.product, at) == 0) {
                product.product.push_back(at);
            }
        }
        double ratio = 0;
        for (const Sample& sample : samples) {
            ratio = std::max(ratio, sample.result / product.at(sample.values));
        }
        product.factor = factorsAround(ratio).back();
        if (!product.product.empty() && fits(product, samples, 1, 4)) {
            return product;
        }
    }
    return std::nullopt;
}

std::optional<Formula> estimateOf(const std::vector<Sample>& samples) {
    Formula product = leadingProduct(samples);
    if (product.product.empty()) {
        return std::nullopt;
    }
    const double ratio = samples[0].result / product.at(samples[0].values);
    product.factor = ratio >= 1 ? std::round(ratio) : 1 / std::round(1 / ratio);
    return fits(product, samples, 0.94, 1.06) ? std::optional(product) : std::nullopt;
}

} // namespace tw::proposal
