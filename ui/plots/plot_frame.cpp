#include "ui/plots/plot_frame.h"

#include "ui/common/format.h"
#include "ui/common/widgets.h"
#include "ui/models/selection.h"
#include "ui/plots/chart_canvas.h"
#include "ui/plots/legend.h"
#include "ui/plots/plot_export.h"

#include <QPushButton>

#include <cmath>

namespace tw::ui {
namespace {

/// What a screen reader says in place of the picture.
QString spokenTextOf(const analysis::Chart& chart) {
    QStringList spoken;
    for (const analysis::Series& series : chart.series) {
        for (std::size_t index = 0; series.style == analysis::Style::Bars && index < series.labels.size(); ++index) {
            const auto row = static_cast<std::size_t>(std::lround(std::abs(series.points[index].y)));
            spoken << qtText(chart.y.categories.at(row)) + ' ' + qtText(series.labels[index]);
        }
        spoken << qtText(series.name);
    }
    return qtText(chart.note) + ' ' + spoken.join(", ");
}

} // namespace

PlotFrame::PlotFrame(const char* object, Subtitle subtitle)
    : title_(named(subtitle == Subtitle::Beside ? makeLabel() : new ElidedLabel, "plotTitle")),
      subtitle_(named(new ElidedLabel("muted"), "plotSubtitle")), empty_(named(makePlaceholder({}, 40), "emptyText")),
      note_(named(makeParagraph({}, "muted"), "note")) {
    setObjectName(object);
    setRole(this, "sheet");
    emphasise(title_, 1);
    title_->setMinimumSize(1, fontMetrics().height() + (subtitle == Subtitle::Beside ? 10 : 6));
    header_ = subtitle == Subtitle::Beside ? hbox({title_, {subtitle_, 1}}, 8) : hbox({{title_, 1}}, 2);
    QBoxLayout* top = subtitle == Subtitle::Beside ? header_ : vbox({header_, subtitle_}, 0, {0, 2, 0, 0});
    setLayout(vbox({top, {empty_, 1}, note_}, 2, {12, 2, 8, 6}));
}

void PlotFrame::setBody(QWidget* body) {
    body_ = body;
    static_cast<QBoxLayout*>(layout())->insertWidget(1, body, 1);
    body->hide();
}

void PlotFrame::addChart(QWidget* caption) {
    plot_ = new ChartCanvas(&chart_);
    legend_ = new Legend;
    QBoxLayout* footer = caption == nullptr ? hbox({legend_}) : hbox({{legend_, 1}, caption}, 4, {0, 0, 18, 0});
    setBody(frameOf(vbox({{plot_, 1}, footer}, 0)));
    offerPlotExport(this);
    QPushButton* reset = makeButton("Reset zoom", "resetZoom", "quiet");
    addControl(reset);
    reset->hide();
    connect(plot_, &ChartCanvas::zoomChanged, reset, &QWidget::setVisible);
    connect(reset, &QPushButton::clicked, plot_, &ChartCanvas::resetZoom);
}

void PlotFrame::shareSelection(const StudyData* data, Selection* selection) {
    const auto mark = [this, data, selection] {
        const auto idOf = [data](int trial) { return trial == Selection::none ? 0 : data->trials()[trial].id; };
        plot_->markTrials(idOf(selection->trial()), idOf(selection->comparedTrial()));
    };
    mark();
    connect(data, &StudyData::wasReset, this, mark);
    connect(selection, &Selection::trialChanged, this, mark);
    connect(selection, &Selection::comparedTrialChanged, this, mark);
    connect(plot_, &ChartCanvas::trialClicked, this, [data, selection](std::int64_t id, Qt::KeyboardModifiers keys) {
        const int trial = data->indexOfTrial(id);
        keys.testFlag(Qt::ControlModifier) ? selection->compareWith(trial) : selection->revealTrial(trial);
    });
}

void PlotFrame::addControl(QWidget* control) {
    leaveOutOfPictures(control);
    header_->addWidget(control);
}

QPushButton* PlotFrame::addToggle(const QString& text, const char* object) {
    QPushButton* toggle = makeToggle(text, object);
    addControl(toggle);
    return toggle;
}

void PlotFrame::setTitle(const QString& text) {
    const int room = header_->indexOf(subtitle_) >= 0 ? 16 * fontMetrics().height() : QWIDGETSIZE_MAX;
    title_->setText(fontMetrics().elidedText(text.simplified(), Qt::ElideRight, room));
    setAccessibleName(text);
}

void PlotFrame::setSubtitle(const QString& text, const QString& help) {
    subtitle_->setText(text);
    subtitle_->setToolTip(plainToolTip(help.isEmpty() ? text : help));
}

void PlotFrame::showBody(const QString& title, const QString& note) {
    setTitle(title);
    empty_->hide();
    body_->show();
    note_->setText(note);
    note_->setVisible(!note.isEmpty());
}

void PlotFrame::showEmpty(const QString& text) {
    if (body_ != nullptr) {
        body_->hide();
    }
    note_->hide();
    empty_->setText(text);
    empty_->show();
}

void PlotFrame::showChart(analysis::Chart chart) {
    chart_ = std::move(chart);
    plot_->setAccessibleName(qtText(chart_.title));
    plot_->setAccessibleDescription(spokenTextOf(chart_));
    showChartInPlace(chart_);
}

void PlotFrame::showChartInPlace(const analysis::Chart& chart) {
    if (chart.emptyText.empty() || !chart.series.empty()) {
        showBody(qtText(chart.title), qtText(chart.note));
    } else {
        setTitle(qtText(chart.title));
        showEmpty(qtText(chart.emptyText));
    }
    legend_->setSeries(chart.series);
    plot_->setChart(&chart);
}

} // namespace tw::ui
