#include "engine/base/platform/host.h"
#include "engine/base/text.h"
#include "engine/compiler/families/schedule_space.h"
#include "engine/workers/build_pool.h"
#include "tests/workers/support.h"

#include <QTemporaryDir>

#include <algorithm>

using namespace tw;
using namespace tw::testing;

namespace {

std::int64_t memoryOfLargestWorker() {
    std::int64_t largest = 0;
    for (const std::int64_t worker : descendantsOf(QCoreApplication::applicationPid())) {
        largest = std::max(largest, residentPagesOf(worker));
    }
    return largest;
}

} // namespace

class BuildPoolTest : public QObject {
    Q_OBJECT

private slots:
    void memoryLevelsOffOverFiveThousandBuilds() {
        if (!canSeeProcesses()) {
            QSKIP("Needs /proc.");
        }
        constexpr int batches = 50;
        constexpr int batchSize = 100;
        const QTemporaryDir folder;
        BuildPool pool(2, failTest);
        std::vector<std::int64_t> memory;
        int built = 0;
        for (int batch = 0; batch < batches; ++batch) {
            for (int index = 0; index < batchSize; ++index) {
                const std::string spec = concat("dense:m=1,n=8,k=", 1 + index % 8);
                const Space space = scheduleSpace(parseOperator(spec), {hostTarget()});
                const auto module = pathFromText(folder.filePath(QString("%1.module").arg(index)).toStdString());
                pool.build(BuildModule{spec, space.configAt(space.baseline), hostTarget(), 1, module}, 60,
                           [&](const BuildReply& reply) { built += reply.outcome.ok() ? 1 : 0; });
            }
            QVERIFY(eventually([&] { return pool.unfinishedJobs() == 0; }));
            memory.push_back(memoryOfLargestWorker());
        }
        QCOMPARE(built, batches * batchSize);
        const std::int64_t early = *std::max_element(memory.begin(), memory.begin() + batches / 4);
        const std::int64_t late = *std::max_element(memory.end() - batches / 4, memory.end());
        QVERIFY(late > 0);
        QVERIFY2(late <= early + early / 10, concat("From ", early, " pages to ", late).c_str());
    }
};

QTEST_GUILESS_MAIN(BuildPoolTest)
#include "build_pool_test.moc"
