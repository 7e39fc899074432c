#include "ui/evaluation/evaluation_page.h"

#include "engine/actions/evaluate/latency_charts.h"
#include "engine/base/text.h"
#include "ui/common/widgets.h"
#include "ui/evaluation/evaluation_models.h"
#include "ui/evaluation/evaluation_results.h"
#include "ui/evaluation/moved_model.h"
#include "ui/session/study_controller.h"
#include "ui/workbench.h"

#include <QCoreApplication>
#include <QFileDialog>
#include <QHBoxLayout>
#include <QLineEdit>
#include <QPointer>
#include <QProgressBar>
#include <QPushButton>

#include <algorithm>

namespace tw::ui {
namespace {

/// No path on Windows can hold it, and hardly any elsewhere does.
constexpr char separator = '|';

std::vector<std::string> filesIn(const QLineEdit* field) {
    std::vector<std::string> files;
    for (const QString& file : field->text().split(separator)) {
        if (!file.trimmed().isEmpty()) {
            files.push_back(file.trimmed().toStdString());
        }
    }
    return files;
}

QString verdictOf(const Evaluation& evaluation) {
    QString text = "Tuned: " + qtText(analysis::latencyText(evaluation.tuned)) + ", ";
    text += evaluation.tie ? "a tie with the baselines."
                           : QString("%1 ± %2 the speed of the baselines.")
                                 .arg(gainText(evaluation.speedup),
                                      QLocale().toString(std::max(evaluation.speedupError, 0.01), 'f', 2));
    std::optional<double> error;
    for (const OutputCheck& output : evaluation.outputs) {
        error = std::max(error, output.error);
    }
    return error ? text + " Largest error: " + errorText(*error) + '.' : text;
}

} // namespace

EvaluationPage::EvaluationPage(StudyController* controller)
    : controller_(controller), inputs_(named(new QLineEdit, "modelInputs", "Input files")),
      expected_(named(new QLineEdit, "expectedOutputs", "Files of expected outputs")),
      start_(makeButton("Evaluate", "evaluate", "primary")),
      progress_(named(new QProgressBar, "evaluationProgress", "Evaluating")), message_(new MessageBar),
      headline_(makeParagraph()),
      placeholder_(
          makeParagraph("Evaluate compiles the whole model twice, with the baselines and with the best configs "
                        "so far, and times the two in turn on this machine.",
                        "muted")),
      results_(new EvaluationResults(controller)) {
    named(this, "evaluationPage", "Whole model");
    setRole(this, "sheet");
    setFocusProxy(start_);
    message_->setObjectName("evaluationMessage");
    headline_->setObjectName("evaluationHeadline");
    headline_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    placeholder_->setAlignment(Qt::AlignCenter);
    placeholder_->setContentsMargins(50, 0, 50, 20);
    progress_->setRange(0, 0);
    progress_->setTextVisible(false);

    auto* top = new QVBoxLayout;
    top->setContentsMargins(12, 6, 8, 0);
    top->setSpacing(4);
    top->addLayout(buildControls());
    top->addWidget(headline_);
    top->addWidget(progress_);
    top->addWidget(message_);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(top);
    layout->addWidget(placeholder_, 1);
    layout->addWidget(results_, 1);

    connect(start_, &QPushButton::clicked, this, [this] {
        cancelled_ ? abandon() : evaluate();
        showState();
    });
    connect(controller->data(), &StudyData::wasReset, this, &EvaluationPage::reset);
    connect(controller->data(), &StudyData::changed, this, &EvaluationPage::showState);
    showState();
}

EvaluationPage::~EvaluationPage() {
    abandon();
}

QLayout* EvaluationPage::buildControls() {
    auto* row = new QHBoxLayout;
    row->setSpacing(4);
    const auto addFiles = [this, row](const QString& title, QLineEdit* field, const QString& otherwise) {
        field->setPlaceholderText(otherwise);
        field->setToolTip(".npy or .pb files in the model's order, or each as NAME=FILE, with | between them");
        QPushButton* browse = makeButton("Browse…", qPrintable(field->objectName() + "Browse"), "quiet");
        browse->setAccessibleName("Browse for " + field->accessibleName().toLower());
        connect(browse, &QPushButton::clicked, this, [this, field] { chooseFiles(field); });
        row->addWidget(makeLabel(title, "muted"));
        row->addWidget(field, 1);
        row->addWidget(browse);
        row->addSpacing(6);
    };
    addFiles("Inputs", inputs_, "Random");
    addFiles("Expected", expected_, "None");
    row->addWidget(start_);
    return row;
}

void EvaluationPage::chooseFiles(QLineEdit* field) {
    const QString folder = QFileInfo(qtText(controller_->data()->workload().source)).path();
    auto* dialog = new QFileDialog(this, field->accessibleName(), folder, "Tensors (*.npy *.pb);;All files (*)");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFiles);
    connect(dialog, &QFileDialog::filesSelected, field,
            [field](const QStringList& files) { field->setText(QDir::toNativeSeparators(files.join(separator))); });
    dialog->open();
}

