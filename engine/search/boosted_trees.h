#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace tw {

/// An XGBoost regression, fitted and evaluated on the calling thread alone, with no randomness.
class BoostedTrees {
public:
    /// There is at least one row, and one label for each. Rows are cut or padded to the first one's width.
    BoostedTrees(const std::vector<std::vector<float>>& rows, const std::vector<float>& labels);

    std::vector<float> predict(const std::vector<std::vector<float>>& rows) const;

private:
    using Handle = std::unique_ptr<void, int (*)(void*)>;

    Handle matrixOf(const std::vector<std::vector<float>>& rows) const;

    std::size_t width_;
    Handle booster_;
};

} // namespace tw
