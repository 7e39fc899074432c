#include "ui/analysis/plot_frame.h"

#include "ui/analysis/chart_plot.h"
#include "ui/analysis/plot_export.h"
#include "ui/common/format.h"
#include "ui/common/widgets.h"

#include <QHBoxLayout>
#include <QPushButton>

namespace tw::ui {

PlotFrame::PlotFrame(const char* object)
    : layout_(new QVBoxLayout(this)), header_(new QHBoxLayout), title_(makeLabel()),
      subtitle_(new ElidedLabel("muted")), empty_(makeParagraph({}, "muted")), note_(makeParagraph({}, "muted")) {
    setObjectName(object);
    setRole(this, "sheet");
    emphasise(title_, 1);
    title_->setMinimumSize(1, fontMetrics().height() + 10);
    empty_->setObjectName("emptyText");
    empty_->setAlignment(Qt::AlignCenter);
    empty_->setContentsMargins(40, 0, 40, 20);
    note_->setObjectName("note");
    header_->setSpacing(8);
    header_->addWidget(title_);
    header_->addWidget(subtitle_, 1);
    layout_->setContentsMargins(12, 2, 8, 6);
    layout_->setSpacing(2);
    layout_->addLayout(header_);
    layout_->addWidget(empty_, 1);
    layout_->addWidget(note_);
}

void PlotFrame::setBody(QWidget* body) {
    body_ = body;
    layout_->insertWidget(1, body, 1);
    body->hide();
}

void PlotFrame::addChart() {
    plot_ = new ChartPlot("chartCanvas");
    setBody(plot_);
    offerPlotExport(this, objectName());
    QPushButton* reset = makeButton("Reset zoom", "resetChartZoom", "quiet");
    addControl(reset);
    reset->hide();
    connect(plot_, &ChartPlot::zoomChanged, reset, &QWidget::setVisible);
    connect(reset, &QPushButton::clicked, plot_, &ChartPlot::resetZoom);
}

void PlotFrame::addControl(QWidget* control) {
    leaveOutOfPictures(control);
    header_->addWidget(control);
}

QPushButton* PlotFrame::addToggle(const QString& text, const char* object) {
    QPushButton* toggle = makeButton(text, object, "quiet");
    toggle->setCheckable(true);
    addControl(toggle);
    return toggle;
}

void PlotFrame::setTitle(const QString& text) {
    title_->setText(fontMetrics().elidedText(text.simplified(), Qt::ElideRight, 16 * fontMetrics().height()));
    setAccessibleName(text);
}

void PlotFrame::setSubtitle(const QString& text) {
    subtitle_->setText(text);
    subtitle_->setToolTip(text.isEmpty() ? text : plainToolTip(text));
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
    if (chart.emptyText.empty()) {
        showBody(qtText(chart.title), qtText(chart.note));
    } else {
        setTitle(qtText(chart.title));
        showEmpty(qtText(chart.emptyText));
    }
    plot_->setChart(std::move(chart));
}

} // namespace tw::ui