void EvaluationPage::evaluate() {
    const auto cancelled = cancelled_ = std::make_shared<std::atomic<bool>>(false);
    const auto showStage = [cancelled, headline = QPointer(headline_)](const std::string& stage) {
        QMetaObject::invokeMethod(QCoreApplication::instance(), [=] {
            if (headline && !*cancelled) {
                headline->setText(qtText(stage) + "…");
            }
        });
    };
    const EvaluationRequest request{.choice = {.study = controller_->file(),
                                               .model = model_,
                                               .threads = controller_->data()->conditions().threads,
                                               .cancelled = [cancelled] { return cancelled->load(); }},
                                    .inputs = filesIn(inputs_),
                                    .expected = filesIn(expected_),
                                    .onStage = showStage};
    message_->hide();
    headline_->setText("Starting…");
    const auto done = [this, cancelled, trials = controller_->data()->trials().size()](const Evaluation& evaluation) {
        if (!*cancelled) {
            trialsThen_ = trials;
            showEvaluation(evaluation);
        }
    };
    const auto failed = [this, cancelled](const Problem& problem) {
        if (!*cancelled) {
            showProblem(problem);
        }
    };
    fetchInBackground(this, [request] { return evaluateModel(request); }, done, failed);
}

void EvaluationPage::abandon() {
    if (const auto cancelled = std::exchange(cancelled_, nullptr)) {
        *cancelled = true;
    }
}

void EvaluationPage::reset() {
    abandon();
    verdict_.clear();
    model_.clear();
    inputs_->clear();
    expected_->clear();
    message_->hide();
    showState();
}

void EvaluationPage::showState() {
    const bool busy = cancelled_ != nullptr;
    start_->setText(busy ? "Cancel" : "Evaluate");
    start_->setAccessibleName(start_->text());
    progress_->setVisible(busy);
    results_->setVisible(!verdict_.isEmpty());
    placeholder_->setVisible(verdict_.isEmpty());
    headline_->setVisible(busy || !verdict_.isEmpty());
    if (!busy) {
        const std::int64_t newer = std::ssize(controller_->data()->trials()) - static_cast<std::int64_t>(trialsThen_);
        headline_->setText(newer > 0 ? verdict_ + " This predates " + countText(newer, "trial") + '.' : verdict_);
    }
}

/// A refused model has a line for each node, which could push the rest of the window away.
void EvaluationPage::showLines(const QString& text, bool isProblem) {
    constexpr qsizetype mostLines = 4;
    QStringList lines = text.split('\n');
    if (lines.size() > mostLines) {
        const QString rest =
            "And " + countText(lines.size() - mostLines + 1, "more line") + "; point here to read all.";
        lines = lines.first(mostLines - 1) << rest;
    }
    isProblem ? message_->showProblem(lines.join('\n')) : message_->showNotice(lines.join('\n'));
    message_->setToolTip(plainToolTip(text));
}

void EvaluationPage::showProblem(const Problem& problem) {
    abandon();
    verdict_.clear();
    showState();
    showLines(problem, true);
    offerToLocateModel(message_, problem, [this](const QString& model) {
        model_ = enginePath(model);
        start_->click();
    });
}

void EvaluationPage::showEvaluation(const Evaluation& evaluation) {
    abandon();
    verdict_ = verdictOf(evaluation);
    results_->setEvaluation(evaluation);
    showState();
    std::vector<Message> lines = evaluation.notices;
    const auto wrong = std::ranges::find_if(evaluation.outputs, &OutputCheck::differs);
    if (wrong != evaluation.outputs.end()) {
        lines.insert(lines.begin(),
                     concat("The output '", wrong->name, "' differs by more than rounding explains. See Outputs."));
    }
    showLines(windowText(lines), wrong != evaluation.outputs.end());
}

void installEvaluation(Workbench& bench) {
    StudyController* controller = bench.controller();
    bench.addPanel({Panel::Place::View, "evaluation", "Whole model", [=] { return new EvaluationPage(controller); },
                    [=] { return controller->data()->workload().kind == "model"; }});
}

} // namespace tw::ui
