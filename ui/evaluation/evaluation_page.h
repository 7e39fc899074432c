#pragma once

#include <QFrame>

#include "ui/common/remedies.h"
#include <atomic>
#include <filesystem>
#include <memory>

class QLabel;
class QLineEdit;
class QProgressBar;
class QPushButton;

namespace tw {
struct Evaluation;
}

namespace tw::ui {

class EvaluationResults;
class MessageBar;
class StudyController;
class Workbench;

/// Compiles and times the whole model, with the baselines and with the tuned configs.
class EvaluationPage : public QFrame {
public:
    explicit EvaluationPage(StudyController* controller);
    ~EvaluationPage() override;

private:
    QLayout* buildControls();
    void chooseFiles(QLineEdit* field);
    void evaluate();
    /// The work ends by itself soon after, and nothing more is heard of it.
    void abandon();
    void reset();
    void showState();
    void showLines(const QString& text, bool isProblem);
    void showProblem(const Problem& problem);
    void showEvaluation(const Evaluation& evaluation);

    StudyController* controller_;
    QLineEdit* inputs_;
    QLineEdit* expected_;
    QPushButton* start_;
    QProgressBar* progress_;
    MessageBar* message_;
    QLabel* headline_;
    QLabel* placeholder_;
    EvaluationResults* results_;

    /// Tells the evaluation that is under way to stop. Null while there is none.
    std::shared_ptr<std::atomic<bool>> cancelled_;
    /// Where the user says that a moved model is.
    std::filesystem::path model_;
    /// The last result in a sentence, and how many trials the study had then. Empty while there is none.
    QString verdict_;
    std::size_t trialsThen_ = 0;
};

void installEvaluation(Workbench& bench);

} // namespace tw::ui
