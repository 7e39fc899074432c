#include "ui/session/study_controller.h"

#include "engine/tuning/steering/steering.h"
#include "ui/session/background.h"
#include "ui/session/study_reader.h"

#include <QThreadPool>

namespace tw::ui {
namespace {

using namespace std::chrono_literals;

// Each look repaints the window, on the machine that is timing kernels.
constexpr auto livePace = 500ms;
constexpr auto idlePace = 1500ms;
constexpr auto retryPace = 10s;

} // namespace

StudyController::StudyController(QObject* parent) : QObject(parent) {
    pollTimer_.setSingleShot(true);
    connect(&pollTimer_, &QTimer::timeout, this, &StudyController::poll);

    connect(&session_, &Session::started, this, [this](const RunStart& start) {
        if (start.study == file() && start.run.conditions == data_.conditions()) {
            poll();
        } else {
            open(start.study);
        }
        emit runStarted();
    });
    connect(&session_, &Session::stateChanged, this, [this](Session::State state) {
        if (state != Session::State::Idle) {
            emit statusChanged();
        }
    });
    connect(&session_, &Session::progressed, this, [this](const Progress& progress) {
        if (std::exchange(progress_, progress).activity != progress.activity) {
            emit statusChanged();
        }
    });
    connect(&session_, &Session::trialFinished, this, [this] {
        if (data_.trials().empty() && reader_) {
            poll();
        }
    });
    connect(&session_, &Session::noticed, this, &StudyController::noticed);
    connect(&session_, &Session::finished, this, [this](const RunSummary& summary) {
        ending_ = summary;
        if (reader_ || awaited_) {
            poll();
        } else {
            endRun();
        }
    });
}

StudyController::~StudyController() {
    session_.disconnect(this);
    adopt(nullptr);
}

std::filesystem::path StudyController::file() const {
    return reader_ ? reader_->file() : std::filesystem::path();
}

RunStatus StudyController::status() const {
    using State = RunStatus::State;
    if (session_.state() == Session::State::Idle && !ending_) {
        return reader_ ? recordedStatus(data_, tunedElsewhere_) : RunStatus();
    }
    const State state = session_.state() == Session::State::Running  ? State::Running
                        : session_.state() == Session::State::Paused ? State::Paused
                                                                     : State::Stopping;
    return liveStatus(state, progress_);
}

void StudyController::open(const std::filesystem::path& file, const std::optional<RunConditions>& conditions) {
    read(std::make_shared<StudyReader>(file, [conditions](const std::vector<Run>&) { return conditions; }));
}

void StudyController::openImported(const std::filesystem::path& file) {
    read(std::make_shared<StudyReader>(file, [](const std::vector<Run>& runs) {
        return !runs.empty() && runs.back().conditions.imported() ? std::optional(runs.back().conditions)
                                                                  : std::nullopt;
    }));
}

void StudyController::close() {
    pollTimer_.stop();
    awaited_.reset();
    adopt(nullptr);
    data_.clear();
    emit statusChanged();
}

void StudyController::adopt(std::shared_ptr<StudyReader> reader) {
    if (std::shared_ptr<StudyReader> old = std::exchange(reader_, std::move(reader))) {
        // Closing a study can write to the disk.
        QThreadPool::globalInstance()->start([old = std::move(old)]() mutable { old.reset(); });
    }
}

void StudyController::poll() {
    if (awaited_) {
        pollAgain_ = true;
    } else if (reader_) {
        read(reader_);
    }
}

void StudyController::read(const std::shared_ptr<StudyReader>& reader) {
    awaited_ = reader;
    pollAgain_ = false;
    const bool ours = session_.state() != Session::State::Idle;
    const bool endsRun = ending_.has_value();
    const auto show = [this, reader, ours, endsRun](StudyUpdate update) {
        if (reader != awaited_) {
            // The reader will not give these trials again, and its study stays if the other cannot be opened.
            if (reader == reader_) {
                data_.apply(std::move(update));
            }
            return;
        }
        awaited_.reset();
        tunedElsewhere_ = update.beingTuned && !ours && !endsRun;
        const bool isNew = reader != reader_;
        if (isNew) {
            adopt(reader);
        }
        data_.apply(std::move(update));
        if (isNew) {
            emit opened();
            // A run of our own says these as it goes.
            for (const std::string& warning : ours ? std::vector<std::string>() : data_.warnings()) {
                emit noticed({Notice::Level::Warning, windowText(storedMessage(warning)).toStdString()});
            }
        }
        if (endsRun && data_.unread() == 0) {
            endRun();
        }
        pollTimer_.start(pollAgain_ || data_.unread() > 0 ? 0ms : ours || tunedElsewhere_ ? livePace : idlePace);
        emit statusChanged();
    };
    const auto fail = [this, reader](const QString& message) {
        if (reader != awaited_) {
            return;
        }
        awaited_.reset();
        // A study that could not be read a moment ago, as on a network that was down, may be readable again.
        pollTimer_.start(reader != reader_ ? 0ms : retryPace);
        if (ending_) {
            endRun();
        }
        emit problem(message);
    };
    fetchInBackground(this, [reader] { return reader->readNews(); }, show, fail);
}

void StudyController::start(const TuningRequest& request) {
    if (status().ours()) {
        return;
    }
    progress_ = {};
    if (!request.workload) {
        const RunStatus before = status();
        progress_.trials = before.trials;
        progress_.elapsedSeconds = before.elapsedSeconds;
    }
    session_.start(request);
}

void StudyController::steer(const Control& control, QObject* context, const std::function<void()>& done,
                            ProblemHandler failed) {
    runInBackground(
        context, [file = file(), control] { tw::steer(Study(file), control); },
        [this, done] {
            poll();
            done();
        },
        std::move(failed));
}

void StudyController::steer(const Control& control) {
    steer(control, this, [] {}, [this](const QString& message) { emit problem(message); });
}

// Our own run is told directly, which works even before it has a study.
void StudyController::pause() {
    status().attached ? steer({Control::Action::Pause}) : session_.pause();
}

void StudyController::resume() {
    if (status().attached) {
        steer({Control::Action::Continue});
    } else if (session_.state() == Session::State::Paused) {
        session_.resume();
    } else {
        start({.study = file()});
    }
}

void StudyController::finishEarly() {
    status().attached ? steer({Control::Action::Finish}) : session_.finishEarly();
}

void StudyController::stop() {
    status().attached ? steer({Control::Action::Stop}) : session_.stop();
}

void StudyController::addBudget(const Budget& budget) {
    if (status().steerable()) {
        steer({.action = Control::Action::AddBudget, .budget = budget});
    } else {
        start({.study = file(), .budget = budget});
    }
}

void StudyController::endRun() {
    const std::optional<RunSummary> summary = std::exchange(ending_, std::nullopt);
    if (!summary) {
        return;
    }
    emit statusChanged();
    emit runEnded(*summary);
}

} // namespace tw::ui
