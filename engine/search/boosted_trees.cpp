#include "engine/search/boosted_trees.h"

#include "engine/base/text.h"

#include <xgboost/c_api.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace tw {
namespace {

void check(int status) {
    if (status != 0) {
        throw std::runtime_error(concat("XGBoost failed: ", XGBGetLastError()));
    }
}

} // namespace

BoostedTrees::BoostedTrees(const std::vector<std::vector<float>>& rows, const std::vector<float>& labels)
    : width_(std::max<std::size_t>(rows.front().size(), 1)), booster_(nullptr, XGBoosterFree) {
    constexpr int rounds = 25;
    // Exact splits fall halfway between the values seen, and are the quicker on few rows.
    constexpr std::size_t mostRowsForExactSplits = 500;

    const Handle matrix = matrixOf(rows);
    const std::string labelArray =
        concat(R"({"data": [)", reinterpret_cast<std::uintptr_t>(labels.data()), R"(, true], "shape": [)",
               labels.size(), R"(], "typestr": "<f4", "version": 3})");
    check(XGDMatrixSetInfoFromInterface(matrix.get(), "label", labelArray.c_str()));

    DMatrixHandle training = matrix.get();
    BoosterHandle booster = nullptr;
    check(XGBoosterCreate(&training, 1, &booster));
    booster_.reset(booster);
    const std::pair<const char*, const char*> parameters[] = {
        {"nthread", "1"},
        {"verbosity", "0"},
        {"objective", "reg:squarederror"},
        {"base_score", "0.5"},
        {"tree_method", rows.size() <= mostRowsForExactSplits ? "exact" : "hist"},
        {"max_bin", "64"},
        {"max_depth", "5"},
        {"eta", "0.25"},
    };
    for (const auto& [name, value] : parameters) {
        check(XGBoosterSetParam(booster, name, value));
    }
    for (int round = 0; round < rounds; ++round) {
        check(XGBoosterUpdateOneIter(booster, round, training));
    }
}

std::vector<float> BoostedTrees::predict(const std::vector<std::vector<float>>& rows) const {
    if (rows.empty()) {
        return {};
    }
    const char* const request =
        R"({"type": 0, "training": false, "iteration_begin": 0, "iteration_end": 0, "strict_shape": false})";
    const bst_ulong* shape = nullptr;
    bst_ulong dimensions = 0;
    const float* values = nullptr;
    check(XGBoosterPredictFromDMatrix(booster_.get(), matrixOf(rows).get(), request, &shape, &dimensions, &values));
    return {values, values + rows.size()};
}

BoostedTrees::Handle BoostedTrees::matrixOf(const std::vector<std::vector<float>>& rows) const {
    constexpr float missing = std::numeric_limits<float>::quiet_NaN();
    std::vector<float> cells;
    cells.reserve(rows.size() * width_);
    for (const std::vector<float>& row : rows) {
        for (std::size_t column = 0; column < width_; ++column) {
            cells.push_back(column < row.size() && std::isfinite(row[column]) ? row[column] : missing);
        }
    }
    DMatrixHandle matrix = nullptr;
    check(XGDMatrixCreateFromMat(cells.data(), rows.size(), width_, missing, &matrix));
    return {matrix, XGDMatrixFree};
}

} // namespace tw
