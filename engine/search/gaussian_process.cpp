#include "engine/search/gaussian_process.h"

#include "engine/base/text.h"
#include "engine/search/portable_math.h"

#include <array>
#include <numeric>

namespace tw {
namespace {

/// The prior variance of the targets' common level.
constexpr float levelVariance = 1;
/// The priors are log-normal. The noise's lies about this, with a deviation of 1.
constexpr double usualNoise = 0.01;
/// Keeps the covariance well conditioned in single precision.
constexpr double leastNoise = 1e-3;

/// Four running sums, so that the additions need not wait for one another.
double dot(const std::vector<double>& a, const std::vector<double>& b, std::size_t count) {
    std::array<double, 4> sums{};
    std::size_t index = 0;
    for (; index + sums.size() <= count; index += sums.size()) {
        for (std::size_t lane = 0; lane < sums.size(); ++lane) {
            sums[lane] += a[index + lane] * b[index + lane];
        }
    }
    for (; index < count; ++index) {
        sums[0] += a[index] * b[index];
    }
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

template <typename Number>
void addScaled(std::vector<Number>& sums, const std::vector<Number>& terms, Number factor, std::size_t count) {
    for (std::size_t index = 0; index < count; ++index) {
        sums[index] += factor * terms[index];
    }
}

float squaredGap(bool categorical, float a, float b) {
    const float square = (a - b) * (a - b);
    return categorical ? (a == b ? 0.0F : 1.0F) : square;
}

std::vector<double> standardised(const std::vector<float>& values) {
    const auto count = static_cast<double>(values.size());
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
    std::vector<double> result = transformed(values, [&](const float value) { return value - mean; });
    const double deviation = std::max(std::sqrt(dot(result, result, result.size()) / count), 1e-9);
    for (double& value : result) {
        value /= deviation;
    }
    return result;
}

} // namespace

GaussianProcess::GaussianProcess(std::vector<ModelColumn> columns, const Beliefs& beliefs)
    : columns_(std::move(columns)), beliefs_(beliefs) {
    double relevance = 0;
    for (const ModelColumn& column : columns_) {
        relevance += column.relevance;
    }
    for (const ModelColumn& column : columns_) {
        const double totalWeight = column.categorical ? beliefs.choiceWeight : beliefs.numberWeight;
        priors_.push_back(portableLog(totalWeight * column.relevance / relevance));
    }
    priors_.push_back(0);
    priors_.push_back(portableLog(usualNoise));
    parameters_ = priors_;
}

void GaussianProcess::fit(const Rows& rows, const std::vector<float>& targets, bool learn) {
    rows_ = rows;
    cells_ = byColumn(rows);
    targets_ = standardised(targets);
    factorise();
    if (!learn) {
        return;
    }
    // Resilient propagation: a step follows the gradient's sign, and shrinks when that flips.
    constexpr int rounds = 8;
    std::vector<double> steps(parameters_.size(), 0.3);
    std::vector<double> previous(parameters_.size());
    for (int round = 0; round < rounds; ++round) {
        const std::vector<double> slopes = gradient();
        for (std::size_t index = 0; index < parameters_.size(); ++index) {
            steps[index] *= slopes[index] * previous[index] < 0 ? 0.5 : 1.2;
            parameters_[index] += std::copysign(steps[index], slopes[index]);
        }
        previous = slopes;
        factorise();
    }
}

GaussianProcess::Rows GaussianProcess::byColumn(const Rows& rows) const {
    Rows cells(columns_.size(), std::vector<float>(rows.size()));
    for (std::size_t row = 0; row < rows.size(); ++row) {
        for (std::size_t column = 0; column < columns_.size(); ++column) {
            cells[column][row] = rows[row][column];
        }
    }
    return cells;
}

std::vector<float> GaussianProcess::squaredDistances(const std::vector<float>& row, const Rows& cells,
                                                     std::size_t count) const {
    std::vector<float> distances(count);
    for (std::size_t column = 0; column < columns_.size(); ++column) {
        const float weight = weights_[column];
        const float own = row[column];
        const std::vector<float>& others = cells[column];
        if (columns_[column].categorical) {
            for (std::size_t other = 0; other < count; ++other) {
                distances[other] += own == others[other] ? 0.0F : weight;
            }
        } else {
            for (std::size_t other = 0; other < count; ++other) {
                distances[other] += weight * squaredGap(false, own, others[other]);
            }
        }
    }
    return distances;
}

std::vector<float> GaussianProcess::covariances(const std::vector<float>& row, const Rows& cells,
                                                std::size_t count) const {
    std::vector<float> values = squaredDistances(row, cells, count);
    const float signal = signal_;
    for (float& value : values) {
        value = levelVariance + signal / ((1 + value) * (1 + value));
    }
    return values;
}

void GaussianProcess::factorise() {
    weights_.clear();
    for (std::size_t column = 0; column < columns_.size(); ++column) {
        weights_.push_back(static_cast<float>(portableExp(parameters_[column])));
    }
    signal_ = static_cast<float>(portableExp(parameters_[columns_.size()]));
    noise_ = leastNoise + portableExp(parameters_.back());

    factor_.resize(rows_.size());
    whitenedTargets_.resize(rows_.size());
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        const std::vector<float> covariance = covariances(rows_[row], cells_, row + 1);
        std::vector<double>& line = factor_[row];
        line.resize(row + 1);
        for (std::size_t other = 0; other < row; ++other) {
            line[other] = (covariance[other] - dot(line, factor_[other], other)) / factor_[other][other];
        }
        line[row] = std::sqrt(std::max(covariance[row] + noise_ - dot(line, line, row), leastNoise));
        whitenedTargets_[row] = (targets_[row] - dot(line, whitenedTargets_, row)) / line[row];
    }
}

/// The lower triangle of the inverse covariance less the outer product of the targets' coefficients.
GaussianProcess::Matrix GaussianProcess::misfit() const {
    const std::size_t size = rows_.size();
    Matrix inverseFactor(size);
    Matrix result(size);
    std::vector<double> coefficients(size);
    for (std::size_t row = 0; row < size; ++row) {
        std::vector<double>& line = inverseFactor[row];
        line.resize(row + 1);
        line[row] = 1 / factor_[row][row];
        for (std::size_t other = 0; other < row; ++other) {
            addScaled(line, inverseFactor[other], -factor_[row][other] * line[row], other + 1);
        }
        result[row].resize(row + 1);
        for (std::size_t other = 0; other <= row; ++other) {
            addScaled(result[other], line, line[other], other + 1);
        }
        addScaled(coefficients, line, whitenedTargets_[row], row + 1);
    }
    for (std::size_t row = 0; row < size; ++row) {
        addScaled(result[row], coefficients, -coefficients[row], row + 1);
    }
    return result;
}

/// Of the log posterior, by each parameter.
std::vector<double> GaussianProcess::gradient() const {
    const Matrix misfits = misfit();
    std::vector<double> slopes(parameters_.size());
    double& signalSlope = slopes[columns_.size()];
    Rows sums(columns_.size(), std::vector<float>(rows_.size()));
    for (std::size_t row = 0; row < rows_.size(); ++row) {
        std::vector<float> pulls = squaredDistances(rows_[row], cells_, row);
        for (std::size_t other = 0; other < row; ++other) {
            const double nearness = 1 / (1.0 + pulls[other]);
            const double term = misfits[row][other] * signal_ * nearness * nearness;
            signalSlope -= term;
            pulls[other] = static_cast<float>(2 * term * nearness);
        }
        for (std::size_t column = 0; column < columns_.size(); ++column) {
            const bool categorical = columns_[column].categorical;
            const float own = rows_[row][column];
            for (std::size_t other = 0; other < row; ++other) {
                sums[column][other] += pulls[other] * squaredGap(categorical, own, cells_[column][other]);
            }
        }
        signalSlope -= misfits[row][row] * signal_ / 2;
        slopes.back() -= misfits[row][row] * (noise_ - leastNoise) / 2;
    }
    for (std::size_t column = 0; column < columns_.size(); ++column) {
        slopes[column] = weights_[column] * std::accumulate(sums[column].begin(), sums[column].end(), 0.0);
    }
    for (std::size_t index = 0; index < slopes.size(); ++index) {
        slopes[index] -=
            (parameters_[index] - priors_[index]) / (index < columns_.size() ? beliefs_.weightVariance : 1);
    }
    return slopes;
}

GaussianProcess::Forecast::Forecast(const GaussianProcess& process, const Rows& rows)
    : process_(process), cells_(process.byColumn(rows)), means_(rows.size()),
      variances_(rows.size(), levelVariance + process.signal_),
      best_(*std::max_element(process.targets_.begin(), process.targets_.end())) {
    for (std::size_t known = 0; known < process.rows_.size(); ++known) {
        const std::vector<double>& line = process.factor_[known];
        addObservation(process.covariances(process.rows_[known], cells_, rows.size()), line, line[known]);
        addScaled(means_, whitened_.back(), static_cast<float>(process.whitenedTargets_[known]), rows.size());
    }
}

std::vector<double> GaussianProcess::Forecast::expectedImprovements() const {
    constexpr double farTail = 15;
    std::vector<double> improvements;
    improvements.reserve(means_.size());
    for (std::size_t row = 0; row < means_.size(); ++row) {
        const double scale = process_.beliefs_.scalePerDeviation * std::sqrt(std::max(variances_[row], 1e-6F));
        const double lead = (means_[row] - best_) / scale;
        const double odds = portableExp(lead);
        improvements.push_back(scale * (lead < -farTail ? odds : lead > farTail ? lead : portableLog(1 + odds)));
    }
    return improvements;
}

void GaussianProcess::Forecast::suppose(std::size_t row) {
    std::vector<float> own = transformed(cells_, [&](const std::vector<float>& column) { return column[row]; });
    std::vector<double> shares =
        transformed(whitened_, [&](const std::vector<float>& observation) -> double { return observation[row]; });
    addObservation(process_.covariances(own, cells_, means_.size()), shares,
                   std::sqrt(std::max(variances_[row], 0.0F) + process_.noise_));
    best_ = std::max<double>(best_, means_[row]);
}

void GaussianProcess::Forecast::addObservation(std::vector<float> covariances, const std::vector<double>& shares,
                                               double deviation) {
    for (std::size_t earlier = 0; earlier < whitened_.size(); ++earlier) {
        addScaled(covariances, whitened_[earlier], static_cast<float>(-shares[earlier]), covariances.size());
    }
    const auto scale = static_cast<float>(1 / deviation);
    for (std::size_t row = 0; row < covariances.size(); ++row) {
        covariances[row] *= scale;
        variances_[row] -= covariances[row] * covariances[row];
    }
    whitened_.push_back(std::move(covariances));
}

} // namespace tw
