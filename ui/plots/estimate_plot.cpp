#include "ui/plots/estimate_plot.h"

#include "engine/base/text.h"
#include "engine/trial/messages/model_messages.h"
#include "ui/common/widgets.h"
#include "ui/models/study_data.h"
#include "ui/plots/chart_canvas.h"
#include "ui/plots/plot_frame.h"
#include "ui/plots/share_bars.h"

#include <algorithm>

namespace tw::ui {
namespace {

analysis::Chart estimateChart(const StudyData& data) {
    using namespace analysis;
    const StudyData::Total& total = data.total();
    Chart chart{.title = "Estimated time",
                .x = {.quantity = Quantity::Wait},
                .y = {.quantity = Quantity::Time},
                .series = {{"With the best kernels so far", Style::Steps},
                           {"With the baselines", Style::Level, Ink::Text, Dash::Dashed}}};
    if (!total.seconds || data.trials().empty()) {
        chart.emptyText = concat("The estimate appears once every task has a result: ", total.tasksWithResult, " of ",
                                 data.tasks().size(), " do.");
        return chart;
    }
    chart.title += " of one pass: " + timeText(*total.seconds).toStdString();
    std::vector<ChartPoint>& steps = chart.series.front().points;
    for (const EstimateStep& step : estimateHistoryOf(data.shares(), total.otherLayersSeconds)) {
        steps.push_back({data.trials()[std::max(data.indexUpTo(step.afterTrial), 0)].elapsed, step.seconds});
    }
    const double end = std::max<double>(data.trials().back().elapsed, 1);
    steps.push_back({end, *total.seconds});
    if (total.baselineSeconds) {
        chart.series.back().points = {{0, *total.baselineSeconds}};
    }
    const auto [least, most] = std::ranges::minmax(steps, {}, &ChartPoint::y);
    // With open sizes, the sum is of kernels for several, and no one pass takes that long.
    const Evaluation* whole = data.evaluation();
    const bool hasPeer = whole != nullptr && whole->peer && whole->sizes.empty();
    const double peer = hasPeer ? whole->peer->latency.seconds : most.y;
    if (hasPeer) {
        chart.series.push_back({peerName, Style::Level, Ink::Violet, Dash::DashDot, {{0, peer}}});
        chart.series.back().help = "Measured whole, with the same threads.";
    }
    const auto [low, high] = std::minmax({least.y, most.y, total.baselineSeconds.value_or(most.y), peer});
    // At least a tenth of the whole is in view, so that noise does not look like a gain.
    const double margin = std::max(0.12 * (high - low), (0.1 * high - (high - low)) / 2);
    chart.x.range = {-0.02 * end, 1.02 * end};
    chart.y.range = {std::max(low - margin, 0.0), high + margin};
    return chart;
}

} // namespace

QWidget* makeEstimatePlot(const StudyData* data, Selection* selection) {
    auto* frame = new PlotFrame("estimate", PlotFrame::Subtitle::Below);
    frame->addChart(makeLabel("Time spent tuning", "muted"));
    frame->layout()->addWidget(frameOf(vbox({makeShareBars(data, selection)}, 0, {0, 6, 0, 2})));
    const auto refresh = [frame, data] {
        if (frame->isVisible()) {
            const double others = data->total().otherLayersSeconds;
            frame->setSubtitle(others > 0 ? "The sum of the tasks, and about " + timeText(others) +
                                                " for the layers that are not tuned."
                                          : "The sum of the tasks. Layers that are not tuned are left out.",
                               estimateNote());
            frame->showChart(estimateChart(*data));
        }
    };
    whenShown(frame, refresh);
    QObject::connect(data, &StudyData::wasReset, frame->plot(), &ChartCanvas::resetZoom);
    QObject::connect(data, &StudyData::changed, frame, refresh);
    return frame;
}

} // namespace tw::ui
