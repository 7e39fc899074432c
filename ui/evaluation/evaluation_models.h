#pragma once

#include "engine/actions/evaluate/evaluation.h"
#include "ui/models/table_model.h"

namespace tw::ui {

/// Each layer's time with its baseline and tuned, in the order in which they run until it is sorted.
class LayerModel : public TableModel {
public:
    enum Column { Number, Name, Operator, Baseline, Tuned, Speedup, Share };
    /// What a cell is sorted by.
    static constexpr int sortRole = detailRole + 1;

    explicit LayerModel(QObject* parent);
    void setLayers(std::vector<LayerTiming> layers);

protected:
    int rows() const override { return static_cast<int>(layers_.size()); }
    QVariant cell(int row, int column, int role) const override;

private:
    QVariant valueOf(int row, int column) const;

    std::vector<LayerTiming> layers_;
    double total_ = 0;
};

/// How far each output is from what was expected.
class OutputModel : public TableModel {
public:
    explicit OutputModel(QObject* parent);
    void setOutputs(std::vector<OutputCheck> outputs);

protected:
    int rows() const override { return static_cast<int>(outputs_.size()); }
    QVariant cell(int row, int column, int role) const override;

private:
    std::vector<OutputCheck> outputs_;
};

/// Such as "2.4e-07".
QString errorText(double error);

} // namespace tw::ui
