#include "engine/actions/evaluate/latency_charts.h"
#include "engine/base/text.h"
#include "engine/study/columns.h"
#include "engine/tuning/options/settings_file.h"
#include "engine/workers/devices/device_settings.h"
#include "engine/workloads/workload.h"
#include "ui/common/job.h"
#include "ui/common/widgets.h"
#include "ui/dialogs/fields.h"
#include "ui/evaluation/evaluation_results.h"
#include "ui/features.h"
#include "ui/precision/mix_box.h"
#include "ui/session/study_controller.h"
#include "ui/workbench.h"

#include <QJsonDocument>
#include <QJsonObject>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>

#include <algorithm>
#include <filesystem>

namespace tw::ui {
namespace {

/// No path on Windows can hold it, and hardly any elsewhere does.
constexpr char separator = '|';
/// A refused model has a line for each operator.
constexpr int mostMessageLines = 4;

std::vector<std::string> entriesIn(const QLineEdit* field, char between) {
    std::vector<std::string> entries;
    for (const QString& entry : field->text().split(between)) {
        if (!entry.trimmed().isEmpty()) {
            entries.push_back(entry.trimmed().toStdString());
        }
    }
    return entries;
}

/// Such as "batch=1..4, length=1..256". Empty if the model was tuned with none.
QString rangesOf(const WorkloadRecord& workload) {
    QStringList ranges;
    const QJsonObject dims = QJsonDocument::fromJson(QByteArray::fromStdString(workload.options))["dims"].toObject();
    for (auto dim = dims.begin(); dim != dims.end(); ++dim) {
        if (dim->isString()) {
            ranges << dim.key() + '=' + dim->toString();
        }
    }
    return ranges.join(", ");
}

QString speedBesideText(const QString& other, const auto& timed) {
    return timed.tie ? "a tie with " + other
                     : QString("%1 ± %2 the speed of %3")
                           .arg(gainText(timed.speedup), QLocale().toString(std::max(timed.speedupError, 0.01), 'f', 2),
                                other);
}

QString verdictOf(const Evaluation& evaluation) {
    std::optional<double> error;
    for (const OutputCheck& output : evaluation.outputs) {
        error = std::max(error, output.error);
    }
    QString text = qtText(concat(evaluation.sizes.empty() ? "Tuned" : "Tuned, at " + evaluation.sizesText(), ": ",
                                 analysis::latencyText(evaluation.tuned), ", with ",
                                 fileSizeText(evaluation.weightBytes), " of weights."));
    text += error ? " Largest error: " + errorText(*error) + ".\nThat is " : "\nThat is ";
    text += evaluation.peer ? speedBesideText(peerName, *evaluation.peer) + ", and " : "";
    return text + speedBesideText("the baselines", evaluation) + '.';
}

/// Compiles and times the whole model, with the baselines and with the tuned configs.
class EvaluationPage : public QFrame {
public:
    explicit EvaluationPage(StudyController* controller)
        : controller_(controller), inputs_(named(new QLineEdit, "modelInputs", "Input files")),
          expected_(named(new QLineEdit, "expectedOutputs", "Files of expected outputs")),
          sizes_(named(new QLineEdit, "modelSizes", "Open sizes")),
          sizesRow_(frameOf(hbox({makeLabel("Sizes", "muted"), {sizes_, 1}}, 4))),
          mix_(new MixBox(controller->data(), "evaluatedMix")),
          mixRow_(frameOf(hbox({makeLabel("Precisions", "muted"), {mix_, 1}}, 4))),
          device_(named(new QComboBox, "evaluationDevice", "Device")),
          start_(makeButton("Evaluate", "evaluate", "primary")),
          progress_(named(new QProgressBar, "evaluationProgress", "Evaluating")),
          message_(new MessageBar("evaluationMessage")), headline_(named(makeParagraph(), "evaluationHeadline")),
          placeholder_(
              makePlaceholder("Evaluate compiles the whole model twice, with the baselines and with the best configs "
                              "so far, and times the two in turn with ONNX Runtime.",
                              50)),
          results_(new EvaluationResults(controller)) {
        named(this, "evaluationPage", "Whole model");
        setRole(this, "sheet");
        setFocusProxy(start_);
        progress_->setRange(0, 0);
        progress_->setTextVisible(false);
        QLayout* top = vbox({buildControls(), sizesRow_, mixRow_, headline_, progress_, message_}, 4, {12, 6, 8, 0});
        setLayout(vbox({top, {placeholder_, 1}, {results_, 1}}, 0));

        connect(start_, &QPushButton::clicked, this, [this] {
            busy_ ? stop() : evaluate();
            showState();
        });
        connect(controller->data(), &StudyData::wasReset, this, &EvaluationPage::reset);
        connect(controller->data(), &StudyData::changed, this, &EvaluationPage::followStudy);
        whenShown(this, [this] { findDevices(); });
        device_->hide();
        followStudy();
    }

private:
    QLayout* buildControls() {
        const auto files = [this](const QString& title, QLineEdit* field, const QString& otherwise) {
            field->setPlaceholderText(otherwise);
            field->setToolTip(".npy or .pb files in the model's order, or each as NAME=FILE, with | between them");
            QPushButton* browse = makeButton("Browse…", qPrintable(field->objectName() + "Browse"), "quiet");
            browse->setAccessibleName("Browse for " + field->accessibleName().toLower());
            connect(browse, &QPushButton::clicked, this, [this, field] {
                chooseFiles(this, field->accessibleName(), "Tensors (*.npy *.pb);;All files (*)",
                            QFileInfo(qtText(controller_->data()->workload().source)).path(),
                            [field](const QStringList& paths) {
                                field->setText(QDir::toNativeSeparators(paths.join(separator)));
                            });
            });
            return hbox({makeLabel(title, "muted"), {field, 1}, browse}, 4);
        };
        return hbox(
            {{files("Inputs", inputs_, "Made up"), 1}, {files("Expected", expected_, "Optional"), 1}, device_, start_},
            10);
    }

