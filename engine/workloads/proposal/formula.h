#pragma once

#include <optional>
#include <string>
#include <vector>

namespace tw::proposal {

/// A number that was found with these values of the parameters.
struct Sample {
    std::vector<double> values;
    double result = 0;
};

/// factor × Π (parameter + margin) + Σ weight × parameter + constant. Parameters go by their positions.
struct Formula {
    double factor = 0;
    std::vector<std::size_t> product;
    double margin = 0;
    std::vector<std::pair<std::size_t, double>> sum;
    double constant = 0;

    double at(const std::vector<double>& values) const;
    bool isConstant() const { return factor == 0 && sum.empty(); }
    /// As a kernel file takes it: a number, or an expression in quotes.
    std::string literal(const std::vector<std::string>& names) const;
};

// Each parameter that matters is, in one sample, twice what it is in the first.

/// The simplest formula that is at least each result, and not much more.
std::optional<Formula> boundOf(const std::vector<Sample>& samples);
/// A product that is within a few percent of each result.
std::optional<Formula> estimateOf(const std::vector<Sample>& samples);

} // namespace tw::proposal
