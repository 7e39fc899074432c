#include "engine/runner/own_kernels/referee.h"
#include "engine/runner/reference.h"
#include "engine/toolchains/programs/program_build.h"
#include "engine/trial/messages/announcements.h"
#include "engine/trial/messages/bounded_log.h"
#include "engine/trial/messages/build_messages.h"
#include "engine/trial/messages/examiner_messages.h"
#include "engine/trial/messages/frame.h"
#include "engine/trial/messages/run_messages.h"
#include "engine/trial/messages/wire.h"
#include "engine/workers/devices/reply_checks.h"
#include "engine/workloads/proposal/proposal.h"
#include "tests/fuzz/checks.h"

namespace tw::fuzz {
namespace {

bool isMessage(std::string_view payload, const auto& decode, const auto& encodeAgain) {
    try {
        require(encodeAgain(decode(payload)) == payload, "a message is written as it was read");
    } catch (const WorkError&) {
        return false;
    }
    return true;
}

template <typename... Kinds>
bool isWireOf(std::string_view payload) {
    return (isMessage(payload, fromWire<Kinds>, toWire<Kinds>) || ...);
}

/// One of each kind, in the order of RunRequest.
std::vector<RunRequest> sampleRequests() {
    MeasureRequest measure{"dense:m=1,n=8,k=8", 2, {"module.so", "kernel"}};
    measure.call.emplace().arguments.emplace_back();
    return {HelloRequest{}, PrepareRequest{},
            measure,        RetimeRequest{"spec", 1, {measure.module}},
            PeakRequest{},  TimeModels{{{"library", "weights", {0}}}, "name", 1, {"bytes"}, {1}, 0.5, {3}},
            FindGpus{},     BuildOnGpu{}};
}

/// Another machine's runner may send anything.
void checkAsRemoteReply(std::string_view payload) {
    static const std::vector<RunRequest> requests = sampleRequests();
    for (const RunRequest& request : requests) {
        verdictOf<WorkError>([&] {
            RunReply reply = checkedReply(request, payload);
            if (const Outcome* outcome = outcomeIn(reply)) {
                require(validText(outcome->message + outcome->log) == outcome->message + outcome->log, "valid text");
            }
        });
    }
}

bool isAnyMessage(std::string_view payload) {
    checkAsRemoteReply(payload);
    const auto encoded = [](const auto& message) { return encode(message); };
    return isMessage(payload, decodeBuildRequest, encoded) || isMessage(payload, decodeBuildReply, encoded) ||
           isMessage(payload, decodeRunRequest, encoded) || isMessage(payload, decodeRunReply, encoded) ||
           isWireOf<FileNote, ExaminerRequest, LocatedCode, ProgramEnd, GpuProgram, BuiltProgram>(payload) ||
           isWireOf<Note, Findings, Expectation, AnalyserAnswer>(payload);
}

} // namespace

Verdict readFrames(std::string_view bytes) {
    // What a worker prints is as foreign as what it sends.
    BoundedLog log;
    log.append(bytes);
    const std::string printed = log.take();
    require(validText(printed) == printed, "a log is valid text");
    announcementsIn(printed);

    // Bare as well, or few changes of length would get past the frame's header.
    if (isAnyMessage(bytes)) {
        return Verdict::Accepted;
    }
    bool sound = false;
    bool isFirst = true;
    try {
        FrameReader reader;
        reader.append(bytes);
        while (const std::optional<Frame> frame = reader.next()) {
            sound = isAnyMessage(frame->payload) && (isFirst || sound);
            isFirst = false;
        }
    } catch (const WorkError&) {
        return Verdict::Refused;
    }
    return sound ? Verdict::Accepted : Verdict::Refused;
}

std::string sampleFrames() {
    const Config config = {{"tile", std::int64_t{4}}, {"scale", 0.5}, {"order", "rows"}};
    const Outcome outcome{Status::Crash, Phase::Check, "It crashed.", "log", {{"signal", "SIGSEGV"}}};
    BuildModule module{"dense:m=1,n=8,k=8", config};
    module.kernel.emplace();
    const std::vector<std::vector<StackFrame>> stack = {{StackFrame{"entry", "kernel.c", 3}}};

    std::string frames;
    for (const RunRequest& request : sampleRequests()) {
        frames += framed(FrameKind::Request, encode(request));
    }
    for (const std::string& payload : {encode(BuildRequest(module)),
                                       encode(BuildRequest(BuildLibrary{{}, {{"name"}}})),
                                       encode(BuildReply{outcome}),
                                       encode(RunReply(DeviceInfo{"cpu"})),
                                       encode(RunReply(MeasureReply{outcome, 1.0, {1.0, 2.0}})),
                                       encode(RunReply(RetimeReply{outcome, 1, {{1.0}}})),
                                       toWire(FileNote{1, "bytes"}),
                                       encode(BuildModel{"model.onnx", {"N=1"}, {}, {}, 1, {{"spec", config}}}),
                                       encode(TimedModels{outcome, {ModelTimes{}}}),
                                       encode(TimedModels{{}, {ModelTimes{{"b"}, {1.0}, {{1.0}}}}}),
                                       encode(RunReply(PeakReply{})),
                                       encode(RunReply(FoundGpus{outcome, {Gpu{}}})),
                                       encode(RunReply(BuiltOnGpu{outcome, "code", "entry"})),
                                       encode(BuildRequest(BuildImportLibrary{})),
                                       encode(BuildRequest(BuildStaticKernel{})),
                                       toWire(ExaminerRequest(LocateCode{"module.so", {16}})),
                                       toWire(ExaminerRequest(RunProgram{{"cc"}})),
                                       toWire(LocatedCode{stack}),
                                       toWire(ProgramEnd{"failed", "printed"}),
                                       toWire(GpuProgram{}),
                                       toWire(BuiltProgram{}),
                                       toWire(Note(Refusal{})),
                                       toWire(Findings{{RightResult{}}, "complaint", "digest"}),
                                       toWire(Expectation{1, 0.5, {1.0F}, {2.0F}}),
                                       toWire(AnalyserAnswer(Proposal{"entry", {"other"}, "text"}))}) {
        frames += framed(FrameKind::Request, payload);
    }
    return frames;
}

} // namespace tw::fuzz
