#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/trial/messages/bounded_log.h"
#include "engine/trial/messages/build_messages.h"
#include "engine/trial/messages/frame.h"
#include "engine/trial/messages/run_messages.h"

#include <QTest>

using namespace tw;

namespace {

BuildModule someBuild() {
    return {"dense:m=1,n=2,k=3",
            {{"tile", std::int64_t{-4}}, {"share", 0.25}, {"order", "nm"}},
            {Isa::Neon, Os::MacOs},
            3,
            pathFromText("a b/módulo 核.dylib")};
}

std::string errorCodeFor(const std::string& bytes) {
    FrameReader reader;
    reader.append(bytes);
    try {
        reader.next();
    } catch (const WorkError& error) {
        return error.code();
    }
    return "";
}

} // namespace

class ProtocolTest : public QObject {
    Q_OBJECT

private slots:
    void framesSurviveAnySplitting() {
        std::string payload = "\x1b\x1b\r\nTWRF";
        for (int byte = 255; std::ssize(payload) < 0x0d0a; --byte) {
            payload += static_cast<char>(byte);
        }
        QCOMPARE(framed(FrameKind::Reply, payload).find_first_of("\r\n\x1a"), std::string::npos);
        FrameReader reader;
        std::vector<Frame> frames;
        for (const char byte : framed(FrameKind::Ready, "") + framed(FrameKind::Reply, payload)) {
            reader.append({&byte, 1});
            if (const std::optional<Frame> frame = reader.next()) {
                frames.push_back(*frame);
            }
        }
        QCOMPARE(frames.size(), 2U);
        QCOMPARE(frames[0].kind, FrameKind::Ready);
        QCOMPARE(frames[1].kind, FrameKind::Reply);
        QCOMPARE(frames[1].payload, payload);
    }

    void refusesWhatIsNoFrame() {
        const auto changed = [](std::size_t offset) {
            return framed(FrameKind::Reply, "x").replace(offset, 1, "\x7f");
        };
        QCOMPARE(errorCodeFor("H"), "bad_message");
        QCOMPARE(errorCodeFor(changed(4)), "wrong_version");
        QCOMPARE(errorCodeFor(changed(6)), "bad_message");
        QCOMPARE(errorCodeFor(changed(11)), "bad_message");
    }

    void buildMessagesKeepEveryField() {
        const BuildModule sent = someBuild();
        const auto build = std::get<BuildModule>(decodeBuildRequest(encode(sent)));
        QVERIFY(std::tie(build.spec, build.config, build.target, build.threads, build.module) ==
                std::tie(sent.spec, sent.config, sent.target, sent.threads, sent.module));

        const std::string code("\0\xff", 2);
        const auto library = std::get<BuildLibrary>(
            decodeBuildRequest(encode(BuildLibrary{{sent.target}, {{"p", {KernelObject{"s", code}}}}, "a", "b", "c"})));
        QVERIFY(library.sets == TargetSets{sent.target});
        QCOMPARE(concat(library.kernels.at(0).prefix, library.kernels[0].objects.at(0).symbol,
                        library.kernels[0].objects[0].code, library.sharedLibrary, library.staticLibrary,
                        library.importLibrary),
                 "ps" + code + "abc");

        const BuildReply reply = decodeBuildReply(
            encode(BuildReply{{Status::BuildError, Phase::Link, "m", "l"}, "f", {"s", "c"}, "i", {}, "e"}));
        QCOMPARE(concat(nameOf(reply.outcome.status), nameOf(reply.outcome.phase), reply.outcome.message,
                        reply.outcome.log, reply.module, reply.object.symbol, reply.object.code, reply.listing,
                        reply.errorCode),
                 "build_errorlinkmlfscie");
    }

