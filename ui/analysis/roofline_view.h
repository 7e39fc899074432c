#pragma once

#include "ui/analysis/analysis_view.h"

namespace tw::ui {

/// Each task's baseline and its best trial that the filter shows, under the machine's measured limits.
class RooflineView : public AnalysisView {
public:
    explicit RooflineView(Subject* subject);

protected:
    Work work() override;
    QString subtitle() const override;
};

} // namespace tw::ui
