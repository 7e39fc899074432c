#include "engine/actions/report/chart_inputs.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "ui/analysis/analysis_view.h"
#include "ui/analysis/subject.h"
#include "ui/analysis/views.h"
#include "ui/common/widgets.h"
#include "ui/dialogs/fields.h"
#include "ui/session/study_controller.h"

#include <QComboBox>
#include <QPushButton>

#include <algorithm>
#include <filesystem>

namespace tw::ui {
namespace {

using analysis::Grouping;

/// The best so far of each run, tuner, device or study, in one chart.
class OverlayView : public AnalysisView {
public:
    OverlayView(Subject* subject, const StudyController* controller)
        : AnalysisView("overlay", subject), controller_(controller), add_(makeButton("Add…", "addStudy", "quiet")),
          clear_(makeButton("Clear", "clearStudies", "quiet")),
          grouping_(named(new QComboBox, "grouping", "What to overlay")) {
        addSelectableChart();
        add_->setAccessibleName("Add a study to the overlay");
        clear_->setAccessibleName("Take the other studies out of the overlay");
        addControl(add_);
        addControl(clear_);
        byTime_ = addToggle("By time", "overlayByTime");
        addLogToggle();
        grouping_->addItems({"Runs", "Tuners", "Devices", "Studies"});
        addControl(grouping_);

        connect(grouping_, &QComboBox::currentIndexChanged, this, &OverlayView::showControls);
        connect(byTime_, &QPushButton::toggled, this, &OverlayView::refresh);
        connect(add_, &QPushButton::clicked, this, [this] {
            chooseFile(this, "Overlay a Study", QFileDialog::ExistingFile, "Studies (*.tw);;All files (*)",
                       qtPath(controller_->file().parent_path()), [this](const QString& path) { addStudy(path); });
        });
        connect(clear_, &QPushButton::clicked, this, [this] {
            others_.clear();
            showControls();
        });
        showControls();
    }

protected:
    Work work() override {
        const auto grouping = static_cast<Grouping>(grouping_->currentIndex());
        const StudyData& data = subject().data();
        const bool studies = grouping == Grouping::Studies;
        return charting(
            [grouping,
             source = subject().source(studies ? Subject::Reach::Search : Subject::Reach::SearchUnderAllConditions),
             sieve = subject().sieve(false), filtered = subject().isFiltered(), runs = data.runs(),
             shown = data.conditions(), byTime = byTime_->isChecked(),
             others = studies ? others_ : decltype(others_)()] {
                const analysis::TrialSet set = source();
                std::vector<analysis::Curve> curves = analysis::curvesOf(set, runs, grouping, shown, "This study");
                std::vector<std::string> problems;
                for (const std::filesystem::path& file : others) {
                    try {
                        std::ranges::move(analysis::curvesOfStudy(file, set.task, shown, sieve),
                                          std::back_inserter(curves));
                    } catch (const Error& error) {
                        problems.emplace_back(error.what());
                    }
                }
                analysis::Chart chart = analysis::overlayChart(set.task, std::move(curves), grouping, byTime, filtered);
                chart.note = problems.empty() ? chart.note : join(problems, " ");
                return chart;
            });
    }

private:
    void addStudy(const QString& path) {
        if (std::ranges::count(others_, enginePath(path)) == 0) {
            others_.push_back(enginePath(path));
        }
        showControls();
    }

    void showControls() {
        const bool studies = static_cast<Grouping>(grouping_->currentIndex()) == Grouping::Studies;
        add_->setVisible(studies);
        clear_->setVisible(studies && !others_.empty());
        refresh();
    }

    const StudyController* controller_;
    QPushButton* add_;
    QPushButton* clear_;
    QPushButton* byTime_ = nullptr;
    QComboBox* grouping_;
    std::vector<std::filesystem::path> others_;
};

} // namespace

QWidget* makeOverlayView(Subject* subject, const StudyController* controller) {
    return new OverlayView(subject, controller);
}

} // namespace tw::ui
