#include "ui/analysis/knob_views.h"

#include "engine/results/charts/trial_charts.h"
#include "ui/analysis/chart_plot.h"
#include "ui/analysis/subject.h"
#include "ui/common/format.h"
#include "ui/common/widgets.h"

#include <QComboBox>

#include <algorithm>

namespace tw::ui {
namespace {

/// The one that was asked for, or else the first that varies.
std::string knobToShow(const analysis::TrialSet& set, const std::string& wanted) {
    if (set.knob(wanted) != nullptr || set.knobs.empty()) {
        return wanted;
    }
    const auto varying = std::ranges::find_if(set.knobs, &analysis::KnobColumn::varies);
    return (varying == set.knobs.end() ? set.knobs.front() : *varying).name;
}

} // namespace

ImportanceView::ImportanceView(Subject* subject, const std::function<void(const std::string&)>& chosen)
    : AnalysisView("knob-importance", subject) {
    addChart();
    plot()->canvas()->setCursor(Qt::PointingHandCursor);
    connect(plot(), &ChartPlot::rowClicked, this,
            [this, chosen](int row) { chosen(plot()->chart().y.categories.at(row)); });
    connect(subject, &Subject::replaced, this, [this] { importance_.reset(); });
}

AnalysisView::Work ImportanceView::work() {
    return [this, source = subject().source()]() -> Presentation {
        return [this, importance = analysis::importanceOf(source())] {
            importance_ = importance;
            showImportance();
        };
    };
}

void ImportanceView::showImportance() {
    constexpr int linesAround = 8;
    const int rows = std::max(height() / fontMetrics().height() - linesAround, 3);
    analysis::Chart chart = analysis::importanceChart(*importance_, rows);
    if (!chart.emptyText.empty()) {
        chart.emptyText += "\nThe Knob view shows the trials that there are.";
    }
    showChart(std::move(chart));
}

void ImportanceView::resizeEvent(QResizeEvent* event) {
    AnalysisView::resizeEvent(event);
    if (importance_) {
        showImportance();
    }
}

KnobView::KnobView(Subject* subject)
    : AnalysisView("speed-by-knob", subject), choice_(named(new QComboBox, "knob", "Knob")) {
    addSelectableChart();
    addLogToggle();
    choice_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    choice_->setMinimumContentsLength(12);
    addControl(choice_);
    connect(choice_, &QComboBox::activated, this, [this](int index) { chooseKnob(knobs_.at(index)); });
}

void KnobView::chooseKnob(const std::string& knob) {
    knob_ = knob;
    refresh();
}

AnalysisView::Work KnobView::work() {
    struct Found {
        std::vector<std::string> knobs;
        std::string shown;
    };
    const auto found = std::make_shared<Found>();
    const Work chart = charting([found, source = subject().source(), wanted = knob_] {
        const analysis::TrialSet set = source();
        for (const analysis::KnobColumn& knob : set.knobs) {
            found->knobs.push_back(knob.name);
        }
        found->shown = knobToShow(set, wanted);
        return analysis::knobChart(set, found->shown);
    });
    return [this, found, chart]() -> Presentation {
        return [this, found, present = chart()] {
            showKnobs(found->knobs, found->shown);
            present();
        };
    };
}

void KnobView::showKnobs(const std::vector<std::string>& knobs, const std::string& shown) {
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

} // namespace tw::ui
