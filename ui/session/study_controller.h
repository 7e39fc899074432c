#pragma once

#include "engine/study/study.h"
#include "engine/tuning/session.h"
#include "ui/models/selection.h"
#include "ui/session/background.h"
#include "ui/session/run_status.h"

#include <QTimer>

namespace tw::ui {

class StudyReader;

/// The window's one way to the engine. No call waits.
///
/// Trials, progress and steering pass through the study file, even those of our own run. So a run of the command line
/// looks the same, and since the file is read at a fixed pace, the window's work does not grow with the rate of trials.
class StudyController : public QObject {
    Q_OBJECT

public:
    explicit StudyController(QObject* parent = nullptr);
    ~StudyController() override;

    const StudyData* data() const { return &data_; }
    Selection* selection() { return &selection_; }
    /// Empty while no study is open.
    std::filesystem::path file() const;
    RunStatus status() const;
    /// Of the live run, whoever holds it, or else of the last one.
    const Progress& progress() const { return data_.live().progress; }

    /// If that fails, the study that was open stays open.
    void open(const std::filesystem::path& file, const std::optional<RunConditions>& conditions = {});
    /// Shows the log that was imported last, even where the study has runs of its own.
    void openImported(const std::filesystem::path& file);
    void close();
    /// Looks for news in the study now, and not at the next regular look.
    void poll();

    /// Calls `work(const Study&)` on another thread, with a connection of its own, and then `done(result)` on this
    /// one, unless `context` is gone or another study has been opened. `failed` gets the sentence of an exception.
    template <typename Work, typename Done>
    void query(QObject* context, Work work, Done done, ProblemHandler failed) {
        fetchInBackground(
            context, [file = file(), work = std::move(work)] { return work(Study(file)); },
            [this, asked = file(), done = std::move(done)](auto&& result) {
                if (asked == file()) {
                    done(std::forward<decltype(result)>(result));
                }
            },
            std::move(failed));
    }

    /// Calls `then` once the user has agreed to the commands of the open study's programs, if it has any, unless
    /// `context` is gone.
    void whenTrusted(QObject* context, const std::function<void()>& then, const ProblemHandler& refused);

    /// A program's commands are shown before they first run.
    void start(const TuningRequest& request);
    /// These steer the live run, in this window or in another program.
    void pause() { steer({Control::Action::Pause}); }
    /// Carries on a paused run, or one that ended with budget left.
    void resume();
    void finishEarly() { steer({Control::Action::Finish}); }
    void stop();
    /// Without a live run, it starts one.
    void addBudget(const Budget& budget);
    /// Calls one of the handlers once the run has answered, unless `context` is gone.
    void steer(const Control& control, QObject* context, const std::function<void()>& done, ProblemHandler failed);
    /// A refusal is a problem().
    void steer(const Control& control);

signals:
    void opened();
    void statusChanged();
    void noticed(const tw::Notice& notice);
    void problem(const QString& message);
    /// Whoever shows them calls `answer` once.
    void commandsNeedTrust(const QString& commands, const std::function<void(bool trusted)>& answer);
    void runStarted();
    /// The views hold all of the run by now.
    void runEnded(const tw::RunSummary& summary);

private:
    /// A run that this window holds.
    struct OwnRun {
        std::filesystem::path study;
        bool started = false;
        bool stopping = false;
        /// What the user asked for before the run could hear it.
        std::vector<Control> early;
        /// Once it is over, while its last trials are being read.
        std::optional<RunSummary> summary;
    };

    void read(const std::shared_ptr<StudyReader>& reader);
    void adopt(std::shared_ptr<StudyReader> reader);
    void endRun();
    void askForTrust(QObject* context, std::function<std::string()> readCommands, const std::function<void()>& then,
                     const ProblemHandler& refused);
    bool hasProgram() const;

    StudyData data_;
    Selection selection_{&data_};
    Session session_;
    QTimer pollTimer_;

    std::shared_ptr<StudyReader> reader_;
    /// The reader whose answer is awaited. Those of any other are out of date.
    std::shared_ptr<StudyReader> awaited_;
    bool pollAgain_ = false;
    std::optional<OwnRun> own_;
};

} // namespace tw::ui
