#include "engine/workers/worker.h"

#include "engine/base/text.h"
#include "engine/trial/messages/blocking_worker.h"

#include <QCoreApplication>
#include <QThread>

#include <algorithm>
#include <utility>

namespace tw {
namespace {

std::string_view viewOf(const QByteArray& bytes) {
    return {bytes.constData(), static_cast<std::size_t>(bytes.size())};
}

} // namespace

Worker::Worker(WorkerCommand command, double startTimeoutSeconds, Events events)
    : command_(std::move(command)), events_(std::move(events)), deadline_(startTimeoutSeconds) {
    connect(this, &QProcess::readyReadStandardOutput, this, [this] { read(&Worker::readFrames); });
    connect(this, &QProcess::readyReadStandardError, this, [this] { read(&Worker::readLog); });
    connect(this, &QProcess::finished, this, [this](int code, QProcess::ExitStatus status) {
        giveUp(JobResult::End::Died, textOf(tw::ExitStatus{status == QProcess::CrashExit, code}));
    });
    connect(this, &QProcess::errorOccurred, this, [this](QProcess::ProcessError error) {
        if (error == QProcess::FailedToStart) {
            giveUp(JobResult::End::Died, concat("cannot be run (", errorString().toStdString(), ")"));
        }
    });
    launch();
}

Worker::~Worker() {
    // The process has gone, unless its thread or the program is ending; it was killed, so this is brief even then.
    disconnect();
    waitForFinished(1000);
}

void Worker::launch() {
    QStringList words;
    for (const std::string& argument : command_.arguments) {
        words << QString::fromStdString(argument);
    }
    startInOwnGroup<QProcess>(*this);
    start(QString::fromStdString(pathText(command_.program)), words, QIODevice::ReadWrite);
    if (processId() > 0) {
        tree_.emplace(processId());
    }
}

void Worker::run(std::string_view frame, double timeoutSeconds) {
    stage_ = Stage::Working;
    deadline_ = Deadline(timeoutSeconds);
    write(frame.data(), static_cast<qint64>(frame.size()));
}

void Worker::checkDeadline() {
    if (stage_ == Stage::Idle || stage_ == Stage::Dismissed || !deadline_.expired()) {
        return;
    }
    if (stage_ == Stage::Dying) {
        // It is stuck inside the system, on a dead network drive perhaps, and will never run again.
        QMetaObject::invokeMethod(this, &Worker::reportLoss, Qt::QueuedConnection);
    } else {
        giveUp(JobResult::End::TimedOut, "did not answer");
    }
}

void Worker::dismiss() {
    if (std::exchange(stage_, Stage::Dismissed) == Stage::Dismissed) {
        return;
    }
    killTree();
    deleteIfDone();
    // The event loop may never run again.
    connect(thread(), &QThread::finished, this, &QObject::deleteLater, Qt::DirectConnection);
    if (QCoreApplication* application = QCoreApplication::instance();
        application && application->thread() == thread()) {
        setParent(application);
    }
}

void Worker::read(void (Worker::*pipe)()) {
    ++readsInProgress_;
    (this->*pipe)();
    --readsInProgress_;
    deleteIfDone();
}

void Worker::readFrames() {
    const QByteArray bytes = readAllStandardOutput();
    if (stage_ >= Stage::Dying) {
        return;
    }
    reader_.append(viewOf(bytes));
    while (stage_ < Stage::Dying) {
        std::optional<Frame> frame;
        try {
            frame = reader_.next();
        } catch (const WorkError& error) {
            giveUp(JobResult::End::Died, error.what(), error.code());
        }
        if (!frame) {
            return;
        }
        handle(std::move(*frame));
    }
}

void Worker::readLog() {
    logTail_ += viewOf(readAllStandardError());
    if (const std::size_t mark = logTail_.rfind(endOfLog); mark != std::string::npos) {
        logTail_.erase(mark, endOfLog.size());
        logIsWhole_ = true;
    }
    const std::size_t held = logIsWhole_ ? 0 : std::min(logTail_.size(), endOfLog.size());
    log_.append(std::string_view(logTail_).substr(0, logTail_.size() - held));
    logTail_.erase(0, logTail_.size() - held);
    reportReplyIfWhole();
}

void Worker::handle(Frame frame) {
    if (stage_ == Stage::Starting && frame.kind == FrameKind::Ready) {
        stage_ = Stage::Idle;
        everReady_ = true;
        events_.ready(this);
    } else if (stage_ == Stage::Working && frame.kind == FrameKind::Reply && !reply_) {
        reply_ = std::move(frame.payload);
        reportReplyIfWhole();
    } else {
        giveUp(JobResult::End::Died, "sent a message out of turn", "bad_message");
    }
}

void Worker::reportReplyIfWhole() {
    if (stage_ == Stage::Working && reply_ && logIsWhole_) {
        stage_ = Stage::Idle;
        logIsWhole_ = false;
        ++jobsDone_;
        events_.replied(this, {JobResult::End::Replied, *std::exchange(reply_, std::nullopt), {}, log_.take()});
    }
}

void Worker::killTree() {
    tree_.reset();
    kill();
}

/// A job's callback may run an event loop of its own, for a dialog, and that loop must not delete us under it.
void Worker::deleteIfDone() {
    if (stage_ == Stage::Dismissed && state() != QProcess::Running && readsInProgress_ == 0) {
        deleteLater();
    }
}

/// The first reason counts. It is reported only once the process has gone, so that it cannot disturb the next timing.
void Worker::giveUp(JobResult::End end, std::string death, std::string code) {
    if (stage_ == Stage::Dismissed) {
        deleteIfDone();
        return;
    }
    if (stage_ != Stage::Dying) {
        stage_ = Stage::Dying;
        loss_ = {end, {}, std::move(death)};
        lossCode_ = std::move(code);
        deadline_ = Deadline(2);
        killTree();
    }
    if (state() != QProcess::Running) {
        QMetaObject::invokeMethod(this, &Worker::reportLoss, Qt::QueuedConnection);
    }
}

void Worker::reportLoss() {
    if (stage_ != Stage::Dying) {
        return;
    }
    dismiss();
    log_.append(logTail_);
    loss_.log = log_.take();
    if (everReady_) {
        events_.lost(this, loss_);
    } else {
        events_.failedToStart(this, startFailure(command_.program, loss_.death, loss_.log, lossCode_));
    }
}

} // namespace tw
