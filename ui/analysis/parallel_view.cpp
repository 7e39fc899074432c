#include "engine/base/text.h"
#include "engine/results/charts/parallel.h"
#include "ui/analysis/analysis_view.h"
#include "ui/analysis/parallel_canvas.h"
#include "ui/analysis/subject.h"
#include "ui/analysis/views.h"
#include "ui/common/widgets.h"
#include "ui/models/selection.h"
#include "ui/plots/plot_export.h"

#include <QPushButton>

namespace tw::ui {
namespace {

/// Parallel coordinates. What its brushes catch becomes the filter's subset, and so reaches every view and export.
class ParallelView : public AnalysisView {
public:
    explicit ParallelView(Subject* subject)
        : AnalysisView("parallel-coordinates", subject), canvas_(new ParallelCanvas),
          clear_(makeButton("Clear brushes", "clearBrushes", "quiet")) {
        setBody(canvas_);
        offerPlotExport(this);
        addControl(clear_);
        clear_->hide();
        canvas_->setTrialDescriber([subject](std::int64_t id) { return subject->describeTrial(id); });

        connect(canvas_, &ParallelCanvas::brushed, this, [this](int axis, double from, double to) {
            setBrush(axis, canvas_->plot()->brushBetween(axis, from, to));
        });
        connect(canvas_, &ParallelCanvas::brushCleared, this, [this](int axis) { setBrush(axis, std::nullopt); });
        connect(canvas_, &ParallelCanvas::trialClicked, &subject->selection(), &Selection::revealTrialWithId);
        connect(clear_, &QPushButton::clicked, this, [this] {
            brushes_.clear();
            refresh();
        });
        connect(&subject->selection(), &Selection::trialChanged, this,
                [this, subject] { canvas_->setSelectedTrial(subject->selection().trialId()); });
        connect(subject, &Subject::replaced, this, [this] { brushes_.clear(); });
        connect(subject, &Subject::changed, this, [this] {
            if (!published_.isEmpty() && !ownsSubset()) {
                published_.clear();
                brushes_.clear();
            }
        });
    }

protected:
    Work work() override {
        const auto reach = ownsSubset() ? Subject::Reach::ApartFromSubset : Subject::Reach::Filtered;
        return [this, source = subject().source(reach), brushes = brushes_]() -> Presentation {
            return [this, plot = std::make_shared<const analysis::ParallelPlot>(source(), brushes)] { showPlot(plot); };
        };
    }

private:
    /// Nothing clears the axis.
    void setBrush(int axis, const std::optional<analysis::Brush>& brush) {
        const std::optional<std::string> knob = canvas_->plot()->knobOfAxis(axis);
        std::erase_if(brushes_, [&](const analysis::Brush& old) { return old.knob == knob; });
        if (brush) {
            brushes_.push_back(*brush);
        }
        refresh();
    }

    bool ownsSubset() const {
        const std::optional<Selection::Subset>& subset = subject().selection().filter().subset;
        return subset && subset->title == published_;
    }

    void showPlot(const std::shared_ptr<const analysis::ParallelPlot>& plot) {
        canvas_->setPlot(plot);
        canvas_->setSelectedTrial(subject().selection().trialId());
        clear_->setVisible(!brushes_.empty());
        if (plot->emptyText().empty()) {
            showBody("Parallel coordinates", qtText(plot->note()) + " Bluer is " + plot->unit().better() + '.' +
                                                 (brushes_.empty() ? " Drag an axis to filter." : ""));
        } else {
            setTitle("Parallel coordinates");
            showEmpty(qtText(plot->emptyText()));
        }
        publish(*plot);
    }

    void publish(const analysis::ParallelPlot& plot) {
        Selection::Filter filter = subject().selection().filter();
        if (brushes_.empty()) {
            filter.subset = ownsSubset() ? std::nullopt : filter.subset;
            published_.clear();
        } else {
            const char* result = subject().data().measuredUnit().ofTime ? "speed" : "score";
            const auto knobOf = [result](const analysis::Brush& brush) { return brush.knob.value_or(result); };
            published_ = "Brushed " + qtText(join(brushes_, ", ", knobOf));
            filter.subset = {published_, plot.caught()};
            filter.task = subject().selection().task() == Selection::none ? subject().task() : filter.task;
        }
        subject().selection().setFilter(filter);
    }

    ParallelCanvas* canvas_;
    QPushButton* clear_;
    std::vector<analysis::Brush> brushes_;
    /// The title of the subset that the brushes made; empty if they made none.
    QString published_;
};

} // namespace

QWidget* makeParallelView(Subject* subject) {
    return new ParallelView(subject);
}

} // namespace tw::ui
