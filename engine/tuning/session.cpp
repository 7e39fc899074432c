#include "engine/tuning/session.h"

#include "engine/tuning/tuning_run.h"

#include <QThread>

namespace tw {

struct Session::Running {
    RunControls controls;
    RunSummary summary;
    std::unique_ptr<QThread> thread;
};

Session::Session(QObject* parent) : QObject(parent) {
    // A run that is steered through its study sets its own controls.
    connect(this, &Session::progressed, this, [this] {
        const RunControls& controls = running_->controls;
        setState(controls.stop ? State::Stopping : controls.paused ? State::Paused : State::Running);
    });
}

Session::~Session() {
    if (running_) {
        running_->controls.stop = true;
        running_->thread->wait();
    }
}

Session::State Session::state() const {
    return state_;
}

void Session::setState(State state) {
    if (std::exchange(state_, state) != state) {
        emit stateChanged(state);
    }
}

void Session::start(const TuningRequest& request) {
    if (running_) {
        return;
    }
    const auto relay = [this]<typename Value>(void (Session::*signal)(const Value&)) {
        return [this, signal](const Value& value) {
            QMetaObject::invokeMethod(
                this, [this, signal, value] { emit(this->*signal)(value); }, Qt::QueuedConnection);
        };
    };
    const RunListener listener{relay(&Session::started), relay(&Session::trialFinished), relay(&Session::progressed),
                               relay(&Session::noticed), relay(&Session::verdictReached)};
    running_ = std::make_unique<Running>();
    running_->thread.reset(QThread::create([running = running_.get(), request, listener] {
        running->summary = runTuning(request, running->controls, listener);
    }));
    // Secondary threads get only 512 KB on macOS, too little for reading a deeply nested model.
    running_->thread->setStackSize(8U << 20);
    connect(running_->thread.get(), &QThread::finished, this, [this] {
        running_->thread->wait(); // It is past its last statement.
        const RunSummary summary = std::exchange(running_, nullptr)->summary;
        setState(State::Idle);
        emit finished(summary);
    });
    running_->thread->start();
    setState(State::Running);
}

void Session::pause() {
    if (state_ == State::Running) {
        running_->controls.paused = true;
        setState(State::Paused);
    }
}

void Session::resume() {
    if (state_ == State::Paused) {
        running_->controls.paused = false;
        setState(State::Running);
    }
}

void Session::finishEarly() {
    if (running_) {
        running_->controls.finishEarly = true;
        resume();
    }
}

void Session::stop() {
    if (running_) {
        running_->controls.stop = true;
        setState(State::Stopping);
    }
}

} // namespace tw
