#include "engine/base/text.h"
#include "ui/analysis/analysis_view.h"
#include "ui/analysis/heat_canvas.h"
#include "ui/analysis/subject.h"
#include "ui/analysis/views.h"
#include "ui/common/widgets.h"
#include "ui/models/selection.h"
#include "ui/plots/plot_export.h"

#include <QComboBox>

#include <algorithm>
#include <array>
#include <utility>

namespace tw::ui {
namespace {

/// The best result for each pair of values of two knobs.
class HeatMapView : public AnalysisView {
public:
    explicit HeatMapView(Subject* subject) : AnalysisView("heat-map", subject), canvas_(new HeatCanvas) {
        setBody(canvas_);
        offerPlotExport(this);
        for (const std::size_t side : {0, 1}) {
            QComboBox* choice = choices_.at(side);
            choice->setToolTip(choice->accessibleName());
            choice->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
            choice->setMinimumContentsLength(9);
            addControl(choice);
            connect(choice, &QComboBox::activated, this,
                    [this, side](int index) { chooseKnob(side, names_.at(index)); });
        }
        setTabOrder(choices_[0], choices_[1]);
        setTabOrder(choices_[1], canvas_);
        connect(canvas_, &HeatCanvas::trialChosen, this, [subject](std::int64_t id, Qt::KeyboardModifiers keys) {
            const int trial = subject->data().indexOfTrial(id);
            keys.testFlag(Qt::ControlModifier) ? subject->selection().compareWith(trial)
                                               : subject->selection().revealTrial(trial);
        });
        connect(&subject->selection(), &Selection::trialChanged, this, &HeatMapView::markSelection);
        connect(subject, &Subject::replaced, this, [this] { shown_ = wanted_ = {}; });
        // A filter must not swap the axes of the map that the user is narrowing down.
        connect(&subject->selection(), &Selection::filterChanged, this, [this] { wanted_ = shown_; });
    }

protected:
    Work work() override {
        room_ = room();
        return [this, source = subject().source(), wanted = wanted_, room = room_]() -> Presentation {
            const analysis::TrialSet set = source();
            const auto knobs = analysis::knobsForHeatMap(set, wanted);
            return [this, names = transformed(set.knobs, &analysis::KnobColumn::name), knobs,
                    map = analysis::heatMapOf(set, knobs, room.width(), room.height())] { showMap(names, knobs, map); };
        };
    }

    void resizeEvent(QResizeEvent* event) override {
        AnalysisView::resizeEvent(event);
        if (room() != room_) {
            refresh();
        }
    }

private:
    using Knobs = std::array<std::string, 2>;

    /// As many columns and rows as can be read.
    QSize room() const {
        const int line = fontMetrics().height();
        return {std::max((width() - 6 * line) / fontMetrics().horizontalAdvance("00,000"), 4),
                std::max((height() - 7 * line - 20) / (line + 1), 4)};
    }

    void chooseKnob(std::size_t side, const std::string& knob) {
        if (shown_[1 - side] == knob) {
            shown_[1 - side] = shown_[side];
        }
        shown_[side] = knob;
        wanted_ = shown_;
        refresh();
    }

    void showMap(const std::vector<std::string>& names, const Knobs& knobs, const analysis::HeatMap& map) {
        const bool renamed = std::exchange(names_, names) != names;
        for (const std::size_t side : {0, 1}) {
            if (renamed) {
                choices_.at(side)->clear();
                for (const std::string& name : names) {
                    choices_.at(side)->addItem(qtText(name));
                }
            }
            // New trials must leave a list alone that the user has open.
            const auto index = static_cast<int>(std::ranges::find(names, knobs[side]) - names.begin());
            if (choices_.at(side)->currentIndex() != index) {
                choices_.at(side)->setCurrentIndex(index);
            }
        }
        shown_ = knobs;
        canvas_->setMap(map, subject().isFiltered());
        markSelection();
        setTitle(qtText(map.title));
        map.emptyText.empty() ? showBody(qtText(map.title), qtText(map.note)) : showEmpty(qtText(map.emptyText));
    }

    void markSelection() {
        const StudyData& data = subject().data();
        const int trial = subject().selection().trial();
        const bool isOfTask = trial != Selection::none && data.trials()[trial].task == subject().task();
        canvas_->markConfig(isOfTask ? data.configOf(data.trials()[trial]) : Config());
    }

    HeatCanvas* canvas_;
    std::array<QComboBox*, 2> choices_{named(new QComboBox, "heatColumns", "The knob of the columns"),
                                       named(new QComboBox, "heatRows", "The knob of the rows")};
    std::vector<std::string> names_;
    /// Until the user chooses or filters, the two most important are shown, whichever they come to be.
    Knobs wanted_, shown_;
    QSize room_;
};

} // namespace

QWidget* makeHeatMapView(Subject* subject) {
    return new HeatMapView(subject);
}

} // namespace tw::ui
