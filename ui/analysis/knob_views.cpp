#include "engine/base/text.h"
#include "engine/results/charts/trial_charts.h"
#include "engine/results/importance.h"
#include "ui/analysis/analysis_view.h"
#include "ui/analysis/subject.h"
#include "ui/analysis/views.h"
#include "ui/common/format.h"
#include "ui/common/widgets.h"
#include "ui/plots/chart_canvas.h"
#include "ui/plots/view_stack.h"

#include <QComboBox>

#include <algorithm>

namespace tw::ui {
namespace {

/// Which knobs mattered.
class ImportanceView : public AnalysisView {
public:
    /// `chosen` gets the knob whose bar was clicked.
    ImportanceView(Subject* subject, const std::function<void(const std::string&)>& chosen)
        : AnalysisView("knob-importance", subject) {
        addChart();
        plot()->setCursor(Qt::PointingHandCursor);
        connect(plot(), &ChartCanvas::rowClicked, this,
                [this, chosen](int row) { chosen(plot()->chart().y.categories.at(row)); });
        connect(subject, &Subject::replaced, this, [this] { importance_.reset(); });
    }

protected:
    Work work() override {
        return [this, source = subject().source()]() -> Presentation {
            return [this, importance = analysis::importanceOf(source())] {
                importance_ = importance;
                showImportance();
            };
        };
    }

    void resizeEvent(QResizeEvent* event) override {
        AnalysisView::resizeEvent(event);
        if (importance_) {
            showImportance();
        }
    }

private:
    void showImportance() {
        constexpr int linesAround = 8;
        const int rows = std::max(height() / fontMetrics().height() - linesAround, 3);
        analysis::Chart chart = analysis::importanceChart(*importance_, rows);
        if (!chart.emptyText.empty()) {
            chart.emptyText += "\nThe Knob view shows the trials that there are.";
        }
        showChart(std::move(chart));
    }

    std::optional<analysis::Importance> importance_;
};

/// Speed against one knob.
class KnobView : public AnalysisView {
public:
    explicit KnobView(Subject* subject)
        : AnalysisView("speed-by-knob", subject), choice_(named(new QComboBox, "knob", "Knob")) {
        addSelectableChart();
        addLogToggle();
        choice_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        choice_->setMinimumContentsLength(12);
        addControl(choice_);
        connect(choice_, &QComboBox::activated, this, [this](int index) { chooseKnob(knobs_.at(index)); });
    }

    void chooseKnob(const std::string& knob) {
        knob_ = knob;
        refresh();
    }

protected:
    Work work() override {
        return [this, source = subject().source(), wanted = knob_, logarithmic = logarithmic()]() -> Presentation {
            const analysis::TrialSet set = source();
            const std::vector<std::string> knobs = transformed(set.knobs, &analysis::KnobColumn::name);
            const std::string shown = analysis::knobToShow(set, wanted);
            return [this, knobs, shown, chart = prepared(analysis::knobChart(set, shown), logarithmic)] {
                showKnobs(knobs, shown);
                showPrepared(*chart);
            };
        };
    }

private:
    void showKnobs(const std::vector<std::string>& knobs, const std::string& shown) {
        knob_ = shown;
        if (knobs != knobs_) {
            knobs_ = knobs;
            choice_->clear();
            for (const std::string& knob : knobs) {
                choice_->addItem(qtText(knob));
            }
        }
        choice_->setCurrentIndex(static_cast<int>(std::ranges::find(knobs, shown) - knobs.begin()));
    }

    QComboBox* choice_;
    std::vector<std::string> knobs_;
    std::string knob_;
};

} // namespace

void addKnobViews(ViewStack* stack, Subject* subject) {
    auto* knob = new KnobView(subject);
    auto* importance = new ImportanceView(subject, [stack, knob](const std::string& name) {
        knob->chooseKnob(name);
        stack->showView(knob);
    });
    stack->addView(importance, "Importance", "showImportance", "Which knobs mattered");
    stack->addView(knob, "Knob", "showKnob", "The results against one knob");
}

} // namespace tw::ui
