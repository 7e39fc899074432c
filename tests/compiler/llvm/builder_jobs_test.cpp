// The linker lives in the builder, so no job may leave anything behind there that changes a later one.
#include "engine/base/text.h"
#include "engine/compiler/families/schedule_space.h"
#include "engine/trial/messages/blocking_worker.h"
#include "engine/workers/build_pool.h"
#include "tests/study/scratch_folder.h"

#include <QTest>

using namespace tw;
using namespace tw::test;

namespace {

BuildModule baselineOf(const std::string& spec, const Target& target, const std::filesystem::path& module) {
    const Space space = scheduleSpace(parseOperator(spec), {target, 1});
    return {spec, space.configAt(space.baseline), target, 1, module};
}

BuildReply ask(BlockingWorker& builder, const BuildModule& request) {
    builder.send(FrameKind::Request, encode(request));
    return decodeBuildReply(builder.receive([] { return false; }).value().payload);
}

} // namespace

class BuilderJobsTest : public QObject {
    Q_OBJECT

    static void addFormats() {
        QTest::addColumn<QString>("name");
        QTest::newRow("ELF") << "avx2-linux";
        QTest::newRow("COFF") << "avx2-windows";
        QTest::newRow("Mach-O") << "neon-macos";
    }

private slots:
    void theFiftiethJobGivesWhatTheFirstGave_data() { addFormats(); }
    void theFiftiethJobGivesWhatTheFirstGave() {
        QFETCH(QString, name);
        const Target target = parseTarget(name.toStdString());
        const ScratchFolder folder;
        const BuildModule watched = baselineOf("conv2d:h=14,w=14,ci=32,co=40,k=3,pad=1", target, folder / "watched");
        BlockingWorker builder(localBuilder().program, {});
        const BuildReply first = ask(builder, watched);
        QVERIFY2(first.outcome.ok(), first.outcome.log.c_str());
        const std::string firstModule = contentsOf(watched.module);
        for (int job = 2; job < 50; ++job) {
            const Target other{job % 2 == 0 ? Isa::Sse2 : Isa::Neon, static_cast<Os>(job % 3)};
            const BuildReply between =
                ask(builder, baselineOf(concat("dense:m=1,n=4,k=", job), other, folder / "other"));
            QVERIFY2(between.outcome.ok(), between.outcome.log.c_str());
        }
        std::filesystem::remove(watched.module);
        QVERIFY(ask(builder, watched).object.code == first.object.code);
        QVERIFY(contentsOf(watched.module) == firstModule);
    }

    void aFailedLinkIsExplainedAndCostsNoLaterJob_data() { addFormats(); }
    void aFailedLinkIsExplainedAndCostsNoLaterJob() {
        QFETCH(QString, name);
        const ScratchFolder folder;
        std::filesystem::create_directories(folder / "taken/by a folder");
        BuildPool pool(1, [](const WorkError& error) { QFAIL(error.what()); });
        std::vector<Outcome> outcomes;
        for (const char* module : {"taken", "free"}) {
            pool.build(baselineOf("dense:m=1,n=4,k=4", parseTarget(name.toStdString()), folder / module), 120,
                       [&](const BuildReply& reply) { outcomes.push_back(reply.outcome); });
        }
        QTRY_COMPARE_WITH_TIMEOUT(outcomes.size(), 2U, 240'000);
        QCOMPARE(outcomes[0].phase, Phase::Link);
        QVERIFY2(outcomes[0].message.starts_with("The linker failed: ") &&
                     outcomes[0].log.find("taken") != std::string::npos,
                 outcomes[0].log.c_str());
        QVERIFY2(outcomes[1].ok(), outcomes[1].log.c_str());
    }
};

QTEST_GUILESS_MAIN(BuilderJobsTest)
#include "builder_jobs_test.moc"
