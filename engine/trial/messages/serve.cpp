#include "engine/trial/messages/serve.h"

#include "engine/base/platform/terminal.h"

#include <array>
#include <chrono>
#include <cstdio>
#include <exception>
#include <thread>

namespace tw {

WorkerChannel::WorkerChannel() {
    send(FrameKind::Ready, {});
}

Frame WorkerChannel::receive() {
    std::array<char, 65536> buffer;
    for (;;) {
        if (std::optional<Frame> frame = reader_.next()) {
            return std::move(*frame);
        }
        reader_.append({buffer.data(), link_.read(buffer)});
    }
}

void WorkerChannel::send(FrameKind kind, std::string_view payload) {
    const std::scoped_lock lock(sending_);
    link_.write(framed(kind, payload));
}

void WorkerChannel::startPulse() {
    std::thread([this] {
        for (;;) {
            std::this_thread::sleep_for(std::chrono::seconds(pulseSeconds));
            send(FrameKind::Note, {});
        }
    }).detach();
}

int serveChannel(const std::function<std::string(std::string_view request, WorkerChannel& channel)>& handle,
                 const std::function<void(std::string_view note)>& takeNote) {
    if (isTerminal(stdin)) {
        std::fputs("This program does jobs for Tunewright, which starts it. Run tunewright or tunewright-cli.\n",
                   stderr);
        return 2;
    }
    try {
        // Its threads last as long as the process.
        static WorkerChannel channel;
        for (;;) {
            const Frame frame = channel.receive();
            if (frame.kind == FrameKind::Note) {
                takeNote(frame.payload);
                continue;
            }
            const std::string reply = handle(frame.payload, channel);
            std::fflush(stdout);
            if (frame.kind == FrameKind::LoggedRequest) {
                std::fwrite(endOfLog.data(), 1, endOfLog.size(), stderr);
                std::fflush(stderr);
            }
            channel.send(FrameKind::Reply, reply);
        }
    } catch (const std::exception& error) {
        std::fprintf(stderr, "%s\n", error.what());
        return 1;
    }
}

int serveJobs(const std::function<std::string(std::string_view request)>& handle) {
    return serveChannel([&](std::string_view request, WorkerChannel&) { return handle(request); });
}

} // namespace tw
