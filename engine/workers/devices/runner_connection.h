#pragma once

#include "engine/base/platform/clock.h"
#include "engine/trial/messages/frame.h"
#include "engine/workers/devices/runner_delivery.h"
#include "engine/workers/devices/sent_files.h"
#include "engine/workers/devices/trouble.h"

#include <QProcess>

#include <deque>
#include <functional>
#include <optional>

namespace tw {

/// One connection to a remote runner, from the start of its client to the end. Nothing that the other side sends is
/// believed unchecked. Deleting it blocks until hasEnded(), and must not be done from within one of its events.
class RunnerConnection {
public:
    struct Terms {
        HelloRequest hello;
        bool keepRunner = false;
        double silenceSeconds = 30;
    };

    struct Events {
        std::function<void()> queued;
        /// To each request in order, the hello first.
        std::function<void(RunReply)> replied;
        /// The connection has hung up by then.
        std::function<void(const Trouble&)> lost;
    };

    RunnerConnection(DeviceSpec spec, Terms terms, Events events);
    ~RunnerConnection();
    RunnerConnection(const RunnerConnection&) = delete;
    RunnerConnection& operator=(const RunnerConnection&) = delete;

    /// May be called ahead of earlier replies. Throws WorkError if one of the request's files cannot be read.
    void send(const RunRequest& request);

    /// Call it every Deadline::pollSeconds, until the connection has ended.
    void checkDeadlines();

    /// Closes the runner's input, which ends it. A client that lingers is asked to end, then made to. No event follows.
    void hangUp();
    bool hasEnded() const { return process_.state() == QProcess::NotRunning; }
    /// For where there is no event loop.
    void waitBriefly();

private:
    enum class Stage { Starting, Serving, HungUp, Terminated };

    void launch();
    void readOutput();
    void readLog();
    std::string readPreamble(std::string_view bytes);
    void handle(const Frame& frame);
    void write(std::string_view bytes);
    void restartDeadlines();
    void ended(const ExitStatus& status);
    void lose(const Trouble& trouble);
    void terminate();

    DeviceSpec spec_;
    Terms terms_;
    Events events_;
    Stage stage_ = Stage::Starting;
    std::optional<RunnerDelivery> delivery_;
    /// What came before the first frame: a line in the making, and how much in all.
    std::string line_;
    std::size_t preambleBytes_ = 0;
    bool framing_ = false;
    bool queued_ = false;
    FrameReader reader_;
    SentFiles files_;
    std::deque<RunRequest> unanswered_;
    /// The end of what the client has printed.
    std::string log_;
    Deadline silence_;
    Deadline answer_;
    std::optional<Trouble> failedStart_;
    std::optional<ProcessTree> tree_;
    QProcess process_;
};

} // namespace tw
