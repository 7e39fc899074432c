#include "ui/inspector/trial_summary.h"

#include "engine/actions/inspect/explanation.h"
#include "engine/base/text.h"
#include "engine/results/charts/wording.h"
#include "engine/trial/facts.h"
#include "engine/trial/gpu.h"
#include "engine/workloads/program/program_text.h"
#include "ui/common/remedies.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"
#include "ui/inspector/error_picture.h"
#include "ui/inspector/place_links.h"
#include "ui/models/workload_models.h"

#include <QComboBox>
#include <QGridLayout>
#include <QPainter>
#include <QPlainTextEdit>
#include <QPushButton>

#include <algorithm>

namespace tw::ui {
namespace {

/// The samples along a line from the fastest to the slowest, with a bar at the median.
class SampleStrip : public QWidget {
public:
    SampleStrip(std::vector<double> samples, double median, Unit unit)
        : samples_(std::move(samples)), median_(median), unit_(std::move(unit)) {
        std::sort(samples_.begin(), samples_.end());
        QStringList texts;
        for (const double sample : samples_) {
            texts << scoreText(unit_.score(sample));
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
        painter.drawText(rect(), Qt::AlignLeft | Qt::AlignBottom, scoreText(unit_.score(samples_.front())));
        painter.drawText(rect(), Qt::AlignRight | Qt::AlignBottom, scoreText(unit_.score(samples_.back())));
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
    Unit unit_;
};

void addSection(QBoxLayout* page, const QString& title, QWidget* aside = nullptr) {
    page->addSpacing(10);
    page->addLayout(aside == nullptr ? hbox({makeHeading(title)}) : hbox({{makeHeading(title), 1}, aside}));
}

void addCode(QBoxLayout* page, const QString& title, const char* object, const std::string& text) {
    const auto lines = std::count(text.begin(), text.end(), '\n') + std::ssize(text) / 32 + 1;
    QPlainTextEdit* box = named(makeCodeBox(static_cast<int>(std::min<std::ptrdiff_t>(lines, 10))), object, title);
    box->setPlainText(qtText(text));
    addSection(page, title, makeCopyButton(box, "Copy: " + title));
    page->addWidget(box);
}

void addScripts(QBoxLayout* page, const std::vector<std::string>& scripts) {
    QPlainTextEdit* box = named(makeCodeBox(8), "programCommands", "Commands");
    auto* shell = named(new QComboBox, "shell", "Shell");
    shell->addItems({"sh", "PowerShell"});
    shell->setCurrentIndex(-1);
    QObject::connect(shell, &QComboBox::currentIndexChanged, box,
                     [box, scripts](int index) { box->setPlainText(qtText(scripts.at(index))); });
    shell->setCurrentIndex(static_cast<int>(usualShell()));
    addSection(page, "Commands", frameOf(hbox({shell, makeCopyButton(box, "Copy: Commands")}, 4)));
    page->addWidget(box);
}

void addFindings(QBoxLayout* page, const NamedTexts& findings) {
    auto* grid = new QGridLayout;
    grid->setContentsMargins(0, 4, 0, 4);
    grid->setHorizontalSpacing(14);
    grid->setVerticalSpacing(3);
    for (int row = 0; row < std::ssize(findings); ++row) {
        const QString title = qtText(findings[row].first);
        grid->addWidget(makeLabel(title, "muted"), row, 0, Qt::AlignTop);
        QLabel* value = makeParagraph(qtText(findings[row].second));
        value->setObjectName(title);
        value->setToolTip(plainToolTip(value->text())); // A long name cannot wrap.
        grid->addWidget(value, row, 1);
    }
    grid->setColumnStretch(1, 1);
    page->addLayout(grid);
}

void addFailure(QBoxLayout* page, const Outcome& outcome, const std::vector<Diagnostic>& diagnostics) {
    QLabel* status = named(makeLabel(statusText(outcome.status), "failure"), "result");
    emphasise(status, 1.6);
    page->addWidget(status);
    page->addWidget(named(makeParagraph("Failed while " + qtText(activityOf(outcome.phase)), "muted"), "phase"));
    if (const std::optional<Diagnostic> error = firstError(diagnostics); !error || textOf(*error) != outcome.message) {
        page->addWidget(named(makeParagraph(windowText(storedMessage(outcome.message))), "message", {}));
    }
    if (std::optional<ErrorMap> map = errorMapFrom(factOf(outcome, fact::wrongMap))) {
        page->addWidget(makeErrorPicture(std::move(*map), qtText(factOf(outcome, fact::buffer)),
                                         qtText(factOf(outcome, fact::wrongWhere))));
    }
    if (const NamedTexts findings = findingsOf(outcome); !findings.empty()) {
        addFindings(page, findings);
    }
    if (const std::string advice = adviceFor(outcome); !advice.empty()) {
        page->addWidget(makeParagraph(qtText(advice), "muted"));
    }
}

void addDiagnostics(QBoxLayout* page, std::vector<Diagnostic> diagnostics, const SummaryLinks& links) {
    constexpr std::size_t mostShown = 8;
    // From the first error on, so that warnings before it cannot push it out.
    if (const auto error = std::ranges::find(diagnostics, Diagnostic::Severity::Error, &Diagnostic::severity);
        error != diagnostics.end()) {
        std::rotate(diagnostics.begin(), error, diagnostics.end());
    }
    addSection(page, "Diagnostics");
    for (const Diagnostic& diagnostic : std::span(diagnostics).first(std::min(mostShown, diagnostics.size()))) {
        if (diagnostic.line > 0) {
            page->addLayout(
                makePlaceLinks(qtText(placeOf(diagnostic)), qtText(diagnostic.file), "diagnostic",
                               std::bind_front(links.show, diagnostic),
                               links.edit ? std::bind_front(links.edit, diagnostic) : std::function<void()>()));
        }
        QLabel* said = named(makeParagraph(qtText(concat(nameOf(diagnostic.severity), ": ", diagnostic.message)),
                                           diagnostic.severity == Diagnostic::Severity::Error ? "" : "muted"),
                             "diagnosticText");
        page->addWidget(said);
    }
    if (diagnostics.size() > mostShown) {
        page->addWidget(makeParagraph(QString("The log has %1 more.").arg(diagnostics.size() - mostShown), "muted"));
    }
}

void addConfig(QBoxLayout* page, const Config& config, const Config& baseline, bool isProgram) {
    const bool compare = !baseline.empty() && config != baseline;
    addSection(page, "Config", compare ? makeLabel("Baseline", "muted") : nullptr);
    auto* grid = new QGridLayout;
    grid->setVerticalSpacing(3);
    int row = 0;
    // Columns share the width by their longest words, which cannot wrap.
    const auto add = [&](QLabel* label, int column) {
        grid->addWidget(label, row, column);
        const int wanted = std::min(label->fontMetrics().horizontalAdvance(label->text()), 160);
        grid->setColumnStretch(column, std::max(grid->columnStretch(column), wanted));
        grid->setColumnMinimumWidth(column, std::min(grid->columnStretch(column), 60));
    };
    int unset = 0;
    for (const auto& knob : config) {
        const auto usual = std::ranges::find(baseline, knob.first, &Config::value_type::first);
        if (isProgram && textOf(knob.second).empty() && usual != baseline.end() && usual->second == knob.second) {
            ++unset;
            continue;
        }
        auto* name = new ElidedLabel("muted");
        name->setText(qtText(knob.first));
        name->setToolTip(plainToolTip(name->text()));
        add(name, 0);
        QLabel* value = makeParagraph(qtText(analysis::labelOf(knob.second)));
        if (usual != baseline.end() && usual->second != knob.second) {
            emphasise(value, 1);
            QLabel* before = makeParagraph(qtText(analysis::labelOf(usual->second)), "muted");
            before->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
            add(before, 2);
        }
        add(value, 1);
        ++row;
    }
    page->addLayout(grid);
    if (unset > 0) {
        page->addWidget(makeParagraph("Empty, as in the baseline: " + countText(unset, "knob") + '.', "muted"));
    }
}

void addResult(QBoxLayout* page, const Trial& trial, const TaskEntry& task, const StudyData& data) {
    const bool leads = task.best && task.best->trial.id == trial.id;
    const Trial& timed = leads ? task.best->trial : trial;
    const Unit unit = unitOf(task.task);
    const std::string bandwidth = factOf(trial.outcome, fact::bandwidth);
    const QString rate =
        bandwidth.empty()
            ? ""
            : " · " + roundedText(qtText(bandwidth).toDouble() * *trial.seconds / *timed.seconds) + " GB/s";
    page->addWidget(named(makeHeading(scoreText(unit.score(*timed.seconds)) + rate, 1.6), "result"));
    const bool imported = data.conditions().imported();
    const QString measured = task.task.reportedUnit
                                 ? timeText(numberFactOf(trial.outcome, fact::runSeconds).value_or(0)) + " a run"
                                 : costText(task.task, *timed.seconds) + (task.task.isProgram() ? " a run" : " a call");
    const bool isChecked = factOf(trial.outcome, fact::unchecked).empty();
    // A leader's verdict says that it is not checked.
    page->addWidget(makeParagraph(measured + (imported    ? ", as its tuner reported"
                                              : isChecked ? ", output checked"
                                              : leads     ? ""
                                                          : ", output not checked")));
    if (leads && !imported) {
        page->addWidget(makeParagraph(verdictOf(task)));
        if (timed.seconds != trial.seconds) {
            page->addWidget(makeParagraph((unit.ofTime ? "Timed again beside its rivals.\nAt first it took "
                                                       : "Run again beside its rivals.\nAt first it scored ") +
                                              costText(task.task, *trial.seconds) + '.',
                                          "muted"));
        }
    } else if (!mayWin(trial.config, task.task, data.conditions())) {
        page->addWidget(makeParagraph("Never exported: with Strassen's algorithm, one row of the input can spoil "
                                      "another's result.",
                                      "failure"));
    } else if (const TrialEntry& first = data.trials()[task.trials.front()];
               first.baseline && first.seconds && !trial.baseline && !unit.ofTime) {
        page->addWidget(
            makeParagraph("The baseline's trial scored " + costText(task.task, *first.seconds) + '.', "muted"));
    } else if (first.baseline && first.seconds && !trial.baseline) {
        page->addWidget(makeParagraph(
            QString("%1 the speed of the baseline's trial, %2, as each was first timed. Only a timing side by side "
                    "decides who leads.")
                .arg(gainText(unit.score(*trial.seconds).speedupOver(unit.score(*first.seconds))),
                     costText(task.task, *first.seconds)),
            "muted"));
    }
    if (usesShortcut(trial.config)) {
        page->addWidget(makeParagraph(shortcutNote(), "muted"));
    }
    if (!bandwidth.empty()) {
        NamedTexts resources = findingsOf(trial.outcome);
        std::erase_if(resources, [](const auto& one) { return one.first == fact::titleOfGpuMetric(fact::bandwidth); });
        addFindings(page, resources);
    }
    if (!timed.samples.empty()) {
        addSection(page, countText(std::ssize(timed.samples), "sample"));
        page->addWidget(new SampleStrip(timed.samples, *timed.seconds, unit.measured()));
    }
}

} // namespace

QWidget* makeTrialSummary(const TrialDetails& details, const StudyData& data, const SummaryLinks& links,
                          QWidget* fault) {
    const Trial& trial = details.trial;
    QBoxLayout* page = vbox({}, 4, {14, 8, 14, 12});
    QWidget* sheet = frameOf(page, "sheet");
    if (trial.outcome.ok() && trial.seconds) {
        addResult(page, trial, data.tasks().at(data.indexOfTask(trial.task)), data);
    } else {
        addFailure(page, trial.outcome, details.diagnostics);
    }
    if (const std::optional<std::int64_t> twin = twinOf(trial.outcome)) {
        page->addWidget(named(makeParagraph(qtText(twinText(*twin)), "muted"), "sameAs"));
        const QString title = QString("Show trial %1").arg(*twin);
        page->addWidget(makeLink(title, "showTwin", title, std::bind_front(links.select, *twin)), 0, Qt::AlignLeft);
    }
    if (fault != nullptr) {
        page->addWidget(fault);
    }
    if (!details.stale.empty()) {
        page->addWidget(named(makeParagraph("Stale: " + qtText(details.stale), "failure"), "stale", {}));
    }
    if (!details.diagnostics.empty()) {
        addDiagnostics(page, details.diagnostics, links);
    } else if (!trial.outcome.ok() && !trial.outcome.log.empty()) {
        addCode(page, "Log", "log", trial.outcome.log);
    }
    if (details.isProgram()) {
        addScripts(page, details.scripts);
    }
    addConfig(page, trial.config, details.baseline, details.isProgram());
    if (const std::string command = factOf(trial.outcome, fact::command); !command.empty() && !details.isProgram()) {
        addCode(page, "Built with", "buildCommand", command);
    }
    if (!trial.command.empty()) {
        addCode(page, "Command that repeats it", "command", trial.command);
    }
    page->addStretch();
    return sheet;
}

} // namespace tw::ui