    /// The one that was tuned on is chosen at first.
    void findDevices() {
        const auto offer = [this](const std::vector<std::string>& keys) {
            const QString chosen = device_->count() > 0 ? device_->currentData().toString()
                                                        : qtText(controller_->data()->conditions().device);
            device_->clear();
            device_->addItem("This machine", qtText(std::string(localDeviceKey)));
            for (const std::string& key : keys) {
                device_->addItem(qtText(key), qtText(key));
            }
            device_->setCurrentIndex(std::max(device_->findData(chosen), 0));
            device_->setVisible(!keys.empty());
        };
        // Evaluating tells of a mistake in the settings.
        fetchInBackground(this, [] { return keysOf(readDevices(settingsFileOf({}))); }, offer, [](const QString&) {});
    }

    /// Shows what a run has measured, or an evaluation that the study has kept.
    void followStudy() {
        if (const Evaluation* stored = controller_->data()->evaluation();
            stored != nullptr && !busy_ && stored->madeAt > shownUpTo_) {
            showEvaluation(*stored);
        }
        showState();
    }

    void evaluate() {
        shownUpTo_ = unixTimeNow();
        busy_ = true;
        const auto showStage = [this](const std::string& stage) { headline_->setText(qtText(stage) + "…"); };
        const EvaluationRequest request{.choice = ModelChoice{.study = controller_->file(),
                                                              .model = model_,
                                                              .threads = controller_->data()->conditions().threads,
                                                              .cancelled = evaluating_.isAbandoned(),
                                                              .mix = mix_->mix()},
                                        .inputs = entriesIn(inputs_, separator),
                                        .expected = entriesIn(expected_, separator),
                                        .onStage = evaluating_.relay(showStage),
                                        .device = device_->count() > 0 ? device_->currentData().toString().toStdString()
                                                                       : RunConditions().device};
        message_->hide();
        headline_->setText("Starting…");
        const auto done = [this](const Evaluation& evaluation) { showEvaluation(evaluation); };
        const auto work = [request, sizes = entriesIn(sizes_, ',')] {
            EvaluationRequest sized = request;
            sized.choice.sizes = parseModelOptions(sizes, {});
            return evaluateModel(sized);
        };
        fetchInBackground(evaluating_.context(), work, done, [this](const Problem& problem) { showProblem(problem); });
    }

