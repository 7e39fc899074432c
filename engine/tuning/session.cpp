#include "engine/tuning/session.h"

#include <utility>

namespace tw {

Session::~Session() {
    if (thread_) {
        stop();
        thread_->wait();
    }
}

void Session::start(const TuningRequest& request) {
    if (thread_) {
        return;
    }
    const auto relay = [this]<typename Value>(void (Session::*signal)(const Value&)) {
        return [this, signal](const Value& value) {
            QMetaObject::invokeMethod(
                this, [this, signal, value] { emit(this->*signal)(value); }, Qt::QueuedConnection);
        };
    };
    const RunListener listener{relay(&Session::started), relay(&Session::progressed), relay(&Session::noticed)};
    controls_.stop = false;
    controls_.paused = false;
    thread_.reset(QThread::create([this, request, listener] { summary_ = runTuning(request, controls_, listener); }));
    // Secondary threads get only 512 KB on macOS, too little for reading a deeply nested model.
    thread_->setStackSize(8U << 20);
    connect(thread_.get(), &QThread::finished, this, [this] {
        std::exchange(thread_, nullptr)->wait(); // It is past its last statement.
        emit finished(std::exchange(summary_, {}));
    });
    thread_->start();
}

} // namespace tw
