#include "ui/analysis/analysis_view.h"

#include "ui/analysis/chart_plot.h"
#include "ui/analysis/subject.h"
#include "ui/models/selection.h"
#include "ui/session/background.h"

#include <QPushButton>

#include <algorithm>

namespace tw::ui {

AnalysisView::AnalysisView(const char* object, Subject* subject) : PlotFrame(object), subject_(subject) {
    rest_.setSingleShot(true);
    connect(&rest_, &QTimer::timeout, this, &AnalysisView::start);
    connect(subject, &Subject::changed, this, &AnalysisView::refresh);
    connect(subject, &Subject::grew, this, [this] {
        stale_ = true;
        start();
    });
    connect(subject, &Subject::replaced, this, [this] {
        setSubtitle({});
        showEmpty("Working…");
        refresh();
    });
    showEmpty("Working…");
}

QString AnalysisView::subtitle() const {
    return subject_->description();
}

void AnalysisView::refresh() {
    stale_ = true;
    superseded_ = working_;
    // Through the event loop, so that every handler of one change has run, and several changes start one job.
    rest_.start(0);
}

void AnalysisView::showEvent(QShowEvent* event) {
    PlotFrame::showEvent(event);
    rest_.start(0);
}

void AnalysisView::start() {
    if (!stale_ || working_ || rest_.isActive() || !isVisible() || window()->isMinimized()) {
        return;
    }
    stale_ = false;
    if (subject_->task() == Selection::none || subject_->data().trials().empty()) {
        showEmpty("This fills in as soon as there are trials.");
        return;
    }
    working_ = true;
    clock_.start();
    fetchInBackground(
        this, work(), [this](const Presentation& present) { finish(present); },
        [this](const QString& problem) { finish([&] { showEmpty(problem); }); });
}

void AnalysisView::finish(const Presentation& present) {
    working_ = false;
    if (std::exchange(superseded_, false)) {
        rest_.start(0);
        return;
    }
    // It rests for a multiple of the time that it worked.
    rest_.start(static_cast<int>(std::clamp<qint64>(30 * clock_.elapsed(), 500, 10'000)));
    setSubtitle(subtitle());
    present();
}

void AnalysisView::addSelectableChart() {
    addChart();
    plot()->setTrialDescriber([this](std::int64_t id) { return subject_->describeTrial(id); });
    connect(plot(), &ChartPlot::trialClicked, subject_, &Subject::selectTrial);
    connect(&subject_->selection(), &Selection::trialChanged, this,
            [this] { plot()->setSelectedTrial(subject_->selectedTrial()); });
    connect(subject_, &Subject::replaced, plot(), &ChartPlot::resetZoom);
}

void AnalysisView::addLogToggle() {
    logScale_ = addToggle("Log", "chartLogScale");
    logScale_->setAccessibleName("Logarithmic scale");
    logScale_->setToolTip(logScale_->accessibleName());
    connect(logScale_, &QPushButton::clicked, this, [this](bool logarithmic) {
        logarithmic_ = logarithmic;
        refresh();
    });
}

AnalysisView::Work AnalysisView::charting(std::function<analysis::Chart()> make) {
    return [this, make = std::move(make), logarithmic = logarithmic_]() -> Presentation {
        const auto chart = std::make_shared<analysis::Chart>(make());
        chart->y.logarithmic = logarithmic.value_or(chart->y.logarithmic);
        // Beyond this, merely finding each mark's pixel would slow every redraw.
        constexpr std::size_t mostMarks = 120'000;
        if (std::ranges::any_of(chart->series, [](const auto& series) { return series.points.size() > mostMarks; })) {
            chart->thin(600, 300);
        }
        return [this, chart] {
            if (logScale_ != nullptr) {
                logScale_->setChecked(chart->y.logarithmic);
            }
            showChart(std::move(*chart));
            plot()->setSelectedTrial(subject_->selectedTrial());
        };
    };
}

} // namespace tw::ui
