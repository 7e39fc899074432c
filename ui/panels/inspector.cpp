#include "ui/panels/inspector.h"

#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/models/workload_models.h"
#include "ui/session/study_controller.h"

#include <QGridLayout>
#include <QPainter>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QScrollBar>

#include <algorithm>

namespace tw::ui {
namespace {

/// The samples along a line from the fastest to the slowest, with a bar at the median.
class SampleStrip : public QWidget {
public:
    SampleStrip(std::vector<double> samples, double median) : samples_(std::move(samples)), median_(median) {
        std::sort(samples_.begin(), samples_.end());
        QStringList texts;
        for (const double sample : samples_) {
            texts << timeText(sample);
        }
        setToolTip(plainToolTip(texts.mid(0, 100).join(", ")));
        setAccessibleName("Samples");
        setAccessibleDescription(texts.join(", "));
        setFixedHeight(fontMetrics().height() + 22);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        const double range = samples_.back() - samples_.front();
        const auto xOf = [&](double sample) {
            return 5 + (width() - 10) * (range > 0 ? (sample - samples_.front()) / range : 0.5);
        };
        QPainter painter(this);
        painter.fillRect(0, 10, width(), 1, colors().line);
        painter.fillRect(QRectF(xOf(median_) - 1, 2, 2, 17), colors().text);
        painter.setPen(colors().muted);
        painter.drawText(rect(), Qt::AlignLeft | Qt::AlignBottom, timeText(samples_.front()));
        painter.drawText(rect(), Qt::AlignRight | Qt::AlignBottom, timeText(samples_.back()));
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        painter.setOpacity(0.6);
        painter.setBrush(colors().accent);
        for (const double sample : samples_) {
            painter.drawEllipse(QPointF(xOf(sample), 10.5), 3.5, 3.5);
        }
    }

private:
    std::vector<double> samples_;
    double median_;
};

QString phaseText(Phase phase) {
    switch (phase) {
    case Phase::Schedule:
        return "planning the loops";
    case Phase::Compile:
        return "compiling";
    case Phase::Link:
        return "linking";
    case Phase::Load:
        return "loading the module";
    case Phase::Check:
        return "checking the output";
    default:
        return "timing";
    }
}

void addSection(QBoxLayout* page, const QString& title, QWidget* aside = nullptr) {
    auto* row = new QHBoxLayout;
    row->addWidget(makeHeading(title), 1);
    if (aside != nullptr) {
        row->addWidget(aside);
    }
    page->addSpacing(10);
    page->addLayout(row);
}

void addCode(QBoxLayout* page, const QString& title, const char* object, const std::string& text) {
    const auto lines = std::count(text.begin(), text.end(), '\n') + std::ssize(text) / 32 + 1;
    QPlainTextEdit* box = named(makeCodeBox(static_cast<int>(std::min<std::ptrdiff_t>(lines, 10))), object, title);
    box->setPlainText(qtText(text));
    addSection(page, title, makeCopyButton(box, "Copy: " + title));
    page->addWidget(box);
}

void addFailure(QBoxLayout* page, const Outcome& outcome) {
    QLabel* status = makeLabel(statusText(outcome.status), "failure");
    emphasise(status, 1.6);
    status->setObjectName("result");
    page->addWidget(status);
    QLabel* phase = makeParagraph("Failed while " + phaseText(outcome.phase), "muted");
    phase->setObjectName("phase");
    page->addWidget(phase);
    QLabel* message = makeParagraph(qtText(outcome.message));
    message->setObjectName("message");
    page->addWidget(message);
    if (outcome.log.empty()) {
        addSection(page, "Log");
        page->addWidget(makeLabel("Nothing was printed.", "muted"));
    }
}

void addConfig(QBoxLayout* page, const Config& config, const Config& baseline) {
    const bool compare = !baseline.empty() && config != baseline;
    addSection(page, "Config", compare ? makeLabel("Baseline", "muted") : nullptr);
    auto* grid = new QGridLayout;
    grid->setVerticalSpacing(3);
    int row = 0;
    for (const auto& knob : config) {
        const auto usual = std::find_if(baseline.begin(), baseline.end(),
                                        [&](const auto& other) { return other.first == knob.first; });
        grid->addWidget(makeParagraph(qtText(knob.first), "muted"), row, 0);
        QLabel* value = makeParagraph(qtText(textOf(knob.second)));
        grid->addWidget(value, row, 1);
        if (usual != baseline.end() && usual->second != knob.second) {
            emphasise(value, 1);
            QLabel* before = makeParagraph(qtText(textOf(usual->second)), "muted");
            before->setAlignment(Qt::AlignRight);
            grid->addWidget(before, row, 2);
        }
        ++row;
    }
    grid->setColumnStretch(0, 6);
    grid->setColumnStretch(1, 4);
    grid->setColumnStretch(2, 3);
    page->addLayout(grid);
}

} // namespace

Inspector::Inspector(StudyController* controller) : controller_(controller) {
    named(this, "inspector", "Inspector");
    setFrameShape(NoFrame);
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMinimumWidth(220);
    connect(controller->data(), &StudyData::wasReset, this, [this] { subject_.reset(); });
    connect(controller->data(), &StudyData::changed, this, &Inspector::refresh);
    connect(controller->selection(), &Selection::filterChanged, this, &Inspector::refresh);
    connect(controller->selection(), &Selection::trialChanged, this, &Inspector::refresh);
    refresh();
}

int Inspector::trialToShow() const {
    const StudyData& data = *controller_->data();
    const Selection& selection = *controller_->selection();
    if (selection.trial() != Selection::none || data.tasks().empty()) {
        return selection.trial();
    }
    const TaskEntry& task =
        selection.task() != Selection::none
            ? data.tasks()[selection.task()]
            : *std::max_element(data.tasks().begin(), data.tasks().end(),
                                [](const TaskEntry& one, const TaskEntry& other) { return one.share < other.share; });
    if (task.best) {
        return data.indexOfTrial(task.best->trial.id);
    }
    return task.trials.empty() ? Selection::none : task.trials.front();
}

void Inspector::refresh() {
    const StudyData& data = *controller_->data();
    const int index = trialToShow();
    if (index == Selection::none) {
        if (std::exchange(subject_, Subject()) != Subject()) {
            shown_ = 0;
            QLabel* hint =
                makeParagraph("Click a point or a row to see that trial's config, samples and log.", "muted");
            hint->setAlignment(Qt::AlignCenter);
            newPage()->addWidget(hint);
        }
        return;
    }
    const TrialEntry& entry = data.trials()[index];
    const TaskEntry& task = data.tasks()[entry.task];
    const Subject subject{entry.id, data.isBest(entry), data.isBest(entry) && task.best->verdict};
    if (std::exchange(subject_, subject) == subject) {
        return;
    }
    controller_->fetchTrial(data.trials()[task.trials.front()].id, this, [this, subject](const Trial& first) {
        controller_->fetchTrial(subject.trial, this, [this, subject, first](const Trial& trial) {
            if (subject_ == subject) {
                present(trial, first.baseline ? first.config : Config());
            }
        });
    });
}

QBoxLayout* Inspector::newPage() {
    auto* page = new QFrame;
    setRole(page, "sheet");
    auto* layout = new QVBoxLayout(page);
    layout->setContentsMargins(14, 10, 14, 12);
    layout->setSpacing(4);
    setWidget(page);
    return layout;
}

void Inspector::present(const Trial& trial, const Config& baseline) {
    const StudyData& data = *controller_->data();
    const TrialEntry& entry = data.trials().at(data.indexOfTrial(trial.id));
    const TaskEntry& task = data.tasks()[entry.task];
    shown_ = trial.id;

    QBoxLayout* page = newPage();
    page->addWidget(makeHeading(QString("Trial %1").arg(trial.id) + (trial.baseline ? " · baseline" : "") +
                                (data.isBest(entry) ? " · best" : "")));
    QLabel* name = makeParagraph(task.name.title + " · " + task.name.detail, "muted");
    name->setToolTip(plainToolTip(qtText(task.task.spec)));
    page->addWidget(name);
    page->addSpacing(6);
    if (trial.outcome.ok() && trial.seconds) {
        addResult(page, trial, task);
    } else {
        addFailure(page, trial.outcome);
    }
    if (!trial.outcome.log.empty()) {
        addCode(page, "Log", "log", trial.outcome.log);
    }
    addConfig(page, trial.config, baseline);
    if (!trial.command.empty()) {
        addCode(page, "Command that repeats it", "command", trial.command);
    }
    page->addStretch();
}

void Inspector::addResult(QBoxLayout* page, const Trial& trial, const TaskEntry& task) const {
    const bool retimed = subject_->verified && task.best->trial.id == trial.id;
    const Trial& timed = retimed ? task.best->trial : trial;
    const auto gflops = gflopsOf(task.task.flop, timed.seconds);
    QLabel* result = makeHeading(gflops ? roundedText(*gflops) + " GFLOPS" : timeText(*timed.seconds), 1.6);
    result->setObjectName("result");
    page->addWidget(result);
    page->addWidget(makeParagraph(timeText(*timed.seconds) + " a call, output checked"));
    if (retimed) {
        page->addWidget(makeParagraph(verdictOf(task)));
        page->addWidget(makeParagraph(
            "Timed again beside the baseline. In the search it took " + timeText(*trial.seconds) + '.', "muted"));
    } else if (const TrialEntry& first = controller_->data()->trials()[task.trials.front()];
               first.baseline && first.seconds && !trial.baseline) {
        page->addWidget(makeParagraph(gainText(*first.seconds / *trial.seconds) + " the baseline's speed"));
    }
    if (usesShortcut(trial.config)) {
        page->addWidget(makeParagraph(shortcutNote(), "muted"));
    }
    if (!timed.samples.empty()) {
        addSection(page, countText(std::ssize(timed.samples), "sample"));
        page->addWidget(new SampleStrip(timed.samples, *timed.seconds));
    }
}

} // namespace tw::ui
