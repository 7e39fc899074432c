#include "engine/trial/messages/blocking_worker.h"

#include "engine/base/text.h"

namespace tw {

WorkError startFailure(const std::filesystem::path& program, std::string_view what, std::string_view log,
                       std::string code) {
    const std::string_view said = trimmed(log);
    const std::string lastLine = validText(trimmed(said.substr(said.rfind('\n') + 1)).substr(0, 300));
    return {std::move(code), concat("Cannot start ", program, ": it ", what,
                                    lastLine.empty() ? "" : concat(", saying \"", lastLine, "\""),
                                    ". Install Tunewright again, so that its programs are whole and of one version.")};
}

BlockingWorker::BlockingWorker(const std::filesystem::path& program, const std::vector<std::string>& arguments) {
    // As in a WorkerPool: one that fails as it starts is no sign that the next will.
    for (int spareStarts = 2;; --spareStarts) {
        try {
            start(program, arguments);
            return;
        } catch (const WorkError&) {
            if (spareStarts == 0 || (process_ && !ended_)) {
                throw;
            }
        }
    }
}

void BlockingWorker::start(const std::filesystem::path& program, const std::vector<std::string>& arguments) {
    reader_ = FrameReader();
    ended_ = false;
    death_.clear();
    exitStatus_.reset();
    try {
        process_.emplace(program, arguments);
    } catch (const WorkError& error) {
        throw WorkError(error.code(), {error.message(), " Install Tunewright again if the file is damaged."});
    }
    Deadline deadline(60);
    if (!receive([&] { return deadline.expired(); })) {
        throw startFailure(program, death_.empty() ? "did not answer" : death_, takeLog());
    }
}

std::optional<Frame> BlockingWorker::receive(const std::function<bool()>& expired) {
    for (bool overran = false;;) {
        try {
            if (std::optional<Frame> frame = reader_.next()) {
                return frame;
            }
        } catch (const WorkError& error) {
            process_->finish();
            death_ = error.what();
            return std::nullopt;
        }
        if (ended_ || overran) {
            const ExitStatus status = process_->finish();
            death_ = ended_ ? textOf(status) : "";
            exitStatus_ = ended_ ? std::optional(status) : std::nullopt;
            return std::nullopt;
        }
        const ChildProcess::Output output = process_->read(Deadline::pollSeconds);
        reader_.append(output.standardOutput);
        log_.append(output.standardError);
        ended_ = output.ended;
        overran = expired();
    }
}

} // namespace tw
