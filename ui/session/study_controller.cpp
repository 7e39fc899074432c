#include "ui/session/study_controller.h"

#include "engine/tuning/steering/steering.h"
#include "engine/workloads/program/program_workload.h"
#include "ui/session/study_reader.h"
#include "ui/session/trust.h"

#include <QPointer>
#include <QThreadPool>

#include <algorithm>

namespace tw::ui {
namespace {

using namespace std::chrono_literals;

// Each look repaints the window, on the machine that is timing kernels.
constexpr auto livePace = 500ms;
constexpr auto firstTrialPace = 100ms;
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
        own_->study = start.study;
        own_->started = true;
        for (const Control& control : std::exchange(own_->early, {})) {
            steer(control);
        }
        emit runStarted();
    });
    connect(&session_, &Session::noticed, this, &StudyController::noticed);
    connect(&session_, &Session::finished, this, [this](const RunSummary& summary) {
        own_->stopping = true;
        own_->summary = summary;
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
    RunStatus status = reader_ && (!own_ || own_->study == file()) ? statusOf(data_) : RunStatus();
    if (own_) {
        if (!status.steerable()) {
            status.state = RunStatus::State::Running;
            status.activity = own_->started && own_->study == file() ? progress().activity : Activity::Starting;
        }
        status.state = own_->stopping ? RunStatus::State::Stopping : status.state;
        status.attached = status.silent = status.unverified = status.outdated = false;
    }
    return status;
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
    const bool endsRun = own_ && own_->summary;
    const auto show = [this, reader, endsRun](StudyUpdate update) {
        if (reader != awaited_) {
            // The reader will not give these trials again, and its study stays if the other cannot be opened.
            if (reader == reader_) {
                data_.apply(std::move(update));
            }
            return;
        }
        awaited_.reset();
        const bool isNew = reader != reader_;
        if (isNew) {
            adopt(reader);
        }
        data_.apply(std::move(update));
        if (isNew) {
            emit opened();
            // A run of our own says these as it goes.
            for (const std::string& warning : own_ ? std::vector<std::string>() : data_.warnings()) {
                emit noticed({Notice::Level::Warning, windowText(storedMessage(warning)).toStdString()});
            }
        }
        if (endsRun && data_.unread() == 0) {
            endRun();
        }
        const auto pace = own_ && data_.trials().empty() ? firstTrialPace : status().busy() ? livePace : idlePace;
        pollTimer_.start(pollAgain_ || data_.unread() > 0 ? 0ms : pace);
        emit statusChanged();
    };
    const auto fail = [this, reader](const QString& message) {
        if (reader != awaited_) {
            return;
        }
        awaited_.reset();
        // A study that could not be read a moment ago, as on a network that was down, may be readable again.
        pollTimer_.start(reader != reader_ ? 0ms : retryPace);
        endRun();
        emit problem(message);
    };
    fetchInBackground(this, [reader] { return reader->readNews(); }, show, fail);
}

void StudyController::start(const TuningRequest& request) {
    if (own_) {
        return;
    }
    own_ = OwnRun{request.study};
    const auto end = [this](RunSummary summary) {
        own_->summary = std::move(summary);
        endRun();
    };
    const auto begin = [this, request, end] {
        own_->stopping ? end({.state = RunState::Stopped}) : session_.start(request);
    };
    const auto refuse = [end](const QString& reason) {
        end({.state = RunState::Failed, .errorMessage = reason.toStdString()});
    };
    if (!request.workload) {
        whenTrusted(this, begin, refuse);
    } else if (const std::string& source = request.workload->source; programWorkload().accepts(source)) {
        askForTrust(this, [source] { return commandsToShow(pathFromText(source)); }, begin, refuse);
    } else {
        begin();
    }
    emit statusChanged();
}

bool StudyController::hasProgram() const {
    return data_.isOfProgram() ||
           std::ranges::any_of(data_.tasks(), [](const TaskEntry& entry) { return entry.task.isProgram(); });
}

void StudyController::whenTrusted(QObject* context, const std::function<void()>& then, const ProblemHandler& refused) {
    hasProgram() ? askForTrust(
                       context, [study = file()] { return commandsToShow(Study(study)); }, then, refused)
                 : then();
}

void StudyController::askForTrust(QObject* context, std::function<std::string()> readCommands,
                                  const std::function<void()>& then, const ProblemHandler& refused) {
    const auto ask = [this, then, refused, alive = QPointer(context)](const std::string& commands) {
        if (areTrusted(commands)) {
            then();
            return;
        }
        emit commandsNeedTrust(qtText(commands), [=](bool trusted) {
            if (trusted) {
                trustCommands(commands);
            }
            if (alive) {
                trusted ? then() : refused(Problem(InputError("not_trusted", "Nothing was run.")));
            }
        });
    };
    fetchInBackground(context, std::move(readCommands), ask, refused);
}

void StudyController::steer(const Control& control, QObject* context, const std::function<void()>& done,
                            ProblemHandler failed) {
    runInBackground(
        context, [file = own_ ? own_->study : file(), control] { tw::steer(Study(file), control); },
        [this, done] {
            poll();
            done();
        },
        std::move(failed));
}

void StudyController::steer(const Control& control) {
    if (own_ && !own_->started) {
        own_->early.push_back(control);
    } else {
        const bool ends = control.action == Control::Action::Finish || control.action == Control::Action::Stop;
        steer(
            control, this, [] {},
            [this, ends](const Problem& refusal) {
                // A run that has just ended by itself has done what was asked.
                if (!ends || refusal.code != "no_live_run" || status().activity == Activity::WaitingForRoom) {
                    emit problem(refusal);
                }
            });
    }
}

void StudyController::resume() {
    status().steerable() ? steer({Control::Action::Continue}) : start({.study = file()});
}

void StudyController::stop() {
    if (!own_) {
        steer({Control::Action::Stop});
        return;
    }
    // Told directly, it stops even before it has a study.
    own_->stopping = true;
    session_.stop();
    emit statusChanged();
}

void StudyController::addBudget(const Budget& budget) {
    if (status().steerable()) {
        steer({.action = Control::Action::AddBudget, .budget = budget});
    } else {
        start({.study = file(), .budget = budget});
    }
}

void StudyController::endRun() {
    if (own_ && own_->summary) {
        const RunSummary summary = *std::exchange(own_, std::nullopt)->summary;
        emit statusChanged();
        emit runEnded(summary);
    }
}

} // namespace tw::ui
