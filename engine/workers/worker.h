#pragma once

#include "engine/base/platform/clock.h"
#include "engine/base/platform/process.h"
#include "engine/trial/messages/bounded_log.h"
#include "engine/trial/messages/frame.h"
#include "engine/workers/worker_pool.h"

#include <QProcess>

#include <optional>

namespace tw {

/// One process of a WorkerPool. It lives on the heap and deletes itself once its process has gone, because deleting a
/// QProcess any sooner blocks.
class Worker : public QProcess {
public:
    /// Called from the event loop. After `lost` and `failedToStart` the worker has dismissed itself.
    struct Events {
        std::function<void(Worker*)> ready;
        std::function<void(Worker*, JobResult)> replied;
        std::function<void(Worker*, JobResult)> lost;
        std::function<void(Worker*, WorkError)> failedToStart;
    };

    Worker(WorkerCommand command, double startTimeoutSeconds, Events events);

    bool isIdle() const { return stage_ == Stage::Idle; }
    int jobsDone() const { return jobsDone_; }
    bool hasTimedOut() const { return loss_.end == JobResult::End::TimedOut; }

    std::string latestLog() const { return log_.latest() + logTail_; }

    void run(std::string_view frame, double timeoutSeconds);

    /// Call it every Deadline::pollSeconds unless the worker is idle. No event comes from within it.
    void checkDeadline();

    /// Kills the worker's tree. No event follows.
    void dismiss();

private:
    enum class Stage { Starting, Idle, Working, Dying, Dismissed };

    ~Worker() override;

    void launch();
    void read(void (Worker::*pipe)());
    void readFrames();
    void readLog();
    void handle(Frame frame);
    void reportReplyIfWhole();
    void killTree();
    void deleteIfDone();
    void giveUp(JobResult::End end, std::string death, std::string code = "cannot_start");
    void reportLoss();

    WorkerCommand command_;
    Events events_;
    Stage stage_ = Stage::Starting;
    bool everReady_ = false;
    int jobsDone_ = 0;
    int readsInProgress_ = 0;
    Deadline deadline_;
    std::optional<ProcessTree> tree_;
    FrameReader reader_;
    BoundedLog log_;
    /// The last bytes of the log, which may turn out to begin its end mark.
    std::string logTail_;
    bool logIsWhole_ = false;
    std::optional<std::string> reply_;
    JobResult loss_;
    std::string lossCode_;
};

} // namespace tw
