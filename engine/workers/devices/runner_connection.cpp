#include "engine/workers/devices/runner_connection.h"

#include "engine/base/platform/remote.h"
#include "engine/base/text.h"
#include "engine/toolchains/tool_process.h"
#include "engine/workers/device.h"
#include "engine/workers/devices/device_command.h"
#include "engine/workers/devices/reply_checks.h"

#include <algorithm>
#include <utility>

namespace tw {
namespace {

constexpr std::size_t longestPreamble = 1 << 16;
constexpr std::size_t keptLogBytes = 4096;
/// For each of the two polite ways to end a client. srun needs one of them to give its allocation back.
constexpr double lingerSeconds = 0.6;

/// A client would start it too, but then on Windows it would end with that client's tree, and cut off every device.
void startAdbServer(const QString& adb, const DeviceSpec& spec) {
    const std::vector<QString> options = transformed(spec.options, QString::fromStdString);
    QProcess starter;
    starter.setStandardOutputFile(QProcess::nullDevice());
    starter.setStandardErrorFile(QProcess::nullDevice());
    starter.start(adb, QStringList(options.begin(), options.end()) << "start-server");
    starter.waitForFinished(10'000); // If it fails, so does the client, which tells why.
}

} // namespace

RunnerConnection::RunnerConnection(DeviceSpec spec, Terms terms, Events events)
    : spec_(std::move(spec)), terms_(terms), events_(std::move(events)), reader_(largestRemoteReply),
      silence_(terms.silenceSeconds) {
    if (fetchesRunner(spec_)) {
        delivery_.emplace(spec_, terms_.keepRunner);
    }
    QObject::connect(&process_, &QProcess::readyReadStandardOutput, [this] { readOutput(); });
    QObject::connect(&process_, &QProcess::readyReadStandardError, [this] { readLog(); });
    // A slow line that still takes bytes is not a dead one.
    QObject::connect(&process_, &QProcess::bytesWritten, [this] {
        if (stage_ < Stage::HungUp && process_.bytesToWrite() > 0) {
            restartDeadlines();
        }
    });
    QObject::connect(&process_, &QProcess::finished,
                     [this](int code, QProcess::ExitStatus status) { ended({status == QProcess::CrashExit, code}); });
    QObject::connect(&process_, &QProcess::errorOccurred, [this](QProcess::ProcessError error) {
        if (error == QProcess::FailedToStart) {
            // This may be within the constructor, too early for an event.
            failedStart_ = missingClient(spec_, process_.errorString().toStdString());
        }
    });
    launch();
}

RunnerConnection::~RunnerConnection() {
    process_.disconnect();
    tree_.reset();
    process_.kill();
    process_.waitForFinished(1000);
}

void RunnerConnection::launch() {
    QStringList words;
    for (const std::string& word : commandFor(spec_)) {
        words << QString::fromStdString(word);
    }
    startAsClient<QProcess>(process_);
    const std::filesystem::path found = findTool(words.front().toStdString());
    const QString program = found.empty() ? words.front() : QString::fromStdString(pathText(found));
    words.removeFirst();
    if (spec_.kind == DeviceKind::Adb) {
        startAdbServer(program, spec_);
    }
    process_.start(program, words);
    if (process_.processId() > 0) {
        tree_.emplace(process_.processId());
    }
}

void RunnerConnection::send(const RunRequest& request) {
    write(files_.framesFor(request));
    unanswered_.push_back(request);
    if (unanswered_.size() == 1) {
        answer_ = Deadline(patienceSeconds(request) + terms_.silenceSeconds);
    }
}

void RunnerConnection::write(std::string_view bytes) {
    process_.write(bytes.data(), static_cast<qint64>(bytes.size()));
}

void RunnerConnection::restartDeadlines() {
    silence_ = Deadline(terms_.silenceSeconds);
    if (!unanswered_.empty()) {
        answer_ = Deadline(patienceSeconds(unanswered_.front()) + terms_.silenceSeconds);
    }
}

void RunnerConnection::checkDeadlines() {
    if (stage_ >= Stage::HungUp) {
        if (!hasEnded() && silence_.expired()) {
            terminate();
        }
        return;
    }
    const bool inQueue = (queued_ || spec_.kind == DeviceKind::Slurm) && preambleBytes_ == 0 && !framing_;
    if (failedStart_) {
        lose(*failedStart_);
    } else if (inQueue) {
        restartDeadlines();
    } else if (silence_.expired()) {
        lose(lostConnection(concat("nothing was heard from it for ", terms_.silenceSeconds, " s"), log_));
    } else if (!unanswered_.empty() && answer_.expired()) {
        lose(lostConnection("its runner did not answer", log_));
    }
}

void RunnerConnection::readOutput() {
    const std::string bytes = process_.readAllStandardOutput().toStdString();
    if (stage_ >= Stage::HungUp) {
        return;
    }
    try {
        reader_.append(framing_ ? bytes : readPreamble(bytes));
        while (stage_ < Stage::HungUp) {
            const std::optional<Frame> frame = reader_.next();
            if (!frame) {
                break;
            }
            handle(*frame);
        }
    } catch (const WorkError& error) {
        lose(refusal(spec_, error, log_));
    }
}

/// Login scripts print what they like. Returns what belongs to the frames, once those have begun.
std::string RunnerConnection::readPreamble(std::string_view bytes) {
    for (std::size_t index = 0; index < bytes.size(); ++index) {
        line_ += bytes[index];
        if (line_.ends_with(frameMagic)) {
            framing_ = true;
            return concat(frameMagic, bytes.substr(index + 1));
        }
        if (++preambleBytes_ > longestPreamble) {
            throw WorkError("bad_message", "sent something other than Tunewright's messages");
        }
        if (line_.ends_with('\n')) {
            const std::string line = std::exchange(line_, {});
            if (const std::string answer = delivery_ ? delivery_->answer(trimmed(line)) : ""; !answer.empty()) {
                write(answer);
                restartDeadlines();
            }
        }
    }
    return {};
}

void RunnerConnection::handle(const Frame& frame) {
    if (stage_ == Stage::Starting && frame.kind == FrameKind::Ready) {
        stage_ = Stage::Serving;
        log_.clear();
        send(terms_.hello);
        restartDeadlines();
    } else if (stage_ == Stage::Serving && frame.kind == FrameKind::Note) {
        silence_ = Deadline(terms_.silenceSeconds);
    } else if (stage_ == Stage::Serving && frame.kind == FrameKind::Reply && !unanswered_.empty()) {
        RunReply reply = checkedReply(unanswered_.front(), frame.payload);
        unanswered_.pop_front();
        restartDeadlines();
        events_.replied(std::move(reply));
    } else {
        throw WorkError("bad_message", "sent a message out of turn");
    }
}

void RunnerConnection::readLog() {
    log_ += process_.readAllStandardError().toStdString();
    log_.erase(0, log_.size() - std::min(log_.size(), keptLogBytes));
    if (stage_ == Stage::Starting && !queued_ && saysQueued(log_)) {
        queued_ = true;
        events_.queued();
    }
}

void RunnerConnection::ended(const ExitStatus& status) {
    tree_.reset();
    if (stage_ == Stage::Starting) {
        lose(earlyEnd(spec_, status, preambleBytes_ > 0 || framing_, log_));
    } else if (stage_ == Stage::Serving) {
        lose(lostConnection(concat("the connection was lost when ", commandFor(spec_).front(), " ", textOf(status)),
                            log_));
    }
}

void RunnerConnection::lose(const Trouble& trouble) {
    hangUp();
    events_.lost(trouble);
}

void RunnerConnection::hangUp() {
    if (stage_ >= Stage::HungUp) {
        return;
    }
    // A client that is still on its way, such as an srun in the queue, does not look at its input.
    const bool heard = preambleBytes_ > 0 || framing_;
    stage_ = Stage::HungUp;
    silence_ = Deadline(lingerSeconds);
    process_.closeWriteChannel();
    if (!heard) {
        terminate();
    }
}

void RunnerConnection::terminate() {
    silence_ = Deadline(lingerSeconds);
    if (std::exchange(stage_, Stage::Terminated) == Stage::Terminated) {
        tree_.reset();
        process_.kill();
    } else {
        process_.terminate();
    }
}

void RunnerConnection::waitBriefly() {
    process_.waitForFinished(2);
    checkDeadlines();
}

} // namespace tw
