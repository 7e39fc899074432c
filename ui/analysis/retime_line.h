#pragma once

#include "engine/results/packed_trials.h"
#include "ui/common/job.h"

#include <QWidget>

#include <array>
#include <map>

class QLabel;
class QPushButton;

namespace tw::ui {

class StudyController;

/// A button that times two trials against each other on another thread, and their verdict beside it.
class RetimeLine : public QWidget {
public:
    explicit RetimeLine(StudyController* controller);

    /// The two that the button is for. A timing of others goes on, and its verdict is kept for when they return.
    void offer(const TrialEntry& one, const TrialEntry& other);

private:
    /// Ids, the lower first.
    using Pair = std::array<std::int64_t, 2>;
    struct Answer {
        QString text;
        bool isProblem = false;
    };

    void start();
    void timeInTurn();
    void finish(const std::optional<Answer>& answer);
    void present();

    StudyController* controller_;
    QPushButton* button_;
    QLabel* text_;
    Pair offered_{};
    /// Why those cannot be timed; empty if they can.
    QString obstacle_;
    std::optional<Pair> timing_;
    std::map<Pair, Answer> answers_;
    Job job_;
};

} // namespace tw::ui
