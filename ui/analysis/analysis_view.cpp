#include "ui/analysis/analysis_view.h"

#include "ui/analysis/subject.h"
#include "ui/common/widgets.h"
#include "ui/models/selection.h"
#include "ui/plots/chart_canvas.h"
#include "ui/session/background.h"

#include <QPushButton>

#include <algorithm>

namespace tw::ui {

AnalysisView::AnalysisView(const char* object, Subject* subject) : PlotFrame(object), subject_(subject) {
    rest_.setSingleShot(true);
    connect(&rest_, &QTimer::timeout, this, &AnalysisView::start);
    whenShown(this, [this] { rest_.start(0); });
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
    shareSelection(&subject_->data(), &subject_->selection());
    connect(subject_, &Subject::replaced, plot(), &ChartCanvas::resetZoom);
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
    return [this, make = std::move(make), chosen = logarithmic_]() -> Presentation {
        return [this, chart = prepared(make(), chosen)] { showPrepared(*chart); };
    };
}

std::shared_ptr<analysis::Chart> AnalysisView::prepared(analysis::Chart chart, std::optional<bool> logarithmic) {
    chart.y.logarithmic = logarithmic.value_or(chart.y.logarithmic);
    // Beyond this, merely finding each mark's pixel would slow every redraw.
    constexpr std::size_t mostMarks = 120'000;
    if (std::ranges::any_of(chart.series, [](const auto& series) { return series.points.size() > mostMarks; })) {
        chart.thin(600, 300);
    }
    return std::make_shared<analysis::Chart>(std::move(chart));
}

void AnalysisView::showPrepared(analysis::Chart& chart) {
    if (logScale_ != nullptr) {
        logScale_->setChecked(chart.y.logarithmic);
    }
    showChart(std::move(chart));
}

} // namespace tw::ui
