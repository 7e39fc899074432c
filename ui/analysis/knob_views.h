#pragma once

#include "engine/results/importance.h"
#include "ui/analysis/analysis_view.h"

class QComboBox;

namespace tw::ui {

/// Which knobs mattered.
class ImportanceView : public AnalysisView {
public:
    /// `chosen` gets the knob whose bar was clicked.
    ImportanceView(Subject* subject, const std::function<void(const std::string&)>& chosen);

protected:
    Work work() override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void showImportance();

    std::optional<analysis::Importance> importance_;
};

/// Speed against one knob.
class KnobView : public AnalysisView {
public:
    explicit KnobView(Subject* subject);

    void chooseKnob(const std::string& knob);

protected:
    Work work() override;

private:
    void showKnobs(const std::vector<std::string>& knobs, const std::string& shown);

    QComboBox* choice_;
    std::vector<std::string> knobs_;
    std::string knob_;
};

} // namespace tw::ui
