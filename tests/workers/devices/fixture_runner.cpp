// A runner that times nothing, and misbehaves as its first argument says.

#include "engine/base/platform/process.h"
#include "engine/trial/facts.h"
#include "engine/trial/messages/run_messages.h"
#include "engine/trial/messages/serve.h"

#include <chrono>
#include <cmath>
#include <cstdlib>
#include <thread>

using namespace tw;
using namespace std::string_literals;

namespace {

[[noreturn]] void sleepForEver() {
    for (;;) {
        std::this_thread::sleep_for(std::chrono::hours(1));
    }
}

[[noreturn]] void sayOnly(std::string_view bytes) {
    ParentLink link;
    link.write(bytes);
    sleepForEver();
}

MeasureReply insolentReply() {
    MeasureReply reply{
        {Status::Crash, Phase::Time, "\x1b[2J\xff" + std::string(1 << 20, 'm'), std::string(1 << 20, 'l')},
        1e-9,
        {1e-9}};
    setFact(reply.outcome, fact::source, "/a/local/file");
    setFact(reply.outcome, fact::command, "echo pasted");
    setFact(reply.outcome, fact::signal, "SIGSEGV");
    return reply;
}

std::string answer(const std::string& mode, const RunRequest& request) {
    if (std::holds_alternative<HelloRequest>(request)) {
        return encode(DeviceInfo{mode == "other_cpu" ? "<b>Other</b> CPU" : "Fixture CPU", {Isa::Avx2, Os::Linux}});
    }
    const auto* measure = std::get_if<MeasureRequest>(&request);
    if (mode == "dies" || (measure != nullptr && measure->module.symbol == "fatal")) {
        std::_Exit(3);
    }
    if (mode == "freezes") {
        sleepForEver();
    }
    if (mode == "damaged") {
        return "\x02 and no more";
    }
    if (mode == "other_question") {
        return encode(PeakReply{});
    }
    if (mode == "too_long") {
        return std::string(9 << 20, 'x');
    }
    if (mode == "insolent") {
        return encode(insolentReply());
    }
    if (measure == nullptr) {
        return encode(RetimeReply{.samples = {{1e-3}}});
    }
    const double seconds = mode == "nan" ? std::nan("") : mode == "negative" ? -1 : 1e-3;
    return encode(MeasureReply{{}, mode == "boastful" ? 1e-6 : seconds, {seconds}});
}

} // namespace

int main(int argc, char** argv) {
    const std::string mode = argc > 1 ? argv[1] : "";
    if (mode == "old") {
        sayOnly("TWRF\x01\0\0\0\0\0\0\0"s);
    }
    if (mode == "babbles") {
        sayOnly(std::string(1 << 20, 'y'));
    }
    if (mode == "mute") {
        sayOnly("");
    }
    return serveJobs([&](std::string_view request) { return answer(mode, decodeRunRequest(request)); });
}