    void stop() {
        evaluating_.abandon();
        busy_ = false;
    }

    void reset() {
        stop();
        verdict_.clear();
        shownUpTo_ = 0;
        device_->clear();
        findDevices();
        model_.clear();
        inputs_->clear();
        expected_->clear();
        sizes_->clear();
        message_->hide();
        showState();
    }

    void showState() {
        start_->setText(busy_ ? "Cancel" : "Evaluate");
        start_->setAccessibleName(start_->text());
        const QString ranges = rangesOf(controller_->data()->workload());
        sizesRow_->setVisible(!ranges.isEmpty());
        sizes_->setPlaceholderText("As the inputs have them, or NAME=SIZE from " + ranges);
        mixRow_->setVisible(controller_->data()->mixes().has_value());
        progress_->setVisible(busy_);
        results_->setVisible(!verdict_.isEmpty());
        placeholder_->setVisible(verdict_.isEmpty());
        headline_->setVisible(busy_ || !verdict_.isEmpty());
        if (!busy_) {
            const bool isOutdated = winnersKey_ && *winnersKey_ != controller_->data()->winnersKey();
            headline_->setText(isOutdated ? verdict_ + " Other configs have won since." : verdict_);
        }
    }

    void showProblem(const Problem& problem) {
        stop();
        verdict_.clear();
        showState();
        message_->showFirst(mostMessageLines, problem, true);
        offerToLocateModel(message_, problem, [this](const QString& model) {
            model_ = enginePath(model);
            start_->click();
        });
    }

    void showEvaluation(const Evaluation& evaluation) {
        stop();
        verdict_ = verdictOf(evaluation);
        shownUpTo_ = evaluation.madeAt;
        const std::vector<Run>& runs = controller_->data()->runs();
        const auto run = std::ranges::find(runs, evaluation.run.value_or(0), &Run::id);
        winnersKey_ = run != runs.end() && run->conditions == controller_->data()->conditions()
                          ? std::optional(evaluation.winnersKey)
                          : std::nullopt;
        results_->setEvaluation(evaluation);
        showState();
        std::vector<Message> lines = evaluation.notices;
        const auto wrong = std::ranges::find_if(evaluation.outputs, &OutputCheck::differs);
        // A notice tells of a disagreement with ONNX Runtime.
        if (wrong != evaluation.outputs.end() &&
            (!wrong->isAgainstPeer || wrong->errorToBaseline > evaluation.tolerance)) {
            lines.insert(lines.begin(),
                         concat("The output '", wrong->name, "' differs by more than rounding explains. See Outputs."));
        }
        message_->showFirst(mostMessageLines, windowText(lines), wrong != evaluation.outputs.end());
    }

    StudyController* controller_;
    QLineEdit* inputs_;
    QLineEdit* expected_;
    QLineEdit* sizes_;
    QWidget* sizesRow_;
    MixBox* mix_;
    QWidget* mixRow_;
    QComboBox* device_;
    QPushButton* start_;
    QProgressBar* progress_;
    MessageBar* message_;
    QLabel* headline_;
    QLabel* placeholder_;
    EvaluationResults* results_;

    Job evaluating_;
    bool busy_ = false;
    /// Where the user says that a moved model is.
    std::filesystem::path model_;
    /// The last result in a sentence. Empty while there is none.
    QString verdict_;
    /// Nothing if it is of other conditions than are shown.
    std::optional<std::string> winnersKey_;
    /// Unix time. A stored evaluation that is older does not replace what is shown.
    double shownUpTo_ = 0;
};

} // namespace

void installEvaluation(Workbench& bench) {
    StudyController* controller = bench.controller();
    bench.page()->addPanel({Panel::Place::View, "evaluation", "Whole model",
                            [=] { return new EvaluationPage(controller); },
                            [=] { return workloadNamed(controller->data()->workload().kind).runsWhole(); }});
}

} // namespace tw::ui
