#pragma once

#include "engine/results/charts/parallel.h"
#include "ui/analysis/analysis_view.h"

namespace tw::ui {

class ParallelCanvas;

/// Parallel coordinates. What its brushes catch becomes the filter's subset, and so reaches every view and export.
class ParallelView : public AnalysisView {
public:
    explicit ParallelView(Subject* subject);

protected:
    Work work() override;

private:
    /// Nothing clears the axis.
    void setBrush(int axis, const std::optional<analysis::Brush>& brush);
    bool ownsSubset() const;
    void showPlot(const std::shared_ptr<const analysis::ParallelPlot>& plot);
    void publish(const analysis::ParallelPlot& plot);

    ParallelCanvas* canvas_;
    QPushButton* clear_;
    std::vector<analysis::Brush> brushes_;
    /// The title of the subset that the brushes made; empty if they made none.
    QString published_;
};

} // namespace tw::ui