    void runMessagesKeepEveryField() {
        const TimingOptions timing{2, std::nullopt, 0.5, 0.25, CacheMode::Flush};
        const auto retime = std::get<RetimeRequest>(
            decodeRunRequest(encode(RetimeRequest{"spec", 2, {{"f", "s"}}, timing, 0.5, 3, 4, 5})));
        QVERIFY(retime.timing == timing);
        QCOMPARE(concat(retime.spec, retime.threads, retime.modules.at(0).file, retime.modules[0].symbol,
                        retime.budgetSeconds, retime.minRounds, retime.maxRounds, retime.timeoutSeconds),
                 "spec2fs0.5345");

        const Conditions conditions{{3, 1}, true, true, "powersave", true};
        const auto reply = std::get<MeasureReply>(
            decodeRunReply(encode(MeasureReply{{}, 1, {2, 3}, 4, true, true, 5, 6, conditions})));
        QVERIFY(reply.conditions == conditions && reply.droppedEarly && reply.cutShort);
        QCOMPARE(concat(*reply.seconds, reply.samples.at(0), reply.samples.at(1), reply.callsPerSample, reply.error,
                        reply.tolerance),
                 "123456");
    }

    void aWholeModelTravelsLikeAnyRequest() {
        BuildModel model{"m.onnx", {"N=2"}};
        model.workFolder = "last";
        const auto build = std::get<BuildModel>(decodeBuildRequest(encode(model)));
        QCOMPARE(concat(build.model, build.dims.at(0), build.workFolder), "m.onnxN=2last");

        const TimeModels timing{{{"library", "weights", {0, 2}}}, "net", 2, {"bytes", ""}, {7}, 0.5};
        const RunRequest request = decodeRunRequest(encode(timing));
        QCOMPARE(std::get<TimeModels>(request).inputs, timing.inputs);
        const RunReply reply = decodeRunReply(encode(failureReply(request, {Status::Crash})));
        QCOMPARE(reply.index(), request.index());
        QCOMPARE(std::get<TimedModels>(reply).outcome.status, Status::Crash);
    }

    void refusesDamagedMessages() {
        const std::string bytes = encode(someBuild());
        QVERIFY_THROWS_EXCEPTION(WorkError, decodeBuildRequest(bytes + "x"));
        std::size_t refused = 0;
        for (std::size_t i = 0; i < bytes.size(); ++i) {
            QVERIFY_THROWS_EXCEPTION(WorkError, decodeBuildRequest(bytes.substr(0, i)));
            // A changed letter is still a message; a changed size, kind or enum is not.
            try {
                decodeBuildRequest(std::string(bytes).replace(i, 1, "\xf7"));
            } catch (const WorkError&) {
                ++refused;
            }
        }
        QVERIFY(refused >= 30);
    }

    void aLogKeepsBothEnds() {
        BoundedLog log;
        log.append("start");
        for (int i = 0; i < 100; ++i) {
            log.append(std::string(1000, '.'));
        }
        log.append("end");
        const std::string text = log.take();
        QVERIFY(text.starts_with("start.") && text.ends_with(".end"));
        QVERIFY(text.find(concat(100008 - 2 * BoundedLog::keptBytes, " bytes cut")) != std::string::npos);
        log.append("short");
        QCOMPARE(log.take(), "short");
    }

    void anyBytesBecomeText() {
        QCOMPARE(validText("é核😀\n"), "é核😀\n");
        QCOMPARE(validText("\xc0\xaf \xed\xa0\x80 \xf4\x90\x80\x80 \xe6\xa0"),
                 R"(\xc0\xaf \xed\xa0\x80 \xf4\x90\x80\x80 \xe6\xa0)");
    }

    void theDefaultLimitGrowsWithTheBaseline() {
        QCOMPARE(defaultRunTimeoutSeconds(0.001, {}), 10.0);
        QVERIFY(defaultRunTimeoutSeconds(3, {}) > 30);
        QVERIFY(defaultRunTimeoutSeconds(0.5, {10, 10}) > 100);
        QVERIFY(defaultRunTimeoutSeconds(0.001, {1, 10, 2.0}) > 20);
    }

    void conditionsAreShown() {
        const Conditions poor{{7, 3}, true, true, "powersave", true};
        QCOMPARE(textOf(poor), "cores 7 3, slow or shared cores, battery, powersave, busy machine");
        QCOMPARE(warningsAbout(poor).size(), 3U);
        QCOMPARE(textOf(Conditions{}), "not pinned");
        QVERIFY(warningsAbout({}).empty());
    }
};

QTEST_APPLESS_MAIN(ProtocolTest)
#include "protocol_test.moc"
