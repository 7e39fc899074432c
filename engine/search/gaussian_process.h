#pragma once

#include "engine/search/encoding.h"

#include <vector>

namespace tw {

/// Regression with error bars. The kernel is rational quadratic, with a weight for each column. The linear
/// algebra is plain loops because a tuned library's sums, and so the search, would depend on the CPU.
class GaussianProcess {
public:
    using Rows = std::vector<std::vector<float>>;

    /// What is believed before any result is in.
    struct Beliefs {
        /// The sum of the weights, were all columns categorical, or were none. With little weight, effects add up.
        double choiceWeight;
        double numberWeight;
        /// Of the logarithm of a weight. If it is large, a few columns may matter far more than the rest.
        double weightVariance;
        /// Errors are taken to be logistic, of this scale for each modelled deviation. That is wider than modelled:
        /// timings surprise more often than a normal distribution allows.
        double scalePerDeviation;
    };
    static constexpr Beliefs fewKnobs{2, 2, 1, 0.7};
    static constexpr Beliefs manyKnobs{0.3, 16, 9, 2};

    GaussianProcess(std::vector<ModelColumn> columns, const Beliefs& beliefs);

    /// Takes the data, in time cubic in the rows. With `learn`, it also moves the columns' weights and the noise
    /// towards their most probable values, which costs some thirty times as much.
    void fit(const Rows& rows, const std::vector<float>& targets, bool learn);

    /// What the process believes about some rows. It must not outlive the process, or its next fit.
    class Forecast {
    public:
        Forecast(const GaussianProcess& process, const Rows& rows);

        const std::vector<float>& means() const { return means_; }

        /// For each row, by how much it is expected to beat the best so far.
        std::vector<double> expectedImprovements() const;

        /// Supposes that a row turned out as expected, so that a batch does not try the same idea twice.
        void suppose(std::size_t row);

    private:
        /// Subtracts what the earlier observations explain, and accounts for one more.
        void addObservation(std::vector<float> covariances, const std::vector<double>& shares, double deviation);

        const GaussianProcess& process_;
        /// Column by column.
        Rows cells_;
        std::vector<float> means_;
        std::vector<float> variances_;
        /// For each observation, its whitened covariance with each row.
        Rows whitened_;
        double best_;
    };

private:
    using Matrix = std::vector<std::vector<double>>;

    Rows byColumn(const Rows& rows) const;
    /// From one row to the first `count` of some rows that are given column by column.
    std::vector<float> squaredDistances(const std::vector<float>& row, const Rows& cells, std::size_t count) const;
    std::vector<float> covariances(const std::vector<float>& row, const Rows& cells, std::size_t count) const;
    void factorise();
    Matrix misfit() const;
    std::vector<double> gradient() const;

    std::vector<ModelColumn> columns_;
    Beliefs beliefs_;
    /// The logarithms of each column's weight, the signal's variance and the noise's variance.
    std::vector<double> priors_;
    std::vector<double> parameters_;
    std::vector<float> weights_;
    float signal_ = 1;
    double noise_ = 0;

    Rows rows_;
    Rows cells_;
    /// Standardised.
    std::vector<double> targets_;
    /// The covariance's lower Cholesky factor, and the targets multiplied by its inverse.
    Matrix factor_;
    std::vector<double> whitenedTargets_;
};

} // namespace tw
